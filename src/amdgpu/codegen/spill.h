#pragma once

#include "amdgpu/codegen/webs.h"

namespace wk::amdgpu {

// Gives webs of one bank slots from `slot_count` on, and raises it. Each instruction that names one
// gets short-lived temporaries instead, with a p_reload before it or a p_spill after it.
void spill(MachineFunction& function, const Webs& webs, std::span<const uint32_t> spilled,
           uint32_t& slot_count);

}  // namespace wk::amdgpu
