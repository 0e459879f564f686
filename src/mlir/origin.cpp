#include "mlir/origin.h"

#include <algorithm>

#include "mlir/cursor.h"

namespace wk::mlir {
namespace {

// The first `"file":line:column` in a location, which may be behind aliases. Only the first alias
// that is a location is followed.
std::string first_position(const Module& module, std::string_view text) {
  for (unsigned hops = 0; hops < kMaxNesting; ++hops) {
    const size_t quote = text.find("\":");
    if (quote != std::string_view::npos && quote > 0) {
      const size_t start = text.rfind('"', quote - 1) + 1;
      const size_t end = text.find_first_not_of("0123456789:", quote + 1);
      return fmt::format("{}{}", text.substr(start, quote - start),
                         text.substr(quote + 1, end - quote - 1));
    }
    // A fused location's metadata comes before its list.
    const size_t list = text.find(">[");
    const size_t sigil = text.find('#', list == std::string_view::npos ? 0 : list);
    if (sigil == std::string_view::npos) break;
    text.remove_prefix(sigil + 1);
    const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_word_character));
    const auto alias = std::ranges::find_if(module.aliases, [name](const Alias& candidate) {
      return candidate.attribute && candidate.name == name;
    });
    if (alias == module.aliases.end()) break;
    text = module[alias->attribute].text;
  }
  return "";
}

}  // namespace

void note_origin(const Module& module, Error& error) {
  const auto op = std::ranges::find(module.ops, error.location.offset,
                                    [](const OpInfo& info) { return info.location.offset; });
  if (op == module.ops.end() || !op->origin) return;
  const std::string position = first_position(module, module[op->origin].text);
  if (!position.empty()) error.notes.push_back({{}, "this comes from " + position});
}

}  // namespace wk::mlir
