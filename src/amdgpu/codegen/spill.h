// Moves webs out of their bank: each use reloads a short-lived temporary, and each definition
// stores one. An MFMA names a web's AGPRs itself.
#pragma once

#include "amdgpu/codegen/webs.h"

namespace wk::amdgpu {

struct AgprPool {
  uint32_t limit = 0;
  uint32_t taken = 0;
};

// The webs take AGPRs while those last, and then slots from `slot_count` on. Returns the dwords
// that went to slots.
uint32_t spill(MachineFunction& function, const Webs& webs, std::span<const uint32_t> spilled,
               uint32_t& slot_count, AgprPool& agprs);

}  // namespace wk::amdgpu
