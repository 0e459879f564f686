#include "support/wide_integer.h"

#include "support/big_integer.h"
#include "support/bits.h"

namespace wk {

std::vector<uint8_t> parse_wide_integer(std::string_view digits, bool negative, unsigned width) {
  // Boost takes a leading zero for octal.
  while (digits.size() > 1 && digits[0] == '0' && digits[1] != 'x') digits.remove_prefix(1);
  const BigInteger number{std::string(digits)};
  std::vector<uint8_t> bytes(divide_up(width, 8));
  store_big_integer(negative ? -number : number, width, bytes);
  return bytes;
}

std::string format_wide_integer(std::span<const uint8_t> bytes, unsigned width) {
  return as_signed(load_big_integer(bytes), width).str();
}

}  // namespace wk
