// Reads LLVM IR text, from LLVM 7 to 22, with typed or opaque pointers.
//
// One pass over the bytes builds the IR, with no tokens or syntax tree in between. Names and
// operands' types are checked here; ir::verify() must follow, for each operation's own rules.
#pragma once

#include "ir/module.h"
#include "support/source.h"

namespace wk::llvm {

ir::Module read_text(const Source& source);

}  // namespace wk::llvm
