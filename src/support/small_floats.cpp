#include "support/small_floats.h"

#include <fp16.h>

#include <algorithm>

#include "support/bits.h"

namespace wk {
namespace {

enum class Rounding : uint8_t { nearest_even, toward_zero };

// FP16 narrows only from float, and going through float would round a double twice.
uint16_t narrow(double number, unsigned fraction_bits, Rounding rounding) {
  constexpr unsigned kDoubleFractionBits = 52;
  constexpr int kDoubleBias = 1023;
  const auto bits = std::bit_cast<uint64_t>(number);
  const uint64_t sign = bits >> 63 << 15;
  const uint64_t fraction = bits & low_bits(kDoubleFractionBits);
  const int exponent = static_cast<int>(bits >> kDoubleFractionBits & 0x7ff) - kDoubleBias;
  const uint64_t infinity = 0x7fff & ~low_bits(fraction_bits);
  const unsigned dropped = kDoubleFractionBits - fraction_bits;
  if (exponent > kDoubleBias) {
    const uint64_t quiet = uint64_t{1} << (fraction_bits - 1);
    return sign | infinity | (fraction == 0 ? 0 : quiet | fraction >> dropped);
  }

  const int least_exponent = 2 - (1 << (14 - fraction_bits));
  const unsigned shift = dropped + std::max(0, least_exponent - exponent);
  if (shift > kDoubleFractionBits + 1) return sign;
  const uint64_t significand = fraction | uint64_t{1} << kDoubleFractionBits;
  // The significand's leading bit, and any carry from rounding, add to the exponent field.
  const uint64_t scale = std::max(0, exponent - least_exponent);
  const uint64_t truncated = (scale << fraction_bits) + (significand >> shift);
  if (rounding == Rounding::toward_zero) return sign | std::min(truncated, infinity - 1);
  const bool rounds_up = (significand & low_bits(shift)) + (truncated & 1) > uint64_t{1}
                                                                                 << (shift - 1);
  return sign | std::min(truncated + (rounds_up ? 1 : 0), infinity);
}

constexpr unsigned kHalfFractionBits = 10;
constexpr unsigned kBfloatFractionBits = 7;

}  // namespace

float half_to_float(uint16_t bits) { return fp16_ieee_to_fp32_value(bits); }

uint16_t to_half(double number) {
  return narrow(number, kHalfFractionBits, Rounding::nearest_even);
}

uint16_t to_half_toward_zero(double number) {
  return narrow(number, kHalfFractionBits, Rounding::toward_zero);
}

uint16_t to_bfloat(double number) {
  return narrow(number, kBfloatFractionBits, Rounding::nearest_even);
}

}  // namespace wk
