// Reads the tokens of MLIR text in place. It always rests on the start of one.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "support/arena.h"
#include "support/characters.h"
#include "support/error.h"
#include "support/source.h"

namespace wk::mlir {

constexpr bool starts_word(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_'; }
inline bool is_word_character(char c) {
  static constexpr auto kTable = [] {
    std::array<bool, 256> table{};
    for (char c = 0; c < 127; ++c) table[c] = starts_word(c) || is_digit(c) || c == '$' || c == '.';
    return table;
  }();
  return kTable[static_cast<uint8_t>(c)];
}
// -1 if it is not a hexadecimal digit.

class Cursor {
 public:
  explicit Cursor(const Source& source);

  char peek(size_t ahead = 0) const { return at_[ahead]; }
  bool at_end() const { return at_ >= end_; }
  Location location() const { return {static_cast<uint32_t>(at_ - begin_)}; }
  // From `start` to the end of the last token.
  std::string_view since(Location start) const { return {begin_ + start.offset, token_end_}; }
  void advance(size_t bytes) {
    at_ = token_end_ = at_ + bytes;
    if (*at_ == ' ') ++at_;
    if (*at_ <= ' ' || *at_ == '/') skip_space();
  }

  bool accept(char c) { return *at_ == c && (advance(1), true); }
  // A word must not be the start of a longer one.
  bool at(std::string_view text) const {
    return std::string_view(at_, end_).starts_with(text) &&
           !(is_word_character(text.back()) && is_word_character(at_[text.size()]));
  }
  bool accept(std::string_view text) {
    return *at_ == text[0] && at(text) && (advance(text.size()), true);
  }
  void expect(char c) {
    if (!accept(c)) fail_without({&c, 1});
  }
  void expect(std::string_view text) {
    if (!accept(text)) fail_without(text);
  }

  // Empty if no word starts here.
  std::string_view peek_word() const {
    const char* end = at_;
    if (starts_word(*end)) {
      while (is_word_character(*end)) ++end;
    }
    return {at_, end};
  }
  // `what` says in the error what the word should have been.
  std::string_view word(std::string_view what);
  // A run of the characters of words and of `extra`.
  std::string_view word_with(std::string_view extra, std::string_view what);
  // What follows a sigil such as `%` or `^`.
  std::string_view name_after(char sigil);
  int64_t integer();  // Decimal only, because a shape may read `0xf32`.
  // The text of an integer or a float, in decimal or hexadecimal.
  std::string_view number();
  // The arena takes the bytes of a string that has escapes.
  std::string_view string(Arena& arena);
  // From an opening bracket to the one that closes it.
  void skip_brackets();

  [[noreturn]] void fail_expected(std::string_view what) const;

 private:
  void skip_space();
  std::string_view take(const char* end);
  const char* string_end(const char* quote) const;
  [[noreturn]] void fail_without(std::string_view token) const;

  const char* begin_;
  const char* end_;
  const char* at_;
  const char* token_end_;
};

}  // namespace wk::mlir
