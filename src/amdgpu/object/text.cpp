#include "amdgpu/object/text.h"

#include <algorithm>

namespace wk::amdgpu {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool continues_identifier(char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '.'; }

}  // namespace

std::string quoted(std::string_view name) {
  std::string text = "\"";
  for (const char c : name) {
    if (static_cast<unsigned char>(c) < ' ') {
      append(text, "\\{:03o}", static_cast<unsigned>(c));
      continue;
    }
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + '"';
}

std::string quoted_if_needed(std::string_view name) {
  const bool is_plain =
      !name.empty() && is_letter(name[0]) && std::ranges::all_of(name, continues_identifier);
  return is_plain ? std::string(name) : quoted(name);
}

}  // namespace wk::amdgpu
