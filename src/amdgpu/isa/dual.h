// Which instructions can share a VOPD.
#pragma once

#include <optional>

#include "amdgpu/isa/frames.h"
#include "amdgpu/isa/instruction.h"

namespace wk::isa {

// The number of an opcode as a half of a VOPD. Only those below kDualYOnly can be the x half.
inline constexpr unsigned kDualYOnly = 16;
inline constexpr auto kDualNumbers = [] {
  std::array<uint8_t, static_cast<size_t>(Op::count) + 1> numbers{};
  numbers.fill(UINT8_MAX);
  for (size_t i = 0; i < kDualOpcodes.size(); ++i)
    numbers[static_cast<size_t>(kDualOpcodes[i])] = i;
  return numbers;
}();
inline std::optional<unsigned> dual_number(Op op) {
  const unsigned number = kDualNumbers[static_cast<size_t>(op)];
  return number == UINT8_MAX ? std::nullopt : std::optional(number);
}

inline bool share_bank(const Operand& a, const Operand& b, unsigned banks) {
  return a.kind == Operand::Kind::vgpr && b.kind == Operand::Kind::vgpr &&
         (a.value - b.value) % banks == 0;
}

// Whether the halves' registers are in different banks, and they read few enough scalars.
bool can_issue_together(const Instruction& a, const Instruction& b);

}  // namespace wk::isa
