// Integers of any width, as little-endian bytes whose unused high bits are zero.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wk {

// `digits` are decimal, or hexadecimal after "0x". The number wraps to `width` bits.
std::vector<uint8_t> parse_wide_integer(std::string_view digits, bool negative, unsigned width);

// In decimal, as a signed number.
std::string format_wide_integer(std::span<const uint8_t> bytes, unsigned width);

}  // namespace wk
