// Bit operations that the scalar and the vector ALU share.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "support/bits.h"

namespace wk::sim {

template <class T>
constexpr unsigned kWidth = 8 * sizeof(T);

template <class Unsigned>
constexpr Unsigned reverse_bits(Unsigned bits) {
  Unsigned reversed = 0;
  for (unsigned i = 0; i < kWidth<Unsigned>; ++i) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

// These three give -1 if there is no such bit.
template <class Unsigned>
constexpr int first_one_from_top(Unsigned bits) {
  return bits == 0 ? -1 : std::countl_zero(bits);
}
template <class Unsigned>
constexpr int first_one_from_bottom(Unsigned bits) {
  return bits == 0 ? -1 : std::countr_zero(bits);
}
template <class Signed>
constexpr int first_unlike_sign(Signed number) {
  return first_one_from_top<std::make_unsigned_t<Signed>>(number < 0 ? ~number : number);
}

// Extends the field by the signedness of T.
template <class T>
constexpr T bit_field(T bits, unsigned first, unsigned width) {
  if (width == 0) return 0;
  const unsigned unused = kWidth<T> - std::min(width, kWidth<T>);
  return static_cast<T>(bits >> first % kWidth<T> << unused) >> unused;
}

template <class Unsigned>
constexpr Unsigned bit_mask(unsigned width, unsigned first) {
  return ((Unsigned{1} << width % kWidth<Unsigned>)-1) << first % kWidth<Unsigned>;
}

constexpr uint32_t pack_halves(uint32_t low, uint32_t high) { return (low & 0xffff) | high << 16; }

}  // namespace wk::sim
