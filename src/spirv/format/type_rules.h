// What each instruction asks of the types of its operands and its result.
#pragma once

#include <string>

#include "spirv/format/binary.h"

namespace wk::spirv {

// The instruction obeys the grammar and its ids are defined. `function` is null outside of one.
void check_types(const Binary& binary, const Instruction& instruction, const Instruction* function);

// A scalar or a vector as MLIR's dialect spells it; of another type, only its kind.
std::string describe_type(const Binary& binary, Id type);

// The type of a composite's member, or zero if it has none there. A specialized length is not
// known.
Id member_type(const Binary& binary, Id composite, uint64_t index);

}  // namespace wk::spirv
