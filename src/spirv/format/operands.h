// Splits an instruction's words into operands, as the grammar says.
#pragma once

#include <vector>

#include "spirv/format/binary.h"

namespace wk::spirv {

// An id, a literal or an enumerant. A pair comes as two operands, and an enumerant's parameters
// follow it.
struct Operand {
  Kind kind;
  uint16_t index;  // Of its first word in Instruction::operands.
};

// Replaces `operands`. Fails if words are missing or left over, or an enumerant is unknown.
void split_operands(const Binary& binary, const Instruction& instruction,
                    std::vector<Operand>& operands);

// The words of a literal of this scalar type.
inline size_t literal_words(const Instruction& type) { return type[0] > 32 ? 2 : 1; }

}  // namespace wk::spirv
