// Inline constants and literals.
#pragma once

#include <cstdint>
#include <optional>

#include "amdgpu/isa/instruction.h"

namespace wk::isa {

// The hardware's codes: 0 to 64, then -1 to -16; and ±0.5, ±1, ±2, ±4 and 1/(2π).
enum InlineCode : uint8_t {
  kInlineZero = 128,
  kInlineMinusOne = 193,
  kInlineMinusSixteen = 208,
  kInlineHalf = 240,
  kInlineInverseTwoPi = 248,
};

// `number` is -16 to 64.
constexpr Operand inline_integer(int number, unsigned dwords = 1) {
  const int code = number >= 0 ? kInlineZero + number : kInlineMinusOne - 1 - number;
  return Operand::make(Operand::Kind::inline_constant, code, dwords);
}

// The inline constant that an operand of this type reads as `bits`, if there is one.
std::optional<Operand> inline_constant(uint64_t bits, OperandType type, const Target& target);

// What an operand of this type reads from an inline constant or a literal. A literal is the high
// word of an f64 and the low word of a b64. (Signed 64-bit opcodes extend its sign instead, so give
// them only literals below 2^31.) For v2f32 either kind is one dword.
uint64_t constant_bits(Operand operand, OperandType type);

}  // namespace wk::isa
