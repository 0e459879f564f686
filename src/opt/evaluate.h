// Works out an integer from given values of the phis that it depends on.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "ir/body.h"

namespace wk::opt {

using Bindings = std::vector<std::pair<ir::Value, uint64_t>>;

// Nothing if it depends on anything else, or if its expression is deep.
std::optional<uint64_t> evaluate(const ir::Body& body, ir::Value v, const Bindings& bindings,
                                 unsigned depth = 0);

// Where a branch goes if its operand has these bits.
ir::BlockId target_for(const ir::Body& body, ir::Value branch, uint64_t bits);

}  // namespace wk::opt
