// Register allocation.
//
// Each web gets the first registers that are free over all its ranges: wide webs first, and the
// others in program order, which for SSA values needs no more registers than are live at once. A
// web keeps its registers for life, so no edge needs repair. If some do not fit, the webs are
// placed again with the most used per point first; those left over are spilled and it starts anew.
// SGPRs spill to lanes of VGPRs that are kept for that, and VGPRs to AGPRs or to scratch.
#pragma once

#include <optional>

#include "amdgpu/codegen/abi.h"
#include "amdgpu/codegen/schedule.h"

namespace wk::amdgpu {

struct Allocation {
  std::vector<uint16_t> registers;  // By temporary.
  RegisterSet written;
  RegisterSet written_by_callees;
  // p_spill and p_reload have the number of a dword slot in `offset`.
  std::array<uint32_t, 2> spill_slots{};
  std::array<uint32_t, 2> spilled_dwords{};
  std::vector<uint16_t> saved_sgprs;  // In the lanes after the spill slots.
  std::vector<uint16_t> lane_vgprs;

  Operand physical_of(Operand x) const {
    if (!is_temp(x)) return x;
    x.value = registers[x.value];
    x.kind = is_vgpr(x) ? Operand::Kind::vgpr : Operand::Kind::sgpr;
    return x;
  }
};

// Spilling changes the function, and `liveness` with it. None if `limits.sgpr_slots` are too few.
std::optional<Allocation> allocate_registers(MachineFunction& function, Liveness& liveness,
                                             const Frame& frame, const Target& target,
                                             RegisterLimits limits);

// Fails as a bug unless each temporary is still in its register wherever it is read.
void check_allocation(const MachineFunction& function, const Liveness& liveness,
                      const Allocation& allocation, const Frame& frame, const Target& target);

}  // namespace wk::amdgpu
