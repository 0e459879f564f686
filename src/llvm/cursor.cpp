#include "llvm/cursor.h"

#include <algorithm>
#include <charconv>

#include "support/byte_scan.h"
#include "support/diagnostic.h"

namespace wk::llvm {

std::string Name::spelling() const {
  return is_numbered() ? std::to_string(number) : std::string(text);
}

Cursor::Cursor(const Source& source) : text_(source.text()), next_(text_.data()) {
  advance(text_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

void Cursor::skip_blanks() {
  for (;;) {
    const char c = *next_;
    if (c == ' ' || c == '\n' || c == '\t' || c == '\r') {
      ++next_;
    } else if (c == ';') {
      next_ = find_byte(next_, [](Bytes c) { return (c == '\n') | (c == '\r') | (c == 0); });
    } else if (c == '/' && next_[1] == '*') {
      const size_t end = rest().find("*/", 2);
      if (end == std::string_view::npos) fail(location(), "this comment never ends");
      next_ += end + 2;
    } else {
      return;
    }
  }
}

uint64_t Cursor::number() {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(next_, text_.end(), value);
  if (error == std::errc::result_out_of_range) fail(location(), "this number is too large");
  if (error != std::errc()) fail_expecting("a number");
  advance(end - next_);
  return value;
}

// A quote inside a string is always written \22.
const char* Cursor::closing_quote(const char* opening) const {
  const size_t start = opening - text_.data();
  const size_t end = text_.find('"', start + 1);
  if (end == std::string_view::npos) fail({static_cast<uint32_t>(start)}, "this string never ends");
  return text_.data() + end;
}

std::string_view Cursor::string() {
  if (peek() != '"') fail_expecting("a string");
  const std::string_view raw(next_ + 1, closing_quote(next_));
  advance(raw.size() + 2);
  if (raw.find('\\') == std::string_view::npos && raw.find('\r') == std::string_view::npos)
    return raw;

  char* const start = unescaped_.allocate<char>(raw.size()).data();
  char* out = start;
  for (const char* c = raw.begin(); c < raw.end(); ++c) {
    if (c[0] == '\r' && c[1] == '\n') continue;
    if (c[0] == '\\' && is_hex_digit(c[1]) && is_hex_digit(c[2])) {
      *out++ = static_cast<char>(hex_digit(c[1]) << 4 | hex_digit(c[2]));
      c += 2;
    } else {
      *out++ = *c;
      if (c[0] == '\\' && c[1] == '\\') ++c;
    }
  }
  return {start, out};
}

Name Cursor::spelled_name(size_t sigil_size) {
  Name name{.location = location()};
  next_ += sigil_size;
  if (peek() == '"') {
    name.text = string();
    if (name.text.find('\0') != std::string_view::npos) {
      fail(name.location, "a name cannot hold a zero byte");
    }
  } else {
    name.text = peek_word();
    advance(name.text.size());
  }
  if (name.text.empty()) fail(name.location, "this name is empty");
  return name;
}

void Cursor::skip_group() {
  const Location start = location();
  for (size_t depth = 0;;) {
    next_ += std::strcspn(next_, "()[]{}<>\";");
    switch (*next_) {
      case '\0': fail(start, "this bracket is never closed");
      case '"': next_ = closing_quote(next_) + 1; break;
      case ';': skip_blanks(); break;
      case '(':
      case '[':
      case '{':
      case '<':
        ++depth;
        ++next_;
        break;
      default:
        if (--depth == 0) return advance(1);
        ++next_;
    }
  }
}

void Cursor::skip_body() {
  for (size_t depth = 0;;) {
    next_ = find_byte(next_, [](Bytes c) {
      return (c == '{') | (c == '}') | (c == '"') | (c == ';') | (c == '/') | (c == 0);
    });
    switch (*next_) {
      case '\0': return;
      case '"': next_ = closing_quote(next_) + 1; break;
      case '{':
        ++depth;
        ++next_;
        break;
      case '}':
        if (--depth == 0) return advance(1);
        ++next_;
        break;
      default: advance(*next_ == '/' && next_[1] != '*' ? 1 : 0);
    }
  }
}

void Cursor::fail_expecting(std::string_view what) const {
  if (at_end()) fail(location(), "expected {}, but the input ends here", what);
  const auto first = static_cast<unsigned char>(peek());

  if (first < ' ' || first > '~') {
    fail(location(), "expected {}, but found the byte {:#04x}", what, first);
  }
  size_t size = 1;
  if (is_word_character(peek()) || std::strchr("%@!#", peek()) != nullptr) {
    while (is_word_character(peek(size))) ++size;
  }
  fail(location(), "expected {}, but found '{:.40}'", what, rest().substr(0, size));
}

void Cursor::fail_expecting_token(std::string_view token) const {
  fail_expecting(fmt::format("'{}'", token));
}

}  // namespace wk::llvm
