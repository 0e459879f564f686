#pragma once

#include "ir/module.h"

namespace wk::opt {

// A simpler value that equals the instruction, or nothing. The instruction itself
// may be given simpler operands instead.
ir::Value simpler_value(const ir::Module& module, ir::Body& body, ir::Value v);

}  // namespace wk::opt
