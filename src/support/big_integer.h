// Arithmetic on integers of any width. The header is slow to compile, so few files include it.
#pragma once

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <span>

namespace wk {

using BigInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                 boost::multiprecision::et_off>;

// The low `width` bits of its two's complement.
inline BigInteger wrapped(const BigInteger& number, unsigned width) {
  return number & ((BigInteger(1) << width) - 1);
}

inline BigInteger as_signed(const BigInteger& bits, unsigned width) {
  return bit_test(bits, width - 1) ? bits - (BigInteger(1) << width) : bits;
}

inline BigInteger load_big_integer(std::span<const uint8_t> bytes) {
  BigInteger number;
  import_bits(number, bytes.begin(), bytes.end(), 8, false);
  return number;
}

inline void store_big_integer(const BigInteger& number, unsigned width, std::span<uint8_t> bytes) {
  std::ranges::fill(bytes, 0);
  export_bits(wrapped(number, width), bytes.begin(), 8, false);
}

}  // namespace wk
