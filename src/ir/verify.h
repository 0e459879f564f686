// Checks that IR is well formed: types, the shape of blocks, phis, and that each definition
// dominates its uses. The first mistake is an Error at its location. Near-linear.
#pragma once

#include "ir/module.h"

namespace wk::ir {

void verify(const Module& module);
void verify_variables(const Module& module);
void verify_function(const Module& module, GlobalId function);

}  // namespace wk::ir
