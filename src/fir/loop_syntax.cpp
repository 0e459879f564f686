#include "fir/loop_syntax.h"

#include "fir/view.h"
#include "mlir/parser.h"
#include "mlir/printer.h"

namespace wk::fir {
namespace {

using mlir::NamedAttribute;
using mlir::Parser;
using mlir::Printer;

// The groups of operands.
constexpr unsigned kGoOn = 3;
constexpr unsigned kReduced = 3;
constexpr unsigned kCarried = 4;
constexpr unsigned kLocal = 3;
constexpr unsigned kReducedConcurrently = 4;

mlir::Values arguments_of(const Printer& out, const OpInfo& op) {
  return out.module[out.module.blocks_of(op.region(0))[0]].arguments;
}

void parse_binding(Parser& parser, unsigned group, Type type) {
  parser.argument().type = type;
  parser.in.expect('=');
  parser.draft().groups[group].push_back(parser.operand());
}

void print_types(Printer& out, mlir::Values values) {
  if (values.size() == 0) return;
  out << " -> (";
  out.types_of(values);
  out << ")";
}

void parse_locality(Parser& parser, unsigned group) {
  mlir::Cursor& in = parser.in;
  mlir::Draft& draft = parser.draft();
  const bool reduces = group == kReducedConcurrently;
  std::vector<NamedAttribute> recipes;
  std::vector<NamedAttribute> operators;
  const size_t first = draft.arguments.size();
  in.expect('(');
  parser.list_until(':', [&] {
    const bool is_by_reference = reduces && in.accept("byref");
    recipes.push_back({is_by_reference ? "byref " : "", parser.symbol()});
    if (reduces) operators.push_back({.value = parser.attribute()});
    draft.groups[group].push_back(parser.operand());
    in.expect("->");
    parser.argument();
  });
  parser.types_of(draft.groups[group]);
  in.expect(')');
  for (size_t i = 0; i < recipes.size(); ++i) {
    draft.arguments[first + i].type = parser.module.type_of(draft.groups[group][i]);
  }
  parser.set(reduces ? "reduce_syms" : "local_syms",
             parser.add_list(AttributeKind::array, recipes));
  if (reduces) parser.set("reduce_attrs", parser.add_list(AttributeKind::array, operators));
}

void print_locality(Printer& out, const OpInfo& op, unsigned group, size_t first_argument) {
  const std::span<const Value> variables = op.group(group);
  if (variables.empty()) return;
  const bool reduces = group == kReducedConcurrently;
  out << (reduces ? " reduce(" : " local(");
  out.list(variables.size(), [&](size_t i) {
    const NamedAttribute& recipe =
        out.module.find(op, reduces ? "reduce_syms" : "local_syms")->members[i];
    out << recipe.name << recipe.value << " ";
    if (reduces) out << out.module.find(op, "reduce_attrs")->members[i].value << " ";
    out << variables[i] << " -> " << arguments_of(out, op)[first_argument + i];
  });
  out << " : ";
  out.types_of(variables);
  out << ")";
}

}  // namespace

void parse_induction(Parser& parser) { parse_binding(parser, 0, parser.module.type(kind::index)); }

void print_induction(Printer& out, const OpInfo& op) {
  out << (out.text.ends_with('(') ? "" : " ") << arguments_of(out, op)[0] << " = " << op.operand(0);
}

void parse_go_on(Parser& parser) { parse_binding(parser, kGoOn, parser.module.integer_type(1)); }

void print_go_on(Printer& out, const OpInfo& op) {
  out << arguments_of(out, op)[1] << " = " << op.operand(kGoOn);
}

void parse_reductions(Parser& parser) {
  if (!parser.in.accept("reduce")) return;
  std::vector<NamedAttribute> operators;
  std::vector<Value>& variables = parser.draft().groups[kReduced];
  parser.in.expect('(');
  parser.list_until(')', [&] {
    operators.push_back({.value = parser.attribute()});
    parser.in.expect("->");
    variables.push_back(parser.operand());
    parser.in.expect(':');
    parser.type_of(variables.back());
  });
  parser.set("reduceAttrs", parser.add_list(AttributeKind::array, operators));
}

void print_reductions(Printer& out, const OpInfo& op) {
  const std::span<const Value> variables = op.group(kReduced);
  if (variables.empty()) return;
  out << " reduce(";
  out.list(variables.size(), [&](size_t i) {
    out << out.module.find(op, "reduceAttrs")->members[i].value << " -> " << variables[i] << " : "
        << out.module.type_of(variables[i]);
  });
  out << ")";
}

// The list has a type for each carried value, or for each of the body's arguments. The second
// gives the index's final value too. In the first, the flag of iterate_while is left out.
void parse_carried(Parser& parser) {
  mlir::Draft& draft = parser.draft();
  const size_t fixed = draft.arguments.size();
  if (parser.in.accept("iter_args")) {
    parser.in.expect('(');
    parser.list_until(')', [&] { parse_binding(parser, kCarried, {}); });
  }
  parse_results(parser);
  std::vector<Type>& results = draft.result_types;
  if (results.size() == draft.arguments.size()) {
    parser.set("finalValue", AttributeInfo{});
  } else if (results.size() != draft.arguments.size() - fixed) {
    fail(draft.location, "this loop needs a result type for each value that it carries");
  } else if (fixed > 1) {
    results.insert(results.begin(), draft.arguments[1].type);
  }
  for (size_t i = 1; i <= results.size(); ++i) draft.arguments.end()[-i].type = results.end()[-i];
}

void print_carried(Printer& out, const OpInfo& op) {
  const std::span<const Value> carried = op.group(kCarried);
  const mlir::Values arguments = arguments_of(out, op);
  out << (carried.empty() ? "" : " iter_args(");
  out.list(carried.size(), [&](size_t i) {
    out << arguments[arguments.size() - carried.size() + i] << " = " << carried[i];
  });
  out << (carried.empty() ? "" : ")");
  const uint32_t listed = op.results.size() == arguments.size() ? arguments.size() : carried.size();
  print_types(out, {op.results.first + op.results.size() - listed, listed});
}

void parse_results(Parser& parser) {
  if (parser.in.accept("->")) parser.result_types(parser.draft().result_types);
}

void print_results(Printer& out, const OpInfo& op) { print_types(out, op.results); }

void parse_indices(Parser& parser) {
  parser.in.expect('(');
  parser.list_until(')', [&] { parser.argument().type = parser.module.type(kind::index); });
}

void print_indices(Printer& out, const OpInfo& op) {
  out << " (";
  out.list(op.group(0).size(), [&](size_t i) { out << arguments_of(out, op)[i]; });
  out << ")";
}

void parse_localities(Parser& parser) {
  if (parser.in.accept("local")) parse_locality(parser, kLocal);
  if (parser.in.accept("reduce")) parse_locality(parser, kReducedConcurrently);
}

void print_localities(Printer& out, const OpInfo& op) {
  print_locality(out, op, kLocal, op.group(0).size());
  print_locality(out, op, kReducedConcurrently, op.group(0).size() + op.group(kLocal).size());
}

}  // namespace wk::fir
