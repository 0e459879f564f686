// What kernels have of Flang's runtime library.
#pragma once

#include <string_view>

#include "ir/module.h"

namespace wk::offload {

std::string_view fortran_library_text();  // LLVM IR.

// Changes a procedure's calls to the form that the library takes.
void pass_ranks(ir::Module& module, ir::Function& function);

}  // namespace wk::offload
