#include <algorithm>

#include "mlir/names.h"
#include "mlir/parser.h"

namespace wk::mlir {
namespace {

// The low 64 bits of an integer literal.
int64_t wrapped_value(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const bool is_hex = text.starts_with("0x");
  uint64_t value = 0;
  for (const char c : text.substr(is_hex ? 2 : 0))
    value = value * (is_hex ? 16 : 10) + hex_digit(c);
  return static_cast<int64_t>(is_negative ? -value : value);
}

}  // namespace

Attribute Parser::add_list(AttributeKind kind, std::span<const NamedAttribute> members, Type type) {
  return add({.kind = kind, .type = type, .members = module.arena.copy(members)});
}

Attribute Parser::finish_list(AttributeKind kind, size_t first_item, Type type) {
  const Attribute list = add_list(kind, std::span(items_).subspan(first_item), type);
  items_.resize(first_item);
  return list;
}

Attribute Parser::attribute() {
  const Nested level(*this);
  const char c = in.peek();
  if (c == '@') return symbol();
  if (c == '{') return dictionary();
  if (c == '#') return dialect_attribute();
  if (in.accept('[')) {
    const size_t first = items_.size();
    list_until(']', [this] { items_.push_back({.value = attribute()}); });
    return finish_list(AttributeKind::array, first);
  }
  if (c == '"' || c == '-' || is_digit(c)) {
    const Attribute literal = dense_literal();
    if (in.accept(':')) {
      const Type given = type();
      module.attributes[literal].type = given;
    }
    return literal;
  }
  if (c != '!' && c != '(' && !starts_word(c)) in.fail_expected("an attribute");
  return keyword_attribute();
}

Attribute Parser::keyword_attribute() {
  const std::string_view word = in.peek_word();
  const size_t first = items_.size();
  if (word == "true" || word == "false") return untyped_number();
  if (word == "loc" || word == "affine_map" || word == "dense_resource") return verbatim();
  if (in.accept("unit")) return add({});
  if (in.accept("dense")) {
    in.expect('<');
    if (in.peek() != '>') items_.push_back({.value = dense_literal()});
    in.expect('>');
    in.expect(':');
    return finish_list(AttributeKind::dense, first, type());
  }
  if (in.accept("array")) {
    in.expect('<');
    const Type element = type();
    if (in.peek() != '>') in.expect(':');
    list_until('>', [this] { items_.push_back({.value = untyped_number()}); });
    return finish_list(AttributeKind::dense_array, first, element);
  }
  return add({.kind = AttributeKind::type, .type = type()});
}

Attribute Parser::untyped_number() {
  const Location start = in.location();
  if (const bool is_true = in.accept("true"); is_true || in.accept("false")) {
    return add({AttributeKind::integer, {}, is_true ? 1 : 0, in.since(start)});
  }
  const std::string_view text = in.number();
  if (text.find('.') != std::string_view::npos) return add({AttributeKind::real, {}, 0, text});
  return add({AttributeKind::integer, {}, wrapped_value(text), text});
}

Attribute Parser::dense_literal() {
  const Nested level(*this);
  if (in.peek() == '"')
    return add({.kind = AttributeKind::string, .text = in.string(module.arena)});
  const bool is_pair = in.accept('(');
  if (!is_pair && !in.accept('[')) return untyped_number();
  const size_t first = items_.size();
  list_until(is_pair ? ')' : ']', [this] { items_.push_back({.value = dense_literal()}); });
  return finish_list(is_pair ? AttributeKind::pair : AttributeKind::array, first);
}

Attribute Parser::symbol() {
  const auto one = [this] {
    if (in.peek() != '@') in.fail_expected("a symbol such as '@name'");
    if (in.peek(1) == '"') in.advance(1);
    const std::string_view name = in.peek() == '"' ? in.string(module.arena) : in.name_after('@');
    return add({.kind = AttributeKind::symbol, .text = name});
  };
  const Attribute root = one();
  std::vector<NamedAttribute> nested;
  while (in.accept("::")) nested.push_back({.value = one()});
  module.attributes[root].members = module.arena.copy<NamedAttribute>(nested);
  return root;
}

NamedAttribute Parser::entry() {
  const std::string_view name =
      in.peek() == '"' ? in.string(module.arena) : in.word("an attribute's name");
  return {name, in.accept('=') ? attribute() : add({})};
}

Attribute Parser::dictionary() {
  const size_t first = items_.size();
  in.expect('{');
  list_until('}', [this] { items_.push_back(entry()); });
  return finish_list(AttributeKind::dictionary, first);
}

void Parser::optional_dictionary(Place place) {
  if (!in.accept('{')) return;
  list_until('}', [&] {
    NamedAttribute item = entry();
    item.place = place;
    draft_->attributes.push_back(item);
  });
}

void Parser::set(std::string_view name, Attribute value) {
  draft_->attributes.push_back({name, value, Place::syntax});
}

Attribute Parser::dialect_attribute() {
  const Location start = in.location();
  const std::string_view name = in.name_after('#');
  if (name.find('.') == std::string_view::npos && in.peek() != '<') {
    const auto alias = names_->attribute_aliases.find(name);
    if (alias == names_->attribute_aliases.end()) fail(start, "'#{}' is not defined", name);
    return alias->second;
  }
  if (const Attribute known = dialect_.parse_attribute(*this, name)) return known;
  if (in.peek() == '<') in.skip_brackets();
  return add({.kind = AttributeKind::dialect, .text = in.since(start).substr(1)});
}

// A word and the brackets after it.
Attribute Parser::verbatim() {
  const Location start = in.location();
  in.advance(in.peek_word().size());
  if (in.peek() != '<' && in.peek() != '(') in.fail_expected("an opening bracket");
  in.skip_brackets();
  return add({.kind = AttributeKind::verbatim, .text = in.since(start)});
}

// Locations are only ever shown, so they are not taken apart.
Attribute Parser::origin() { return in.peek() == 'l' && in.at("loc") ? verbatim() : Attribute{}; }

}  // namespace wk::mlir
