// How MLIR's spirv dialect spells each instruction. The parser and the printer read the same rows.
#pragma once

#include <string>
#include <vector>

#include "spirv/format/grammar.h"

namespace wk::spirv {

// The result's type where the custom form leaves it out.
enum class Result : uint8_t { written, first, last, flag_like_first, pointee, member };

struct Spelling {
  std::string name;  // Such as "spirv.EXT.AtomicFAdd".
  // As mlir::OpSyntax has them, where $0 is the first operand. Without a syntax, there is only the
  // generic form. `&enum` is the next enumerant, in angle brackets.
  std::string_view operands;
  std::string_view syntax;
  Result result = Result::written;
  spv::Op opcode = spv::OpNop;
  uint32_t glsl = 0;  // Its number, if the opcode is OpExtInst.
};

// The operations that are no single instruction, or need code of their own. They are the first
// rows.
enum class Special : uint16_t {
  builtin_module,
  module,
  function,
  plain_function,
  plain_return,
  selection,
  loop,
  merge,
  address_of,
  reference_of,
  constant,
  global_variable,
  spec_constant,
  spec_composite,
  spec_operation,
  entry_point,
  execution_mode,
  execution_mode_id,
  call,
  count,
};

const std::vector<Spelling>& spellings();
const Spelling* find_spelling(spv::Op opcode, uint32_t glsl);

// The attribute that stands for an instruction's operand; empty if that is a value.
std::string_view attribute_for(const InstructionRule& rule, size_t operand);
// The enumeration of an operand's values, whether they are literals or constants; else `none`.
Kind enumeration_of(Kind operand);

std::string snake_case(std::string_view name);  // "NonWritable" gives "non_writable".

}  // namespace wk::spirv
