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
      const size_t start = text.rfind('"', quote - 1);
      if (start == std::string_view::npos) break;
      const Source name("", std::string(text.substr(start, quote + 1 - start)));
      Arena arena;
      const size_t end = text.find_first_not_of("0123456789:", quote + 1);
      return fmt::format("{}{}", Cursor(name).string(arena),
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

std::string origin_in_text(std::string_view text, Location place) {
  size_t use = text.find("loc(", place.offset);
  for (unsigned hops = 0; use != std::string_view::npos && hops < kMaxNesting; ++hops) {
    const std::string_view line = text.substr(use, text.find('\n', use) - use);
    const size_t sigil = line.find('#');
    if (sigil == std::string_view::npos) return first_position(Module(), line);
    const std::string_view name(
        &line[sigil], std::ranges::find_if_not(line.substr(sigil + 1), is_word_character));
    use = text.find(fmt::format("\n{} = ", name));
    use = text.find("loc(", use);
  }
  return "";
}

std::string origin_of(const Module& module, Location operation) {
  const auto op = std::ranges::lower_bound(module.ops, operation.offset, {},
                                           [](const OpInfo& info) { return info.location.offset; });
  if (op == module.ops.end() || op->location.offset != operation.offset || !op->origin) return "";
  return first_position(module, module[op->origin].text);
}

void note_origin(const Module& module, Error& error) {
  const std::string position = origin_of(module, error.location);
  if (!position.empty()) error.notes.push_back({{}, "this comes from " + position});
}

}  // namespace wk::mlir
