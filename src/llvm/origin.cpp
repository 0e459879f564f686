#include "llvm/origin.h"

#include <charconv>

#include "llvm/bitcode/reader.h"
#include "llvm/cursor.h"
#include "support/diagnostic.h"

namespace wk::llvm {
namespace {

// What follows `key`. Nothing if it is absent.
std::string_view after(std::string_view text, std::string_view key) {
  const size_t start = text.find(key);
  return start == std::string_view::npos ? std::string_view() : text.substr(start + key.size());
}

unsigned number_after(std::string_view text, std::string_view key) {
  const std::string_view digits = after(text, key);
  unsigned number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

// LLVM writes each instruction and each node on a line of its own.
Origin text_origin(const Source& source, Location location) {
  const auto node_after = [&source](std::string_view line, std::string_view key) {
    if (after(line, key).empty()) return std::string_view();
    const std::string_view node =
        after(source.text(), fmt::format("\n!{} = ", number_after(line, key)));
    return node.substr(0, node.find('\n'));
  };
  const std::string_view place =
      node_after(position_of(location, source.text()).line_text, "!dbg !");
  const std::string_view scope =
      place.find("!DILocation(") != std::string_view::npos ? node_after(place, "scope: !") : place;
  const std::string_view name = after(node_after(scope, "file: !"), "filename: ");
  if (name.empty()) return {};
  Cursor in(source);
  in.seek({static_cast<uint32_t>(name.data() - source.text().data())});
  return {.file = std::string(in.string()),
          .line = number_after(place, "line: "),
          .column = number_after(place, "column: ")};
}

}  // namespace

Origin origin_of(const Source& source, Location location) {
  try {
    return is_llvm_bitcode(source.text()) ? bitcode::origin_of(source, location)
                                          : text_origin(source, location);
  } catch (const Error&) {
    return {};  // The failure that is being explained may be this one.
  }
}

}  // namespace wk::llvm
