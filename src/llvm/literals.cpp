#include "llvm/literals.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "support/bits.h"
#include "support/small_floats.h"
#include "support/wide_integer.h"

namespace wk::llvm {
namespace {

// The digits after `prefix`, to the end of the token.
std::string_view read_hex_digits(Cursor& in, std::string_view prefix, size_t max_count) {
  const std::string_view word = in.peek_word();
  const std::string_view digits = word.substr(std::min(word.size(), prefix.size()));
  if (!word.starts_with(prefix) || digits.empty() || digits.size() > max_count ||
      !std::ranges::all_of(digits, is_hex_digit)) {
    in.fail_expecting(fmt::format("{} and up to {} hexadecimal digits", prefix, max_count));
  }
  in.advance(word.size());
  return digits;
}

uint64_t read_hex(Cursor& in, std::string_view prefix, size_t max_count) {
  uint64_t bits = 0;
  for (const char c : read_hex_digits(in, prefix, max_count)) bits = bits << 4 | hex_digit(c);
  return bits;
}

uint64_t read_integer(Cursor& in) {
  if (in.peek() == 'u') return read_hex(in, "u0x", 16);
  const size_t start = in.peek() == '-' ? 1 : 0;
  uint64_t number = 0;
  size_t end = start;
  for (; is_digit(in.peek(end)); ++end) number = number * 10 + (in.peek(end) - '0');
  if (end == start || is_word_character(in.peek(end))) in.fail_expecting("an integer");
  in.advance(end);
  return start == 0 ? number : -number;
}

// Floats of every width may be written as a double, in decimal or as its bits.
double read_double(Cursor& in) {
  if (in.peek(1) == 'x') return std::bit_cast<double>(read_hex(in, "0x", 16));
  const std::string_view text = in.rest();
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (in.peek() == '+' ? 1 : 0), text.end(), number);
  if (error == std::errc::result_out_of_range) fail(in.location(), "this number is out of range");
  if (error != std::errc() || std::find(text.begin(), end, '.') == end) {
    in.fail_expecting("a float such as 1.0");
  }
  in.advance(end - text.begin());
  return number;
}

// Moves the fields, since a conversion would make a signalling NaN quiet.
uint64_t narrow_nan(double nan, unsigned width, unsigned fraction_bits) {
  const auto bits = std::bit_cast<uint64_t>(nan);
  const uint64_t exponent = low_bits(width - 1) & ~low_bits(fraction_bits);
  const uint64_t fraction = (bits & low_bits(52)) >> (52 - fraction_bits);
  const uint64_t quiet = uint64_t{1} << (fraction_bits - 1);
  return bits >> 63 << (width - 1) | exponent | (fraction == 0 ? quiet : fraction);
}

uint64_t read_float(Cursor& in, ir::Type type) {
  const Location start = in.location();
  if (type.width() == 16 && in.peek(1) == 'x' && !is_hex_digit(in.peek(2))) {
    return read_hex(in, type == ir::kF16 ? "0xH" : "0xR", 4);
  }
  const double number = read_double(in);
  if (type == ir::kF64) return std::bit_cast<uint64_t>(number);
  if (std::isnan(number)) {
    return narrow_nan(number, type.width(), type == ir::kF32 ? 23 : type == ir::kF16 ? 10 : 7);
  }
  if (type == ir::kF32) {
    const auto narrow = static_cast<float>(number);
    if (narrow == number) return std::bit_cast<uint32_t>(narrow);
  } else if (type == ir::kF16) {
    if (half_to_float(to_half(number)) == number) return to_half(number);
  } else if (bfloat_to_float(to_bfloat(number)) == number) {
    return to_bfloat(number);
  }
  fail(start,
       "this type cannot hold this number exactly; round it, or write its bits in hexadecimal");
}

std::vector<uint8_t> read_wide_float(Cursor& in, ir::Type type) {
  const bool is_x87 = type.kind() == ir::TypeKind::x86_fp80;
  const std::string_view digits = read_hex_digits(in, is_x87 ? "0xK" : "0xL", type.width() / 4);
  std::vector<uint8_t> bytes = parse_wide_integer("0x" + std::string(digits), false, type.width());
  // An fp128 is written with its low half first.
  if (!is_x87) std::ranges::rotate(bytes, bytes.begin() + 8);
  return bytes;
}

}  // namespace

uint64_t read_scalar_literal(Cursor& in, ir::Type type) {
  return type.is_integer() ? read_integer(in) : read_float(in, type);
}

std::vector<uint8_t> read_wide_literal(Cursor& in, ir::Type type) {
  constexpr size_t kMaxDigits = ir::Type::kMaxIntegerBits / 3;
  if (type.is_float()) return read_wide_float(in, type);
  if (in.peek() == 'u') {
    const std::string digits(read_hex_digits(in, "u0x", kMaxDigits));
    return parse_wide_integer("0x" + digits, false, type.width());
  }
  const std::string_view word = in.peek_word();
  const bool negative = word.starts_with('-');
  const std::string_view digits = word.substr(negative ? 1 : 0);
  if (digits.empty() || digits.size() > kMaxDigits || !std::ranges::all_of(digits, is_digit)) {
    in.fail_expecting("an integer");
  }
  in.advance(word.size());
  return parse_wide_integer(digits, negative, type.width());
}

}  // namespace wk::llvm
