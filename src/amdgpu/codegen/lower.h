// From allocated machine code to instructions that the hardware has.
#pragma once

#include "amdgpu/codegen/allocate.h"

namespace wk::amdgpu {

// Names the registers, expands copies, spills, calls and inline assembly, adds the prologue and the
// epilogue, and picks the shortest encodings. `frame.bytes` grows by the spills and the saves.
Code lower(MachineFunction& function, const Allocation& allocation, Frame& frame,
           const Target& target);

}  // namespace wk::amdgpu
