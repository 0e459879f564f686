// Floating-point operations as AMD's ISA manuals define them, where C has no equal.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace wk::sim {

template <class Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>;

template <class Float>
constexpr BitsOf<Float> kQuietBit = BitsOf<Float>{1} << (std::numeric_limits<Float>::digits - 2);

template <class Float>
bool is_signalling(Float x) {
  return std::isnan(x) && (std::bit_cast<BitsOf<Float>>(x) & kQuietBit<Float>) == 0;
}

template <class Float>
Float quieted(Float nan) {
  return std::bit_cast<Float>(std::bit_cast<BitsOf<Float>>(nan) | kQuietBit<Float>);
}

// These two pass over a NaN, and put -0 below +0.
template <class Float>
Float min_number(Float a, Float b) {
  if (std::isnan(a)) return std::isnan(b) ? quieted(a) : b;
  return b < a || (b == a && std::signbit(b)) ? b : a;
}

template <class Float>
Float max_number(Float a, Float b) {
  return -min_number(-a, -b);
}

// Rounds toward zero and saturates; a NaN gives zero.
template <class Integer>
Integer saturate(double x) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(x) ? 0
                       : static_cast<Integer>(std::clamp<double>(x, Limits::min(), Limits::max()));
}

// A result, and its bit of a lane mask.
template <class T>
struct Flagged {
  T value;
  bool flag;
};

// The three steps around the iterations of a correctly rounded division.
template <class Float>
Flagged<Float> div_scale(Float x, Float denominator, Float numerator);
template <class Float>
Float div_fmas(Float a, Float b, Float quotient, bool is_scaled);
template <class Float>
Float div_fixup(Float quotient, Float denominator, Float numerator);

// 53 bits of 2/π, for reducing `x` to a fraction of a turn.
double trig_preop(double x, uint32_t segment);

}  // namespace wk::sim
