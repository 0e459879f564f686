// What can be told of inline assembly without an assembler.
#pragma once

#include <string_view>

namespace wk::ir {

bool holds_no_instruction(std::string_view assembly);

}  // namespace wk::ir
