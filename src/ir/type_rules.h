// The types that each operation takes and gives.
#pragma once

#include "ir/module.h"

namespace wk::ir {

// Fails at the value's location if it breaks its operation's rule. `result` is what the
// enclosing function returns.
void check_types(const Module& module, const Body& body, Value value, Type result);

}  // namespace wk::ir
