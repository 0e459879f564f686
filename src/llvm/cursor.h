// A position in LLVM IR text, which always rests on the start of a token.
//
// There are no token objects: the reader asks whether what it expects comes next. The zero bytes
// after a Source's text end every scan.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "support/arena.h"
#include "support/characters.h"
#include "support/error.h"
#include "support/source.h"

namespace wk::llvm {

inline constexpr auto kWordCharacters = [] {
  std::array<bool, 256> table{};
  for (const unsigned char c :
       std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789$._-")) {
    table[c] = true;
  }
  return table;
}();
constexpr bool is_word_character(char c) { return kWordCharacters[static_cast<unsigned char>(c)]; }

// What follows a sigil such as % or @.
struct Name {
  static constexpr uint32_t kNotNumbered = ~uint32_t{0};

  std::string_view text;
  uint32_t number = kNotNumbered;
  Location location;

  bool is_numbered() const { return number != kNotNumbered; }
  std::string spelling() const;
};

class Cursor {
 public:
  explicit Cursor(const Source& source);

  Location location() const { return {static_cast<uint32_t>(next_ - text_.data())}; }
  void seek(Location location) { next_ = text_.data() + location.offset; }
  std::string_view rest() const { return {next_, text_.end()}; }
  size_t text_size() const { return text_.size(); }
  bool at_end() const { return next_ == text_.end(); }
  char peek(size_t ahead = 0) const { return next_[ahead]; }
  std::string_view peek_word() const {
    const char* end = next_;
    while (is_word_character(*end)) ++end;
    return {next_, end};
  }

  // Passes `count` bytes, then any blanks and comments.
  void advance(size_t count) {
    next_ += count;
    if (*next_ == ' ') ++next_;
    if (*next_ <= ' ' || *next_ == ';' || *next_ == '/') skip_blanks();
  }

  bool accept(char mark) {
    if (*next_ != mark) return false;
    advance(1);
    return true;
  }
  template <size_t Size>
  bool accept(const char (&word)[Size]) {
    static_assert(Size <= Source::kPadding);
    if (std::memcmp(next_, word, Size - 1) != 0 || is_word_character(next_[Size - 1])) return false;
    advance(Size - 1);
    return true;
  }
  // The next word's value in a WordMap, or null.
  template <class Map>
  auto accept_from(const Map& words) -> decltype(words.find("")) {
    if (!words.may_start_with(next_[0], next_[1])) return nullptr;
    const std::string_view word = peek_word();
    const auto* value = words.find(word);
    if (value != nullptr) advance(word.size());
    return value;
  }

  void expect(char mark) {
    if (!accept(mark)) fail_expecting_token({&mark, 1});
  }
  template <size_t Size>
  void expect(const char (&word)[Size]) {
    if (!accept(word)) fail_expecting_token(word);
  }
  template <class Map>
  auto expect_from(const Map& words, std::string_view what) {
    const auto* value = accept_from(words);
    if (value == nullptr) fail_expecting(what);
    return *value;
  }

  uint64_t number();
  // Without quotes and escapes. It lives as long as the cursor.
  std::string_view string();
  // At a sigil.
  Name name() { return name_after(1); }
  // At a label, which has no sigil.
  Name label() { return name_after(0); }
  // Passes a bracket, its partner and all between them.
  void skip_group();
  // The same for a function's body, and faster. Only braces count, and the end of the input will
  // do.
  void skip_body();

  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  Name name_after(size_t sigil_size) {
    constexpr size_t kSafeDigits = 9;
    const char* digits = next_ + sigil_size;
    uint32_t number = 0;
    size_t count = 0;
    for (; is_digit(digits[count]); ++count) number = number * 10 + (digits[count] - '0');
    if (count == 0 || count > kSafeDigits || is_word_character(digits[count])) {
      return spelled_name(sigil_size);
    }
    const Location start = location();
    advance(sigil_size + count);
    return {{}, number, start};
  }
  Name spelled_name(size_t sigil_size);
  const char* closing_quote(const char* opening) const;
  void skip_blanks();
  [[noreturn]] void fail_expecting_token(std::string_view token) const;

  std::string_view text_;
  const char* next_;
  Arena unescaped_;
};

}  // namespace wk::llvm
