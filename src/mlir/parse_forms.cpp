// What follows an operation's name: the generic form, or the custom one that its Format gives.
#include <algorithm>

#include "mlir/names.h"
#include "mlir/parser.h"

namespace wk::mlir {

void Parser::generic_form(const Format& format) {
  Draft& op = *draft_;
  in.expect('(');
  operands(op.edge_arguments);
  in.expect(')');
  if (in.accept('[')) {
    list_until(']', [&] {
      const Location location = in.location();
      op.edges.push_back({names_->block(in.name_after('^'), location), 0});
    });
  }
  if (in.accept('<')) {
    optional_dictionary(Place::properties);
    in.expect('>');
  }
  if (in.accept('(')) {
    list_until(')', [&] {
      op.regions.push_back(module.regions.add({op.op}));
      read_region(op.regions.back(), /*needs_entry=*/false);
    });
  }
  optional_dictionary();
  in.expect(':');
  in.expect('(');
  types_of(op.edge_arguments);
  in.expect(')');
  in.expect("->");
  result_types(op.result_types);
  split_operands(format);
}

// Moves the operands into their groups. What remains is the successors' arguments.
void Parser::split_operands(const Format& format) {
  Draft& op = *draft_;
  std::vector<Value>& all = op.edge_arguments;
  const AttributeInfo* sizes = module.find(op.attributes, "operandSegmentSizes");
  const int64_t fixed = std::ranges::count(format.groups, Arity::one);
  int64_t spare = op.edges.empty() ? std::max<int64_t>(0, std::ssize(all) - fixed) : 0;
  size_t taken = 0;
  bool fits = sizes == nullptr || sizes->members.size() >= format.groups.size();
  for (size_t i = 0; fits && i < format.groups.size(); ++i) {
    const Arity arity = format.groups[i];
    const uint64_t count = sizes != nullptr      ? module[sizes->members[i].value].number
                           : arity == Arity::one ? 1
                                                 : std::exchange(spare, 0);
    fits = count <= all.size() - taken &&
           (arity == Arity::list || count == 1 || (arity == Arity::optional && count == 0));
    if (fits) op.groups[i].assign(all.begin() + taken, all.begin() + taken + count);
    taken += count;
  }
  if (!fits || (taken != all.size() && op.edges.empty())) {
    fail(op.location, "'{}' has the wrong number of operands", dialect_.operations()[op.kind].name);
  }
  all.erase(all.begin(), all.begin() + taken);
}

bool Parser::starts(const Element& element) const {
  using enum Element::Kind;
  switch (element.kind) {
    case operands: return in.peek() == '%';
    case symbol: return in.peek() == '@';
    case region: return in.peek() == '{';
    default: return in.at(element.word);
  }
}

void Parser::custom_form(const Format& format, std::span<const Element> elements) {
  using Kind = Element::Kind;
  Draft& op = *draft_;
  for (size_t i = 0; i < elements.size(); ++i) {
    const Element& element = elements[i];
    switch (element.kind) {
      case Kind::literal: in.expect(element.word); break;
      case Kind::optional:
        if (!starts(elements[i + 1])) i += element.index;
        break;
      case Kind::operands:
        if (format.groups[element.index] == Arity::list) {
          operands(op.groups[element.index]);
        } else if (format.groups[element.index] == Arity::one || in.peek() == '%') {
          op.groups[element.index].push_back(operand());
        }
        break;
      case Kind::group_types: types_of(op.groups[element.index]); break;
      case Kind::operand_types: all_operand_types(); break;
      case Kind::result_types: types(op.result_types); break;
      case Kind::signature: signature(); break;
      case Kind::function: function(); break;
      case Kind::dictionary: optional_dictionary(); break;
      case Kind::keyword_dictionary:
        if (in.accept("attributes")) optional_dictionary();
        break;
      case Kind::region: region(element.index); break;
      case Kind::successor: successor(); break;
      case Kind::directive: dialect_.directives()[element.index].parse(*this); break;
      default:
        if (const Attribute value = attribute_element(element)) set(element.name, value);
    }
  }
}

Attribute Parser::attribute_element(const Element& element) {
  using Kind = Element::Kind;
  switch (element.kind) {
    case Kind::symbol: return symbol();
    case Kind::type: return add({.kind = AttributeKind::type, .type = type()});
    case Kind::integer: return untyped_number();
    case Kind::string:
    case Kind::keyword:
      return add({.kind = AttributeKind::string,
                  .text = in.peek() == '"' ? in.string(module.arena) : in.word("a name")});
    case Kind::unit: return in.accept(element.word) ? add({}) : Attribute{};
    case Kind::flags: return in.at(element.word) ? verbatim() : Attribute{};
    default: return attribute();
  }
}

void Parser::all_operand_types() {
  bool is_first = true;
  for (const std::vector<Value>& group : draft_->groups) {
    if (group.empty()) continue;
    if (!std::exchange(is_first, false) && !in.accept(',')) {
      in.fail_expected("',' and a type for each operand");
    }
    types_of(group);
  }
}

void Parser::signature() {
  in.expect('(');
  all_operand_types();
  in.expect(')');
  in.expect("->");
  result_types(draft_->result_types);
}

// Sets `function_type`, and `arg_attrs` and `res_attrs` with a dictionary for each position.
void Parser::function() {
  const size_t first_member = members_.size();
  const size_t first_item = items_.size();
  const auto parameter = [this] {
    Definition* named = in.peek() == '%' ? &argument() : nullptr;
    if (named != nullptr) in.expect(':');
    members_.push_back(type());
    const Attribute marks = in.peek() == '{' ? dictionary() : add({AttributeKind::dictionary});
    items_.push_back({named != nullptr ? named->name : "", marks});
    const Attribute location = origin();
    if (named == nullptr) return;
    named->type = members_.back();
    named->origin = location;
  };
  in.expect('(');
  list_until(')', parameter);
  const int64_t inputs = members_.size() - first_member;
  set("arg_attrs", finish_list(AttributeKind::array, first_item));
  if (in.accept("->")) {
    if (in.accept('(')) {
      list_until(')', parameter);
    } else {
      members_.push_back(type());
    }
  }
  set("res_attrs", finish_list(AttributeKind::array, first_item));
  set("function_type",
      {AttributeKind::type, finish_type(kind::function, first_member, {&inputs, 1})});
}

}  // namespace wk::mlir
