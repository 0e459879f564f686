// Orders each block's instructions, first for few registers and then for little waiting.
//
// Where a block needs more VGPRs than full occupancy allows, instructions that add to the pressure
// are put off until their results are wanted. The registers that the resulting occupancy leaves
// free are then spent: loads move up with their address arithmetic, and independent instructions
// fill the gaps between dependent ones.
//
// Keeps: liveness at the ends of blocks.
// Cost:  linear; every search has a window.
#pragma once

#include "amdgpu/codegen/liveness.h"

namespace wk::amdgpu {

struct RegisterLimits {
  unsigned sgprs;
  unsigned vgprs;
  unsigned agprs = 0;         // That take the place of VGPRs when those run out.
  unsigned wanted_vgprs = 0;  // More than this would cost occupancy.
  unsigned sgpr_slots = ~0U;  // Allocation gives up when it has spilled more SGPRs.
};

// Sets `limits.wanted_vgprs`.
void schedule(MachineFunction& function, const Liveness& liveness, const Target& target,
              RegisterLimits& limits);

}  // namespace wk::amdgpu
