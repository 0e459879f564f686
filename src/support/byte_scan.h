// Searches a Source's text, sixteen bytes at a time, which the zero bytes after it allow.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace wk {

using Bytes [[gnu::vector_size(16)]] = int8_t;

// `test` sets all the bits of each byte that it looks for, and it must look for zero.
template <class Test>
const char* find_byte(const char* at, const Test& test) {
  for (Bytes bytes{};; at += sizeof bytes) {
    std::memcpy(&bytes, at, sizeof bytes);
    const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(test(bytes));
    if ((low | high) != 0)
      return at + (low != 0 ? std::countr_zero(low) / 8 : 8 + std::countr_zero(high) / 8);
  }
}

}  // namespace wk
