#include "mlir/format.h"

#include <algorithm>
#include <utility>

namespace wk::mlir {

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(text.size(), word.size() + 1));
  return word;
}

Arity take_arity(std::string_view& word) {
  const char last = word.back();
  if (last != '?' && last != '*') return Arity::one;
  word.remove_suffix(1);
  return last == '?' ? Arity::optional : Arity::list;
}

Element Formats::classify(std::string_view word) const {
  using enum Element::Kind;
  constexpr std::pair<std::string_view, Element::Kind> kWords[] = {
      {"(?", optional},
      {"operand-types", operand_types},
      {"result-types", result_types},
      {"signature", signature},
      {"function", function},
      {"attr-dict", dictionary},
      {"attributes", keyword_dictionary},
      {"region", region},
      {"successor", successor},
  };
  constexpr std::pair<std::string_view, Element::Kind> kMarks[] = {
      {"@", symbol},  {"!", type},    {"#", attribute}, {"=", integer},
      {"\"", string}, {"~", keyword}, {"?", unit},      {"<>", flags},
  };
  for (const auto& [spelling, kind] : kWords) {
    if (word == spelling) return {kind};
  }
  const auto group = static_cast<uint16_t>(word.back() - '0');
  if (word.starts_with('$')) return {operands, group};
  if (word.starts_with("type$")) return {group_types, group};
  if (word.starts_with('&')) {
    const std::span<const Directive> all = dialect_.directives();
    const auto found = std::ranges::find(all, word.substr(1), &Directive::name);
    if (found == all.end()) bug("there is no directive '{}'", word);
    return {directive, static_cast<uint16_t>(found - all.begin())};
  }
  for (const auto& [mark, kind] : kMarks) {
    const size_t at = word.find(mark);
    if (at == std::string_view::npos || word.ends_with(mark)) continue;
    return {kind, 0, word.substr(0, at), word.substr(at + mark.size())};
  }
  return {literal, 0, word};
}

Format Formats::compile(const OpSyntax& op) const {
  Format format;
  for (std::string_view rest = op.operands; !rest.empty();) {
    std::string_view word = take_word(rest);
    format.groups.push_back(take_arity(word));
  }
  std::vector<size_t> open;
  uint16_t regions = 0;
  for (std::string_view rest = op.syntax; !rest.empty();) {
    const std::string_view word = take_word(rest);
    if (word == ")?") {
      format.elements[open.back()].index = format.elements.size() - open.back() - 1;
      open.pop_back();
      continue;
    }
    Element element = classify(word);
    if (element.kind == Element::Kind::optional) open.push_back(format.elements.size());
    if (element.kind == Element::Kind::region) element.index = regions++;
    format.elements.push_back(element);
  }
  return format;
}

}  // namespace wk::mlir
