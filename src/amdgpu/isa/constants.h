// Inline constants and literals.
#pragma once

#include <cstdint>
#include <optional>

#include "amdgpu/isa/instruction.h"

namespace wk::isa {

// The inline constant that an operand of this type reads as `bits`, if there is one.
std::optional<Operand> inline_constant(uint64_t bits, OperandType type, const Target& target);

// What an operand of this type reads from an inline constant or a literal.
uint64_t constant_bits(Operand operand, OperandType type);

}  // namespace wk::isa
