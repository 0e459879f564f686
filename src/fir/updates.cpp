#include "fir/updates.h"

#include <algorithm>

#include "fir/predicates.h"

namespace wk::fir {

using ir::Op;
using ir::Predicate;

namespace {

constexpr int kMaxSteps = 256;

Predicate predicate_of(const View& view, const OpInfo& compare) {
  return predicates_of(row_of(compare).op)[view.attribute(compare, "predicate").number].predicate;
}

// What `select(a predicate b, a, b)` computes.
std::optional<Operator> extremum(Predicate predicate) {
  using enum Predicate;
  if (predicate == sgt || predicate == f_ogt) return Operator::max;
  if (predicate == slt || predicate == f_olt) return Operator::min;
  if (predicate == ugt) return Operator::umax;
  if (predicate == ult) return Operator::umin;
  return std::nullopt;
}

}  // namespace

std::optional<UpdateForm> UpdateFinder::of_value(Value result, Value old) const {
  return find(result, [old](Value value) { return value == old; });
}

std::optional<UpdateForm> UpdateFinder::of_store(const OpInfo& store) const {
  if (!is(store.operand(0), kIntrinsics)) return std::nullopt;
  return find(store.operand(0), [&](Value value) {
    const OpInfo* load = maker(value, Code::load);
    int budget = kMaxSteps;
    return load != nullptr && load->block == store.block &&
           are_equal(load->operand(0), store.operand(1), budget);
  });
}

std::optional<UpdateForm> UpdateFinder::find(Value result, const IsOld& is_old) const {
  int budget = kMaxSteps;
  const std::optional<Path> path = follow(result, 1, is_old, budget);
  if (!path || !path->how) return std::nullopt;
  return UpdateForm{*path->how, path->old};
}

// A value on the way has no users but the `uses` that the way accounts for.
std::optional<UpdateFinder::Path> UpdateFinder::follow(Value value, uint32_t uses,
                                                       const IsOld& is_old, int& budget) const {
  if (--budget < 0 || uses_[value] != uses) return std::nullopt;
  if (is_old(value)) return Path{std::nullopt, value};
  if (!text[value].op) return std::nullopt;
  const OpInfo& op = text[text[value].op];
  if (code_of(op) == Code::choose) return follow_choice(op, is_old, budget);
  if (code_of(op) == Code::identity || code_of(op) == Code::convert) {
    const auto is_truth = [&](Value x) { return is(x, kind::logical) || is_i1(type_of(x)); };
    const auto both = [&](Kinds kinds) { return is(value, kinds) && is(op.operand(0), kinds); };
    if (!both(kIntegers) && !both(kReals) && !both(kComplexes) &&
        !(is_truth(value) && is_truth(op.operand(0)))) {
      return std::nullopt;
    }
    return follow(op.operand(0), 1, is_old, budget);
  }
  const std::optional<Operator> how = operator_of(op);
  if (!how) return std::nullopt;
  const bool subtracts = row_of(op).op == Op::sub || row_of(op).op == Op::fsub;
  for (const Value operand : op.operands.first(subtracts ? 1 : 2)) {
    const std::optional<Path> path = follow(operand, 1, is_old, budget);
    if (path && path->how.value_or(*how) == *how) return Path{how, path->old};
  }
  return std::nullopt;
}

// MAX and MIN, and the steps of COUNT, MAXVAL and MINVAL.
std::optional<UpdateFinder::Path> UpdateFinder::follow_choice(const OpInfo& select,
                                                              const IsOld& is_old,
                                                              int& budget) const {
  const Value first = select.operand(1);
  const Value second = select.operand(2);
  if (const OpInfo* sum = maker(first, Code::arithmetic);
      sum != nullptr && row_of(*sum).op == Op::add && sum->operand(0) == second) {
    if (uses_[second] == 2 && is_old(second)) return Path{Operator::add, second};
  }
  // MAXVAL also takes a number over a NaN, for which it compares the old value with itself.
  const OpInfo* either = maker(select.operand(0), Code::arithmetic);
  const bool skips_nans = either != nullptr && row_of(*either).op == Op::bit_or;
  const OpInfo* compare = maker(skips_nans ? either->operand(0) : select.operand(0), Code::compare);
  if (compare == nullptr || compare->operand(0) != first || compare->operand(1) != second)
    return std::nullopt;
  const std::optional<Operator> how = extremum(predicate_of(*this, *compare));
  for (const Value operand : {first, second}) {
    const std::optional<Path> path =
        how ? follow(operand, skips_nans ? 4 : 2, is_old, budget) : std::nullopt;
    if (path && path->how.value_or(*how) == *how) return Path{how, path->old};
  }
  return std::nullopt;
}

std::optional<Operator> UpdateFinder::operator_of(const OpInfo& op) const {
  const Code code = code_of(op);
  if (code != Code::arithmetic && code != Code::complex_arithmetic && code != Code::compare)
    return std::nullopt;
  const bool on_truths = is_i1(type_of(op.operands[0]));
  switch (row_of(op).op) {
    case Op::add:
    case Op::sub:
    case Op::fadd:
    case Op::fsub: return Operator::add;
    case Op::mul:
    case Op::fmul: return Operator::multiply;
    case Op::smax:
    case Op::maxnum: return Operator::max;
    case Op::smin:
    case Op::minnum: return Operator::min;
    case Op::bit_and: return on_truths ? Operator::logical_and : Operator::bit_and;
    case Op::bit_or: return Operator::bit_or;
    case Op::bit_xor: return Operator::bit_xor;
    case Op::icmp:
      if (on_truths && predicate_of(*this, op) == Predicate::eq) return Operator::equivalence;
      if (on_truths && predicate_of(*this, op) == Predicate::ne) return Operator::bit_xor;
      return std::nullopt;
    default: return std::nullopt;
  }
}

// Within one statement, where nothing is stored between two loads.
bool UpdateFinder::are_equal(Value left, Value right, int& budget) const {
  if (left == right) return true;
  if (--budget < 0 || !text[left].op || !text[right].op || type_of(left) != type_of(right))
    return false;
  const OpInfo& first = text[text[left].op];
  const OpInfo& second = text[text[right].op];
  const Code code = code_of(first);
  const bool is_repeatable = code == Code::load || (code >= Code::embox && code < Code::note);
  const auto same_attribute = [&](const mlir::NamedAttribute& a, const mlir::NamedAttribute& b) {
    const auto same_number = [&](const mlir::NamedAttribute& x, const mlir::NamedAttribute& y) {
      return text[x.value].number == text[y.value].number;
    };
    return text[a.value].text == text[b.value].text && same_number(a, b) &&
           std::ranges::equal(text[a.value].members, text[b.value].members, same_number);
  };
  return is_repeatable && first.kind == second.kind &&
         left.id - first.results.first == right.id - second.results.first &&
         std::ranges::equal(first.attributes, second.attributes, same_attribute) &&
         std::ranges::equal(first.operands, second.operands,
                            [&](Value a, Value b) { return are_equal(a, b, budget); });
}

}  // namespace wk::fir
