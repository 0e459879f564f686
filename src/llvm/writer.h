// Writes a module as LLVM IR text, in LLVM 22's syntax.
#pragma once

#include <string>

#include "ir/module.h"

namespace wk::llvm {

std::string write_text(const ir::Module& module);

}  // namespace wk::llvm
