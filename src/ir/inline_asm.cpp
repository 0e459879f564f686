#include "ir/inline_asm.h"

#include <algorithm>

namespace wk::ir {

bool holds_no_instruction(std::string_view assembly) {
  bool is_comment = false;
  for (const char c : assembly) {
    is_comment = c == ';' || (is_comment && c != '\n');
    if (!is_comment && c > ' ') return false;
  }
  return true;
}

}  // namespace wk::ir
