#include "fir/verify/constraints.h"

#include <algorithm>

#include "mlir/format.h"

namespace wk::fir {

struct Constraint {
  std::string_view word;
  Kinds kinds;
  std::string_view description;
};

namespace {

constexpr Constraint kConstraints[] = {
    {"same", kAnyKind, "of the first operand's type"},
    {"i1", kind::integer, "an i1"},
    {"any", kAnyKind, ""},
    {"integer", kIntegers, "an integer"},
    {"index", kind::index, "an index"},
    {"real", kReals, "a real"},
    {"scalar", kIntegers | kReals, "an integer or a real"},
    {"complex", kComplexes, "a complex number"},
    {"selector", kIntegers | kind::logical | kind::character,
     "an integer, a logical or a character"},
    {"address", kAddresses, "a reference"},
    {"heap", kind::heap, "a !fir.heap"},
    {"pointer", kPointers, "a reference or a function"},
    {"function", kind::function, "a function"},
    {"box", kBoxes, "a box"},
    {"class", kind::polymorphic, "a !fir.class"},
    {"boxchar", kind::boxchar, "a !fir.boxchar"},
    {"boxproc", kind::boxproc, "a !fir.boxproc"},
    {"any-box", kAnyBoxes, "a box, a boxchar or a boxproc"},
    {"memory", kAddresses | kBoxes, "a reference or a box"},
    {"optional", kPointers | kAnyBoxes | kind::tuple, "a reference, a function or a box"},
    {"saved", kBoxes | kind::array | kind::record, "a box, an array or a record"},
    {"composite", kComposites, "an aggregate"},
    {"array", kind::array, "an array"},
    {"coordinate", kIntegers | kind::field | kind::len, "an integer or a field"},
    {"shape", kShapes, "a shape"},
    {"bounds", kShapes | kind::shift, "a shape or a shift"},
    {"slice", kind::slice, "a slice"},
    {"dims", kind::dims, "a !fir.dims"},
    {"tdesc", kind::tdesc, "a !fir.tdesc"},
    {"scope", kind::dscope, "a !fir.dscope"},
};
constexpr const Constraint* kSame = &kConstraints[0];
constexpr const Constraint* kI1 = &kConstraints[1];

std::vector<const Constraint*> constraints_of(std::string_view words) {
  std::vector<const Constraint*> list;
  while (!words.empty()) {
    std::string_view word = mlir::take_word(words);
    mlir::take_arity(word);
    list.push_back(std::ranges::find(kConstraints, word, &Constraint::word));
    if (list.back() == std::end(kConstraints)) bug("there is no constraint '{}'", word);
  }
  return list;
}

}  // namespace

void Constraints::check(const OpInfo& op) {
  const OpRow& spec = row_of(op);
  std::optional<Row>& row = rows_[op.kind];
  if (!row) row = {constraints_of(spec.operands), constraints_of(spec.results)};
  for (unsigned group = 0; group < row->operands.size(); ++group) {
    for (const Value value : op.group(group)) check(op, *row->operands[group], value, false);
  }
  if (spec.results.ends_with('*')) return;
  require(op, op.results.size() == row->results.size(), "has the wrong number of results");
  for (size_t i = 0; i < op.results.size(); ++i) check(op, *row->results[i], op.results[i], true);
}

void Constraints::check(const OpInfo& op, const Constraint& constraint, Value value,
                        bool is_result) const {
  const Type type = view_.type_of(value);
  const bool holds = &constraint == kSame ? type == view_.type_of(op.operands[0])
                     : &constraint == kI1 ? view_.is_i1(type)
                                          : view_.is(type, constraint.kinds);
  if (holds) return;
  reject(op, fmt::format("needs its {} '%{}' to be {}", is_result ? "result" : "operand",
                         view_.text[value].name, constraint.description));
}

}  // namespace wk::fir
