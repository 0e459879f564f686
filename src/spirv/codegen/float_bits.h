// Floats taken apart and put together with integer operations, which no device rounds or flushes.
#pragma once

#include "legalize/folder.h"

namespace wk::spirv {

using legalize::Term;

struct FloatFormat {
  ir::Type bits;  // The integer that holds one.
  unsigned fraction_bits;
  unsigned exponent_bits;

  static FloatFormat of(ir::Type type);
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  uint64_t unit() const { return uint64_t{1} << fraction_bits; }  // The implicit bit.
  uint64_t sign() const { return unit() << exponent_bits; }
  uint64_t infinity() const { return sign() - unit(); }
};

struct FloatParts {
  explicit FloatParts(Term x);

  Term sign;         // In its place.
  Term is_special;   // Zero, infinite or NaN, for which the next two mean nothing.
  Term significand;  // With the implicit bit in its place, even for a denormal.
  Term exponent;     // An i32 with the format's bias, below 1 for a denormal.
  Term mantissa;     // As frexp gives it.
};

// The bits of the nearest positive float. `significand` has `extra` bits too many, the last sticky.
Term round_and_pack(const FloatFormat& format, Term significand, unsigned extra, Term exponent);

Term clamp(Term x, int32_t least, int32_t most);
// x / y where either is zero, infinite or a NaN. Lavapipe gets that wrong for a constant zero.
Term special_quotient(Term x, Term y);

Term half_to_single(Term half);
Term single_to_half(Term x, bool toward_zero);  // As the low bits of an i32.
Term scale_by_power_of_two(Term x, Term exponent);

}  // namespace wk::spirv
