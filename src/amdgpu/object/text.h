// Pieces of assembly text.
#pragma once

#include <fmt/core.h>

#include <iterator>
#include <string>
#include <string_view>

namespace wk::amdgpu {

template <class... Args>
void append(std::string& text, fmt::format_string<Args...> format, Args&&... arguments) {
  fmt::format_to(std::back_inserter(text), format, std::forward<Args>(arguments)...);
}

// A symbol's name in quotes. An operand needs them, or a symbol called v0 would be a register.
std::string quoted(std::string_view name);
// A symbol's name for a label or a directive: in quotes unless it is an ordinary identifier.
std::string quoted_if_needed(std::string_view name);

}  // namespace wk::amdgpu
