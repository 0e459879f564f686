// Which instructions can share a VOPD.
#pragma once

#include "amdgpu/isa/instruction.h"

namespace wk::isa {

inline bool share_bank(const Operand& a, const Operand& b, unsigned banks) {
  return a.kind == Operand::Kind::vgpr && b.kind == Operand::Kind::vgpr &&
         (a.value - b.value) % banks == 0;
}

// Whether the halves' registers are in different banks, and they read few enough scalars.
bool can_issue_together(const Instruction& a, const Instruction& b);

}  // namespace wk::isa
