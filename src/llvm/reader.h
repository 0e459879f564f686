// Reads LLVM IR text, from LLVM 7 to 22, with typed or opaque pointers.
//
// There are no tokens and no syntax tree. What stands outside the functions is read first, and then
// their bodies, on the threads of the current Team. Names and operands' types are checked here;
// ir::verify() must follow, for each operation's own rules.
#pragma once

#include "ir/module.h"
#include "support/source.h"

namespace wk::llvm {

ir::Module read_text(const Source& source);

}  // namespace wk::llvm
