// The operations that the lanes of a wave do together.
#pragma once

#include <span>

#include "interp/work_item.h"

namespace wk::interp {

// `active` is in the order of the lanes, which all wait at the same instruction. A read from any
// other lane gives zero, unless the operation says what it gives.
void run_cross_lane(std::span<WorkItem* const> active);

}  // namespace wk::interp
