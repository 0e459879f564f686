#include "amdgpu/isa/statement.h"

#include <algorithm>
#include <charconv>

namespace wk::isa {
namespace {

// The colon of v[0:1] makes no option.
bool is_option(std::string_view word) { return word.find(':') < word.find_first_of("[("); }

}  // namespace

// Commas and spaces end a word, but not within brackets or after a colon.
Statement::Statement(std::string_view text, Location location)
    : text_(trimmed(text)), location_(location), words_(1) {
  int depth = 0;
  for (const char c : text_) {
    depth += c == '[' || c == '(' ? 1 : c == ']' || c == ')' ? -1 : 0;
    const bool is_space = kBlanks.find(c) != std::string_view::npos;
    if (!is_space && (c != ',' || depth > 0)) {
      words_.back() += c;
    } else if (depth <= 0 && !words_.back().empty() && !words_.back().ends_with(':')) {
      words_.emplace_back();
    }
  }
  if (words_.back().empty()) words_.pop_back();
}

std::string_view Statement::next_operand() const {
  const auto word = std::ranges::find_if_not(words_, is_option);
  return word == words_.end() ? std::string_view() : *word;
}

std::optional<std::string> Statement::take_operand() {
  const std::string word(next_operand());
  return take_flag(word) ? std::optional(word) : std::nullopt;
}

std::optional<std::string> Statement::take_option(std::string_view name) {
  const std::string prefix = std::string(name) + ':';
  const auto word = std::ranges::find_if(
      words_, [&](const std::string& each) { return each.starts_with(prefix); });
  if (word == words_.end()) return std::nullopt;
  std::string value = word->substr(prefix.size());
  words_.erase(word);
  return value;
}

bool Statement::take_flag(std::string_view name) {
  const auto word = std::ranges::find(words_, name);
  if (word == words_.end()) return false;
  words_.erase(word);
  return true;
}

std::string Statement::take_rest() {
  std::string rest;
  for (const std::string& word : words_) rest += word;
  words_.clear();
  return rest;
}

void Statement::expect_end() const {
  if (!words_.empty()) fail("'{}' is not expected here", words_[0]);
}

int64_t Statement::integer(std::string_view word) const {
  std::string_view digits = word;
  const bool is_negative = unwrap(digits, "-");
  const int base = unwrap(digits, "0x")                       ? 16
                   : unwrap(digits, "0b")                     ? 2
                   : digits.size() > 1 && unwrap(digits, "0") ? 8
                                                              : 10;
  uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), magnitude, base);
  if (error != std::errc() || end != digits.end()) fail("'{}' is not an integer", word);
  return static_cast<int64_t>(is_negative ? 0 - magnitude : magnitude);
}

}  // namespace wk::isa
