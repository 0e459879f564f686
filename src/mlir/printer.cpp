// Writes operations, regions and blocks.
#include "mlir/printer.h"

#include <algorithm>

namespace wk::mlir {

std::string print(const Module& module, Dialect& dialect, bool marks_type_aliases) {
  Printer printer(module, dialect);
  printer.file(marks_type_aliases);
  return std::move(printer.text);
}

Printer::Printer(const Module& module, Dialect& dialect)
    : module(module),
      dialect_(dialect),
      formats_(dialect),
      type_aliases_(module.types.size()),
      attribute_aliases_(module.attributes.size()) {}

void Printer::file(bool marks_type_aliases) {
  for (const Alias& alias : module.aliases) {
    if (alias.type) {
      *this << "!" << alias.name << (marks_type_aliases ? " = type " : " = ") << alias.type << "\n";
      type_aliases_[alias.type] = alias.name;
    } else {
      *this << "#" << alias.name << " = " << alias.attribute << "\n";
      attribute_aliases_[alias.attribute] = alias.name;
    }
  }
  for (Op op = module[module.top].first; op; op = module[op].next) {
    operation(module[op]);
    *this << "\n";
  }
}

Printer& Printer::operator<<(Value value) {
  const ValueInfo& info = module[value];
  *this << "%" << info.name;
  return info.number == ValueInfo::kAlone ? *this : *this << "#" << info.number;
}

Printer& Printer::operator<<(const Successor& successor) {
  *this << "^" << module[successor.block].name;
  if (successor.arguments.empty()) return *this;
  *this << "(" << successor.arguments << " : ";
  types_of(successor.arguments);
  return *this << ")";
}

void Printer::origin(Attribute origin) {
  if (origin) *this << " " << origin;
}

void Printer::new_line() {
  text += '\n';
  text.append(size_t{2} * indent_, ' ');
}

void Printer::space() {
  if (!text.ends_with('(') && !text.ends_with('[')) text += ' ';
}

void Printer::label(const BlockInfo& block) {
  new_line();
  *this << "^" << block.name << (block.arguments.size() != 0 ? "(" : "");
  list(block.arguments.size(), [&](size_t i) {
    const Value argument = block.arguments[i];
    *this << argument << ": " << module.type_of(argument);
    origin(module[argument].origin);
  });
  *this << (block.arguments.size() != 0 ? "):" : ":");
}

void Printer::region(Region region) {
  space();
  *this << "{";
  for (const Block block : module.blocks_of(region)) {
    if (!module[block].name.empty()) label(module[block]);
    ++indent_;
    for (Op op = module[block].first; op; op = module[op].next) {
      new_line();
      operation(module[op]);
    }
    --indent_;
  }
  new_line();
  *this << "}";
}

void Printer::result_names(const OpInfo& op) {
  if (op.results.size() == 0 || module[op.result()].name.empty()) return;
  for (uint32_t i = 0, count = 0; i < op.results.size(); i += count) {
    const std::string_view name = module[op.results[i]].name;
    for (count = 1; i + count < op.results.size() && module[op.results[i + count]].name == name;) {
      ++count;
    }
    *this << (i == 0 ? "%" : ", %") << name;
    if (count > 1) *this << ":" << count;
  }
  *this << " = ";
}

void Printer::operation(const OpInfo& op) {
  result_names(op);
  const std::string_view name = dialect_.operations()[op.kind].name;
  if (op.is_generic) {
    string(name);
    generic_form(op);
  } else {
    *this << name;
    custom_form(op);
  }
  origin(op.origin);
}

void Printer::generic_form(const OpInfo& op) {
  *this << "(" << op.operands << (op.successors.empty() ? ")" : ")[");
  list(op.successors.size(), [&](size_t i) { *this << Successor{op.successors[i].block}; });
  *this << (op.successors.empty() ? "" : "]");
  entries(op, Place::properties, " <{", "}>");
  *this << (op.regions.empty() ? "" : " (");
  list(op.regions.size(), [&](size_t i) { region(op.regions[i]); });
  *this << (op.regions.empty() ? "" : ")");
  dictionary(op);
  *this << " : ";
  signature(op);
}

const AttributeInfo* Printer::attribute_of(const OpInfo& op, const Element& element) const {
  for (const NamedAttribute& item : op.attributes) {
    if (item.place == Place::syntax && item.name == element.name) return &module[item.value];
  }
  return nullptr;
}

bool Printer::is_present(const OpInfo& op, const Element& element) const {
  switch (element.kind) {
    case Element::Kind::operands:
    case Element::Kind::group_types: return !op.group(element.index).empty();
    case Element::Kind::result_types: return op.results.size() != 0;
    case Element::Kind::region: return static_cast<bool>(op.region(element.index));
    default: return attribute_of(op, element) != nullptr;
  }
}

void Printer::custom_form(const OpInfo& op) {
  const std::span<const Element> elements = formats_[op.kind].elements;
  size_t successors = 0;
  for (size_t i = 0; i < elements.size(); ++i) {
    const Element& element = elements[i];
    if (element.kind == Element::Kind::successor) {
      *this << " " << op.successors[successors++];
    } else if (element.kind != Element::Kind::optional) {
      write(op, element);
    } else if (std::ranges::none_of(elements.subspan(i + 1, element.index),
                                    [&](const Element& inner) { return is_present(op, inner); })) {
      i += element.index;
    }
  }
}

void Printer::write(const OpInfo& op, const Element& element) {
  using Kind = Element::Kind;
  switch (element.kind) {
    case Kind::literal:
      if (element.word.find_first_of(",()]") != 0) space();
      *this << element.word;
      return;
    case Kind::dictionary: return dictionary(op);
    case Kind::keyword_dictionary: return dictionary(op, " attributes ");
    case Kind::region: return region(op.region(element.index));
    case Kind::function: return function(op);
    case Kind::directive: return dialect_.directives()[element.index].print(*this, op);
    default: break;
  }
  const size_t start = text.size();
  space();
  switch (element.kind) {
    case Kind::operands: *this << op.group(element.index); break;
    case Kind::group_types: types_of(op.group(element.index)); break;
    case Kind::operand_types: types_of(op.operands); break;
    case Kind::result_types: types_of(op.results); break;
    case Kind::signature: signature(op); break;
    default:
      if (const AttributeInfo* value = attribute_of(op, element)) write_attribute(*value, element);
  }
  if (text.ends_with(' ')) text.resize(start);
}

void Printer::write_attribute(const AttributeInfo& attribute, const Element& element) {
  if (element.kind == Element::Kind::unit) {
    *this << element.word;
  } else if (element.kind == Element::Kind::keyword) {
    name(attribute.text);
  } else {
    *this << attribute;
  }
}

void Printer::function(const OpInfo& op) {
  const TypeInfo& type = module[module.find(op, "function_type")->type];
  const std::span<const Block> blocks = module.blocks_of(op.region(0));
  const auto parameters = [&](std::span<const Type> types, std::string_view marks_name) {
    const std::span<const NamedAttribute> marks = module.find(op, marks_name)->members;
    *this << "(";
    list(types.size(), [&](size_t i) {
      if (!marks[i].name.empty()) *this << "%" << marks[i].name << ": ";
      *this << types[i];
      if (!module[marks[i].value].members.empty()) *this << " " << marks[i].value;
      if (marks[i].name.empty() || blocks.empty()) return;
      const Values arguments = module[blocks[0]].arguments;
      if (i < arguments.size()) origin(module[arguments[i]].origin);
    });
    *this << ")";
  };
  parameters(type.inputs(), "arg_attrs");
  if (type.results().empty()) return;
  *this << " -> ";
  const bool is_listed = !module.find(op, "res_attrs")->members.empty();
  if (is_listed) {
    parameters(type.results(), "res_attrs");
  } else {
    *this << type.results();
  }
}

}  // namespace wk::mlir
