// On gfx908 the sums of an MFMA must be in AGPRs, which the register allocator does not know. They
// move to the first AGPRs and back, and stay there through a run of MFMAs on the same sums.
#pragma once

#include "amdgpu/object/program.h"

namespace wk::amdgpu {

inline bool needs_agprs(isa::Op op, const Target& target) {
  return info(op).traits.has(isa::Trait::matrix) && target.has(Feature::agprs) &&
         !target.has(Feature::unified_vgpr_file);
}

// Appends an MFMA whose sums accumulate in VGPRs.
void multiply_in_agprs(isa::Instruction mfma, Code& code);

}  // namespace wk::amdgpu
