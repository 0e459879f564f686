#include "support/diagnostic.h"

#include <algorithm>
#include <new>

namespace wk {
namespace {

bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

// Input may hold anything, and a terminal would act on control characters.
std::string printable(std::string_view text) {
  std::string result(text);
  const auto is_control = [](unsigned char c) {
    return (c < ' ' && c != '\t' && c != '\n') || c == 0x7f;
  };
  std::ranges::replace_if(result, is_control, '?');
  return result;
}

// The line with a caret below it. Of a long line, only the part around the caret.
std::string excerpt(const Position& position) {
  constexpr size_t kContext = 120;
  const std::string_view line = position.line_text;
  const size_t caret = std::min<size_t>(position.column - 1, line.size());
  size_t start = caret - std::min(caret, kContext);
  size_t end = std::min(line.size(), caret + kContext);
  while (start < caret && continues_character(line[start])) ++start;
  while (end > caret && end < line.size() && continues_character(line[end])) --end;

  const std::string before =
      (start > 0 ? "..." : "") + printable(line.substr(start, caret - start));
  std::string indent;
  for (const char c : before) {
    if (!continues_character(c)) indent += c == '\t' ? '\t' : ' ';
  }
  return fmt::format("{}{}{}\n{}^\n", before, printable(line.substr(caret, end - caret)),
                     end < line.size() ? "..." : "", indent);
}

std::string render_one(std::string_view label, Location location, std::string_view text,
                       const Source* source) {
  if (source == nullptr || !location.known()) {
    return fmt::format("wavekiln: {}: {}\n", label, printable(text));
  }
  return fmt::format(
      "{}: {}: {}\n{}", printable(place_of(location, *source)), label, printable(text),
      has_lines(source->text()) ? excerpt(position_of(location, source->text())) : "");
}

}  // namespace

Position position_of(Location location, std::string_view text) {
  size_t offset = std::min<size_t>(location.offset, text.size());
  if (text.starts_with(kByteOrderMark)) {
    text.remove_prefix(kByteOrderMark.size());
    offset -= std::min(offset, kByteOrderMark.size());
  }
  const std::string_view before = text.substr(0, offset);
  const size_t start = before.rfind('\n') + 1;
  std::string_view line = text.substr(start, text.find('\n', offset) - start);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return {static_cast<unsigned>(1 + std::ranges::count(before, '\n')),
          static_cast<unsigned>(1 + offset - start), line};
}

std::string place_of(Location location, const Source& source) {
  if (is_spirv_binary(source.text()))
    return fmt::format("{}: word {}", source.name(), location.offset / 4);
  if (is_llvm_bitcode(source.text()))
    return fmt::format("{}: byte {}", source.name(), location.offset);
  const Position position = position_of(location, source.text());
  return fmt::format("{}:{}:{}", source.name(), position.line, position.column);
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Error::Kind::input, {}, "out of memory"};
  } catch (const std::exception& other) {
    return {Error::Kind::internal, {}, other.what()};
  }
}

std::string render(const Error& error, const Source* source) {
  const std::string_view label = error.kind == Error::Kind::internal ? "internal error" : "error";
  std::string result = render_one(label, error.location, error.text, source);
  for (const Error::Note& note : error.notes) {
    result += render_one("note", note.location, note.text, source);
  }
  return result;
}

}  // namespace wk
