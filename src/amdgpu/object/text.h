// Symbols' names in assembly text.
#pragma once

#include <string>
#include <string_view>

#include "support/strings.h"

namespace wk::amdgpu {

// A symbol's name in quotes. An operand needs them, or a symbol called v0 would be a register.
std::string quoted(std::string_view name);
// A symbol's name for a label or a directive: in quotes unless it is an ordinary identifier.
std::string quoted_if_needed(std::string_view name);

}  // namespace wk::amdgpu
