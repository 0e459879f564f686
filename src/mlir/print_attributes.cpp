// Writes types and attributes.
#include <algorithm>

#include "mlir/builtin_types.h"
#include "mlir/cursor.h"
#include "mlir/printer.h"

namespace wk::mlir {

Printer& Printer::operator<<(Type type) {
  if (!type_aliases_[type].empty()) return *this << "!" << type_aliases_[type];
  spell(type);
  return *this;
}

// A single result needs no parentheses, unless it is a function.
template <class TypeAt>
void Printer::arrow(size_t count, TypeAt type_at) {
  const bool is_bare = count == 1 && module[type_at(0)].kind != kind::function;
  *this << (is_bare ? ") -> " : ") -> (");
  list(count, [&](size_t i) { *this << type_at(i); });
  *this << (is_bare ? "" : ")");
}

void Printer::signature(const OpInfo& op) {
  *this << "(";
  types_of(op.operands);
  arrow(op.results.size(), [&](size_t i) { return module.type_of(op.results[i]); });
}

void Printer::spell(Type type) {
  const TypeInfo& info = module[type];
  if (info.kind >= kind::first_of_dialect) {
    dialect_.print_type(*this, type);
  } else if (info.kind == kind::opaque) {
    *this << "!" << info.name;
  } else if (info.kind == kind::integer) {
    *this << kIntegerPrefixes[info.numbers[1]] << info.numbers[0];
  } else if (info.kind == kind::function) {
    *this << "(" << info.inputs();
    arrow(info.results().size(), [&](size_t i) { return info.results()[i]; });
  } else if (info.kind <= kind::none) {
    *this << kTypeWords[info.kind];
  } else {
    *this << kTypeWords[info.kind] << "<";
    shape(info.numbers);
    *this << info.members << ">";
  }
}

void Printer::shape(std::span<const int64_t> extents) {
  for (const int64_t extent : extents) (extent == kDynamic ? *this << "?" : *this << extent) << "x";
}

void Printer::string(std::string_view bytes) {
  text += '"';
  for (const unsigned char c : bytes) {
    if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
      text += static_cast<char>(c);
    } else {
      text += fmt::format("\\{:02X}", c);
    }
  }
  text += '"';
}

void Printer::name(std::string_view bytes) {
  if (!bytes.empty() && starts_word(bytes[0]) && std::ranges::all_of(bytes, is_word_character)) {
    text += bytes;
  } else {
    string(bytes);
  }
}

Printer& Printer::operator<<(Attribute attribute) {
  if (attribute_aliases_[attribute].empty()) return *this << module[attribute];
  return *this << "#" << attribute_aliases_[attribute];
}

Printer& Printer::operator<<(const NamedAttribute& item) {
  name(item.name);
  return module[item.value].kind == AttributeKind::unit ? *this : *this << " = " << item.value;
}

Printer& Printer::operator<<(const AttributeInfo& attribute) {
  const std::span<const NamedAttribute> members = attribute.members;
  const auto values = [&](std::string_view open, std::string_view close) -> Printer& {
    *this << open;
    list(members.size(), [&](size_t i) { *this << members[i].value; });
    return *this << close;
  };
  switch (attribute.kind) {
    case AttributeKind::unit: return *this << "unit";
    case AttributeKind::type: return *this << attribute.type;
    case AttributeKind::array: return values("[", "]");
    case AttributeKind::pair: return values("(", ")");
    case AttributeKind::dictionary: return *this << "{" << members << "}";
    case AttributeKind::dense_array:
      *this << "array<" << attribute.type;
      return values(members.empty() ? "" : ": ", ">");
    case AttributeKind::dialect:
      *this << "#" << attribute.text;
      return attribute.type ? *this << "<" << attribute.type << ">" : *this;
    case AttributeKind::symbol:
      *this << "@";
      name(attribute.text);
      for (const NamedAttribute& nested : members) *this << "::" << nested.value;
      return *this;
    case AttributeKind::dense: values("dense<", ">"); break;
    case AttributeKind::string: string(attribute.text); break;
    default: *this << attribute.text;
  }
  return attribute.type ? *this << " : " << attribute.type : *this;
}

void Printer::entries(const OpInfo& op, Place place, std::string_view open,
                      std::string_view close) {
  bool is_first = true;
  for (const NamedAttribute& item : op.attributes) {
    if (item.place == place) *this << (std::exchange(is_first, false) ? open : ", ") << item;
  }
  if (!is_first) *this << close;
}

void Printer::dictionary(const OpInfo& op, std::string_view before) {
  entries(op, Place::dictionary, std::string(before) + "{", "}");
}

}  // namespace wk::mlir
