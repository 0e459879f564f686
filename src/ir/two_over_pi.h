// The digits of 2/π, with which a huge angle is reduced.
#pragma once

#include <cstdint>

namespace wk::ir {

// The 53 bits that follow the first `skipped` after the binary point. As in the hardware's table,
// those beyond the 1,201st are zero.
uint64_t two_over_pi_bits(unsigned skipped);

}  // namespace wk::ir
