// Building text, and taking it apart without copying.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

namespace wk {

template <class... Args>
void append(std::string& text, fmt::format_string<Args...> format, Args&&... arguments) {
  fmt::format_to(std::back_inserter(text), format, std::forward<Args>(arguments)...);
}

// Removes the prefix and the suffix if the text has both.
constexpr bool unwrap(std::string_view& text, std::string_view prefix,
                      std::string_view suffix = {}) {
  const size_t wrapping = prefix.size() + suffix.size();
  if (text.size() < wrapping || !text.starts_with(prefix) || !text.ends_with(suffix)) return false;
  text = text.substr(prefix.size(), text.size() - wrapping);
  return true;
}

// Returns the text up to the first separator, and leaves what follows it.
constexpr std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + separator.size()));
  return taken;
}

inline constexpr std::string_view kBlanks = " \t\r";

constexpr std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kBlanks)));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

}  // namespace wk
