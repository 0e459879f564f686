// The passes over the IR, and the order in which they run before code generation.
#pragma once

#include <string_view>

#include "ir/module.h"
#include "target/target.h"

namespace wk::opt {

// The result does not depend on the number of threads.
void optimize(ir::Module& module, const Target& target);
// Its first part alone, which suits any target and merges no accesses.
void flatten(ir::Module& module);

// An unknown name is an error in the command line.
void run_pass(std::string_view name, ir::Module& module, const Target& target);

}  // namespace wk::opt
