// Compiles one file of Fortran so that its parallel loops can run on a GPU or on host threads.
#pragma once

#include <functional>

#include "fir/fir.h"
#include "offload/unit.h"

namespace wk::offload {

struct Translation {
  ir::Module host;
  Unit unit;
};

// `name` sets this file's kernels apart from all others. `may_hide_updates` is for a source that
// has OpenMP's atomic directives, which Flang has taken for comments.
Translation translate(const fir::Program& program, std::string_view name, bool may_hide_updates);

// LLVM IR for the object file. It may hold the unit, in a section that linkers leave out.
std::string write_host_code(const Translation& translation, bool with_unit);

}  // namespace wk::offload
