#include "driver/fir_input.h"

#include "driver/pipeline.h"
#include "llvm/writer.h"
#include "support/files.h"

namespace wk::driver {

bool is_fir(const Source& source, std::string_view format) {
  if (!format.empty()) return format.starts_with("fir") || format == "mlir";
  return has_extension(source.name(), ".fir") || has_extension(source.name(), ".mlir");
}

fir::Program read_fir(const Source& source, std::string_view format) {
  refuse_other_formats(source);
  if (format == "fir-2020") return fir::read(source, fir::Version::of_2020);
  if (format == "fir-22") return fir::read(source, fir::Version::current);
  return fir::read(source);
}

std::string compile_fir(const fir::Program& program, const CompileOptions& options) {
  if (options.target != kHostTarget) fail({}, "FIR is host code; compile it with --target host");
  if (!options.libraries.empty()) misuse("--link is for kernels, and FIR is host code");
  return llvm::write_text(fir::lower(program));
}

}  // namespace wk::driver
