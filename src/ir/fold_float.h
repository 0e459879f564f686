// The float half of folding, for the other files that implement fold.h.
#pragma once

#include "ir/fold.h"

namespace wk::ir {

// Every float of up to 64 bits is exactly a double.
double float_value(Type type, uint64_t bits);
uint64_t float_bits(Type type, double number);  // Rounds to nearest even.

// Operations on floats, but for conversion to integers.
std::optional<uint64_t> fold_float(Op op, Type result, Type operand,
                                   std::span<const uint64_t> operands, uint64_t imm);

}  // namespace wk::ir
