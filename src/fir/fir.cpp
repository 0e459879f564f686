#include "fir/fir.h"

#include "fir/dialect.h"
#include "fir/lower/module.h"
#include "fir/verify/verify.h"
#include "ir/verify.h"
#include "mlir/origin.h"

namespace wk::fir {
namespace {

// Adds the Fortran line to an error.
template <class Step>
auto with_origins(const Program& program, Step step) {
  try {
    return step(View(program.text, program.version));
  } catch (Error& error) {
    mlir::note_origin(program.text, error);
    throw;
  }
}

}  // namespace

Program read(const Source& source, std::optional<Version> version) {
  if (!version) version = detect_version(source);
  Dialect dialect(*version);
  Program program{mlir::parse(source, dialect), *version};
  with_origins(program, verify);
  return program;
}

std::string print(const Program& program) {
  Dialect dialect(program.version);
  return mlir::print(program.text, dialect, program.version == Version::of_2020);
}

// FIR's rules let some ill-typed programs through, so the result is verified too.
ir::Module lower(const Program& program, Notes* notes) {
  return with_origins(program, [notes](const View& view) {
    ir::Module module = lower_module(view, notes);
    ir::verify(module);
    return module;
  });
}

std::string origin_of(const Program& program, Location operation) {
  return mlir::origin_of(program.text, operation);
}

}  // namespace wk::fir
