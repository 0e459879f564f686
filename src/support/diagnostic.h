// Turns an Error into what a user reads.
#pragma once

#include <string>
#include <string_view>

#include "support/error.h"
#include "support/source.h"

namespace wk {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// In either byte order. A place in such an input is a word, not a line.
constexpr bool is_spirv_binary(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

// A place in such an input is a byte.
constexpr bool is_llvm_bitcode(std::string_view bytes) { return bytes.starts_with("BC\xc0\xde"); }

constexpr bool has_lines(std::string_view bytes) {
  return !is_spirv_binary(bytes) && !is_llvm_bitcode(bytes);
}

struct Position {
  unsigned line = 0;  // Both count from 1, the column in bytes.
  unsigned column = 0;
  std::string_view line_text;
};

Position position_of(Location location, std::string_view text);

// "file:line:column", or the word or the byte of a binary.
std::string place_of(Location location, const Source& source);

// The std::exception that is being handled, as an Error.
Error current_error();

// "file:line:column: error: text", then the line and a caret; the same for each note. `source` is
// null if the error came before there was one.
std::string render(const Error& error, const Source* source);

}  // namespace wk
