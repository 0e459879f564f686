// Reads the numbers in constants.
#pragma once

#include <vector>

#include "ir/type.h"
#include "llvm/cursor.h"

namespace wk::llvm {

inline bool at_literal(const Cursor& in) {
  const char c = in.peek();
  return is_digit(c) || c == '-' || c == '+' || (c == 'u' && in.peek(1) == '0');
}

// The bits of an integer or a float of up to 64 bits. An integer may have more than its type.
uint64_t read_scalar_literal(Cursor& in, ir::Type type);

// The bytes of a wider one.
std::vector<uint8_t> read_wide_literal(Cursor& in, ir::Type type);

}  // namespace wk::llvm
