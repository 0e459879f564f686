// The classes of characters that all our text formats share. No locale changes them.
#pragma once

namespace wk {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

// 16 for any other character.
constexpr unsigned hex_digit(char c) {
  if (is_digit(c)) return c - '0';
  const char lower = static_cast<char>(c | ' ');
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 16;
}
constexpr bool is_hex_digit(char c) { return hex_digit(c) < 16; }

}  // namespace wk
