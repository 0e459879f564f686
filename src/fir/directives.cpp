#include "fir/directives.h"

#include <algorithm>

#include "fir/loop_syntax.h"
#include "fir/predicates.h"
#include "fir/view.h"
#include "mlir/parser.h"
#include "mlir/printer.h"

namespace wk::fir {
namespace {

using mlir::Cursor;
using mlir::NamedAttribute;
using mlir::Parser;
using mlir::Printer;

void parse_linkage(Parser& parser) {
  const std::string_view word = parser.in.peek_word();
  if (word.empty()) return;
  parser.set("linkName", {.kind = AttributeKind::string, .text = parser.in.word("a linkage")});
}

void print_linkage(Printer& out, const OpInfo& op) {
  if (const AttributeInfo* linkage = out.module.find(op, "linkName")) out << " " << linkage->text;
}

// `7 : i32`, `true`, or `@function : type`
void parse_literal(Parser& parser) {
  const mlir::Attribute value = parser.attribute();
  parser.set("value", value);
  const AttributeInfo literal = parser.module[value];
  Type type = literal.type;
  if (literal.kind == AttributeKind::symbol) {
    parser.in.expect(':');
    type = parser.type();
  } else if (!type && literal.kind == AttributeKind::real) {
    type = parser.module.type(kind::f64);
  } else if (!type) {
    type = parser.module.integer_type(literal.text == "true" || literal.text == "false" ? 1 : 64);
  }
  parser.draft().result_types.push_back(type);
}

void print_literal(Printer& out, const OpInfo& op) {
  const AttributeInfo& literal = *out.module.find(op, "value");
  out << " " << literal;
  if (literal.kind == AttributeKind::symbol) out << " : " << out.module.type_of(op.result());
}

void parse_predicate(Parser& parser) {
  Cursor& in = parser.in;
  const Location start = in.location();
  const std::string_view word =
      in.peek() == '"' ? in.string(parser.module.arena) : in.word("a predicate");
  const std::span<const NamedPredicate> all = predicates_of(kOps[parser.draft().kind].op);
  const auto found = std::ranges::find(all, word, &NamedPredicate::word);
  if (found == all.end()) fail(start, "this comparison has no predicate '{:.20}'", word);
  parser.set("predicate", {AttributeKind::integer, {}, found - all.begin(), in.since(start)});
}

void print_predicate(Printer& out, const OpInfo& op) {
  out << " " << out.module.find(op, "predicate")->text;
}

// `@function(arguments)`, or `%function(arguments)` with the function as the first operand.
void parse_callee(Parser& parser) {
  std::vector<Value>& operands = parser.draft().groups[0];
  if (parser.in.peek() == '%') {
    operands.push_back(parser.operand());
  } else {
    parser.set("callee", parser.symbol());
  }
  parser.in.expect('(');
  parser.operands(operands);
  parser.in.expect(')');
}

void print_callee(Printer& out, const OpInfo& op) {
  if (const AttributeInfo* callee = out.module.find(op, "callee")) {
    out << " " << *callee << "(" << op.operands << ")";
  } else {
    out << " " << op.operands[0] << "(" << op.operands.subspan(1) << ")";
  }
}

// A signature in which each type may have attributes. Few have, so only those are kept: under
// `name`, each with its position as its number.
template <class ParseType>
void parse_marked_types(Parser& parser, std::string_view name, ParseType parse_type) {
  std::vector<NamedAttribute> marks;
  size_t position = 0;
  parser.list_until(')', [&] {
    parse_type(position);
    if (parser.in.peek() == '{') {
      marks.push_back({.value = parser.dictionary()});
      parser.module.attributes[marks.back().value].number = position;
    }
    ++position;
  });
  if (!marks.empty()) parser.set(name, parser.add_list(AttributeKind::array, marks));
}

void parse_call_types(Parser& parser) {
  Cursor& in = parser.in;
  mlir::Draft& draft = parser.draft();
  std::span<const Value> untyped = draft.groups[0];
  if (parser.module.find(draft.attributes, "callee") == nullptr) untyped = untyped.subspan(1);
  in.expect('(');
  parse_marked_types(parser, "argument marks", [&](size_t) {
    if (untyped.empty()) fail(in.location(), "this call has more types than arguments");
    parser.type_of(untyped[0]);
    untyped = untyped.subspan(1);
  });
  if (!untyped.empty()) fail(draft.location, "this call needs a type for each argument");
  in.expect("->");
  const auto result = [&](size_t) { draft.result_types.push_back(parser.type()); };
  if (in.accept('(')) {
    parse_marked_types(parser, "result marks", result);
  } else {
    result(0);
  }
}

template <class Range>
void print_marked_types(Printer& out, const OpInfo& op, std::string_view name,
                        const Range& values) {
  const AttributeInfo* all = out.module.find(op, name);
  std::span<const NamedAttribute> marks = all != nullptr ? all->members : decltype(marks)();
  out << "(";
  out.list(values.size(), [&](size_t i) {
    out << out.module.type_of(values[i]);
    if (marks.empty() || std::cmp_not_equal(out.module[marks[0].value].number, i)) return;
    out << " " << marks[0].value;
    marks = marks.subspan(1);
  });
  out << ")";
}

void print_call_types(Printer& out, const OpInfo& op) {
  const bool is_direct = out.module.find(op, "callee") != nullptr;
  out << " ";
  print_marked_types(out, op, "argument marks", op.operands.subspan(is_direct ? 0 : 1));
  out << " -> ";
  if (op.results.size() == 1 && out.module.find(op, "result marks") == nullptr &&
      out.module[out.module.type_of(op.result())].kind != kind::function) {
    out.types_of(op.results);
  } else {
    print_marked_types(out, op, "result marks", op.results);
  }
}

// `[tag, values, ^block, ...]`
void parse_cases(Parser& parser) {
  std::vector<NamedAttribute> tags;
  parser.in.expect('[');
  parser.list_until(']', [&] {
    tags.push_back({.value = parser.attribute()});
    parser.in.expect(',');
    for (unsigned i = values_of_case(parser.module[tags.back().value]).value_or(0); i > 0; --i) {
      parser.draft().groups[1].push_back(parser.operand());
      parser.in.expect(',');
    }
    parser.successor();
  });
  parser.set("case_tags", parser.add_list(AttributeKind::array, tags));
}

void print_cases(Printer& out, const OpInfo& op) {
  const std::span<const NamedAttribute> tags = out.module.find(op, "case_tags")->members;
  const Value* compared = op.group(1).data();
  out << " [";
  out.list(tags.size(), [&](size_t i) {
    out << tags[i].value << ", ";
    for (unsigned n = values_of_case(out.module[tags[i].value]).value_or(0); n > 0; --n) {
      out << *compared++ << ", ";
    }
    out << op.successors[i];
  });
  out << "]";
}

// Gives each named field its position, which takes the types along the path.
void resolve_fields(Parser& parser, std::span<const NamedAttribute> coordinates) {
  const mlir::Draft& draft = parser.draft();
  const View view(parser.module, Version::current);
  Type type = view.data_of(view.type_of(draft.groups[0][0]));
  const Value* operand = draft.groups[1].data();
  int64_t subscripts = 0;  // Of the current array, so far.
  for (const NamedAttribute& coordinate : coordinates) {
    std::optional<int64_t> index;
    if (coordinate.name.empty()) {
      index = view.known_index(*operand++);
    } else {
      if (type) index = view.find_field(type, coordinate.name);
      if (!index)
        fail(draft.location, "there is no field '{}' at this point of the path", coordinate.name);
      parser.module.attributes[coordinate.value].number = *index;
    }
    if (!type || ++subscripts < (view.is(type, kind::array) ? view.rank_of(type) : 1)) continue;
    type = view.part_of(type, index);
    subscripts = 0;
  }
}

// `, %i, field attr-dict : signature`
void parse_coordinates(Parser& parser) {
  Cursor& in = parser.in;
  mlir::Draft& draft = parser.draft();
  std::vector<NamedAttribute> coordinates;
  while (in.accept(',')) {
    const bool is_operand = in.peek() == '%';
    if (is_operand) draft.groups[1].push_back(parser.operand());
    coordinates.push_back({is_operand ? "" : in.word("an operand or a field"),
                           parser.add({AttributeKind::integer, {}, kOperandIndex})});
  }
  parser.optional_dictionary();
  in.expect(':');
  parser.signature();
  if (coordinates.size() == draft.groups[1].size()) return;
  resolve_fields(parser, coordinates);
  parser.set("field_indices", parser.add_list(AttributeKind::dense_array, coordinates));
}

void print_coordinates(Printer& out, const OpInfo& op) {
  const AttributeInfo* fields = out.module.find(op, "field_indices");
  const auto coordinates = View(out.module, Version::current).coordinates_of(op);
  for (size_t i = 0; i < coordinates.size(); ++i) {
    const Value operand = coordinates[i].first;
    operand ? out << ", " << operand : out << ", " << fields->members[i].name;
  }
  out.dictionary(op);
  out << " : ";
  out.signature(op);
}

// `from (1, 2) to (3, 4)`, which is kept as 1, 3, 2, 4.
void parse_range(Parser& parser) {
  std::array<std::vector<mlir::Attribute>, 2> ends;
  for (const size_t side : {0, 1}) {
    parser.in.expect(side == 0 ? "from" : "to");
    parser.in.expect('(');
    parser.list_until(')', [&] { ends[side].push_back(parser.untyped_number()); });
  }
  if (ends[0].size() != ends[1].size()) {
    fail(parser.draft().location, "the two ends of this range differ in rank");
  }
  std::vector<NamedAttribute> bounds(2 * ends[0].size());
  for (size_t i = 0; i < bounds.size(); ++i) bounds[i].value = ends[i % 2][i / 2];
  parser.set("coor", parser.add_list(AttributeKind::array, bounds));
}

void print_range(Printer& out, const OpInfo& op) {
  const std::span<const NamedAttribute> bounds = out.module.find(op, "coor")->members;
  for (const size_t side : {0, 1}) {
    out << (side == 0 ? " from (" : " to (");
    out.list(bounds.size() / 2, [&](size_t i) { out << bounds[2 * i + side].value; });
    out << ")";
  }
}

constexpr mlir::Directive kTable[] = {
    {"linkage", parse_linkage, print_linkage},
    {"literal", parse_literal, print_literal},
    {"predicate", parse_predicate, print_predicate},
    {"callee", parse_callee, print_callee},
    {"call-types", parse_call_types, print_call_types},
    {"cases", parse_cases, print_cases},
    {"coordinates", parse_coordinates, print_coordinates},
    {"range", parse_range, print_range},
    {"induction", parse_induction, print_induction},
    {"go-on", parse_go_on, print_go_on},
    {"reductions", parse_reductions, print_reductions},
    {"carried", parse_carried, print_carried},
    {"results", parse_results, print_results},
    {"indices", parse_indices, print_indices},
    {"localities", parse_localities, print_localities},
};

}  // namespace

constinit const std::span<const mlir::Directive> kDirectives = kTable;

}  // namespace wk::fir
