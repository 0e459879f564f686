#include "mlir/cursor.h"

#include <algorithm>
#include <charconv>

#include "support/diagnostic.h"

namespace wk::mlir {

Cursor::Cursor(const Source& source)
    : begin_(source.text().data()), end_(begin_ + source.text().size()), at_(begin_) {
  advance(source.text().starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

void Cursor::skip_space() {
  for (;;) {
    while (*at_ == ' ' || *at_ == '\n' || *at_ == '\t' || *at_ == '\r') ++at_;
    if (at_[0] != '/' || at_[1] != '/') return;
    at_ = std::find_if(at_, end_, [](char c) { return c == '\n' || c == '\r'; });
  }
}

std::string_view Cursor::take(const char* end) {
  const std::string_view token(at_, end);
  advance(token.size());
  return token;
}

std::string_view Cursor::word(std::string_view what) {
  const std::string_view found = peek_word();
  if (found.empty()) fail_expected(what);
  return take(found.end());
}

std::string_view Cursor::word_with(std::string_view extra, std::string_view what) {
  const char* end = at_;
  while (is_word_character(*end) || extra.find(*end) != std::string_view::npos) ++end;
  if (end == at_) fail_expected(what);
  return take(end);
}

std::string_view Cursor::name_after(char sigil) {
  const char* end = at_ + 1;
  while (is_word_character(*end) || (*end == '-' && end[1] != '>')) ++end;
  if (*at_ != sigil || end == at_ + 1) fail_expected(fmt::format("a name after '{}'", sigil));
  return take(end).substr(1);
}

int64_t Cursor::integer() {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(at_, end_, value);
  if (error == std::errc::result_out_of_range) fail(location(), "this does not fit in 64 bits");
  if (error != std::errc()) fail_expected("an integer");
  take(end);
  return value;
}

std::string_view Cursor::number() {
  const char* end = at_ + (*at_ == '-' ? 1 : 0);
  const auto skip_digits = [&end] {
    while (is_digit(*end)) ++end;
  };
  if (!is_digit(*end)) fail_expected("a number");
  if (end[0] == '0' && end[1] == 'x' && is_hex_digit(end[2])) {
    for (end += 2; is_hex_digit(*end);) ++end;
    return take(end);
  }
  skip_digits();
  if (*end != '.') return take(end);
  ++end;
  skip_digits();
  const int sign = end[1] == '-' || end[1] == '+' ? 1 : 0;
  if ((*end | 0x20) == 'e' && is_digit(end[1 + sign])) {
    end += 1 + sign;
    skip_digits();
  }
  return take(end);
}

const char* Cursor::string_end(const char* quote) const {
  for (const char* c = quote + 1; c < end_ && *c != '\n'; ++c) {
    if (*c == '"') return c + 1;
    if (*c == '\\') ++c;
  }
  fail({static_cast<uint32_t>(quote - begin_)}, "this string has no closing quote");
}

std::string_view Cursor::string(Arena& arena) {
  if (*at_ != '"') fail_expected("a string");
  const Location start = location();
  std::string_view text = take(string_end(at_));
  text = text.substr(1, text.size() - 2);
  if (text.find('\\') == std::string_view::npos) return text;

  char* const bytes = arena.allocate<char>(text.size()).data();
  char* out = bytes;
  for (const char* c = text.begin(); c != text.end(); ++c) {
    if (*c != '\\') {
      *out++ = *c;
    } else if (++c; is_hex_digit(c[0]) && is_hex_digit(c[1])) {
      *out++ = static_cast<char>(hex_digit(c[0]) * 16 + hex_digit(c[1]));
      ++c;
    } else if (const size_t at = std::string_view("nt\"\\").find(*c); at != std::string::npos) {
      *out++ = "\n\t\"\\"[at];
    } else {
      fail(start, "this string has an unknown escape; write two hexadecimal digits after '\\'");
    }
  }
  return {bytes, out};
}

void Cursor::skip_brackets() {
  size_t depth = 0;
  for (const char* c = at_; c < end_; ++c) {
    if (*c == '"') {
      c = string_end(c) - 1;
    } else if (*c == '<' || *c == '(' || *c == '[' || *c == '{') {
      ++depth;
    } else if ((*c == '>' && c[-1] != '-') || *c == ')' || *c == ']' || *c == '}') {
      if (--depth != 0) continue;
      take(c + 1);
      return;
    }
  }
  fail(location(), "this bracket is never closed");
}

// What is missing at the end of a line is reported there, not on the next one.
void Cursor::fail_expected(std::string_view what) const {
  const bool ends_line = at_end() || std::find(token_end_, at_, '\n') != at_;
  const char* where = ends_line && token_end_ > begin_ + kByteOrderMark.size() ? token_end_ : at_;
  fail({static_cast<uint32_t>(where - begin_)}, "expected {}", what);
}

void Cursor::fail_without(std::string_view token) const {
  fail_expected(fmt::format("'{}'", token));
}

}  // namespace wk::mlir
