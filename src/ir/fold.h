// What each pure operation computes on scalars.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "ir/op.h"
#include "ir/type.h"

namespace wk::ir {

// For integers and floats of up to 64 bits, given and returned as zero-extended bits. `operand` is
// the first operand's type; the exponent of ldexp and powi is an i32. Denormals are kept, and
// fmuladd is fused. Nothing if the result is undefined or the operation is not of this kind.
std::optional<uint64_t> fold_scalar(Op op, Type result, Type operand,
                                    std::span<const uint64_t> operands, uint64_t imm);

// The same where an integer is wider. Each value is 64-bit words, the lowest first.
bool fold_wide(Op op, Type result, Type operand,
               std::span<const std::span<const uint64_t>> operands, uint64_t imm,
               std::span<uint64_t> words);

}  // namespace wk::ir
