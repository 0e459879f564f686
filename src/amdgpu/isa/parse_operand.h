// From the text of one operand to its value.
#pragma once

#include <optional>

#include "amdgpu/isa/statement.h"
#include "amdgpu/isa/syntax.h"

namespace wk::isa {

std::optional<Operand> parse_register(std::string_view word, const Statement& statement);

Operand parse_operand(std::string_view word, OperandType type, OperandStyle style,
                      const Statement& statement, const Target& target);

// Takes as many words as the immediate has.
int32_t parse_immediate(ImmediateStyle style, Op op, Statement& statement, const Target& target);

// The index of a word in a space-separated list.
std::optional<int32_t> index_of_word(std::string_view word, std::string_view words);

}  // namespace wk::isa
