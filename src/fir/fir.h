// The front end for FIR, Flang's intermediate form.
#pragma once

#include <optional>
#include <string>

#include "fir/ops.h"
#include "ir/module.h"
#include "mlir/module.h"
#include "support/source.h"

namespace wk::fir {

struct Notes;

// It refers to its source's text.
struct Program {
  mlir::Module text;
  Version version;
};

// Parses and verifies. Without a version, the text decides.
Program read(const Source& source, std::optional<Version> version = {});

std::string print(const Program& program);

// For x86-64 Linux, with Flang's descriptors, calling convention and names.
ir::Module lower(const Program& program, Notes* notes = nullptr);

// "file:line:column" in the Fortran source. Empty unless the FIR has locations.
std::string origin_of(const Program& program, Location operation);

}  // namespace wk::fir
