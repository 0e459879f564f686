// Arithmetic, comparisons and conversions.
#include "fir/lower/body.h"
#include "fir/predicates.h"
#include "ir/fold_float.h"

namespace wk::fir {

using ir::Op;
using ir::Predicate;

ir::Flags BodyLowering::flags_of(const OpInfo& op) const {
  using enum ir::Flag;
  constexpr std::pair<std::string_view, ir::Flags> kWords[] = {
      {"nsw", nsw},           {"nuw", nuw},
      {"nnan", nnan},         {"ninf", ninf},
      {"nsz", nsz},           {"arcp", arcp},
      {"afn", afn},           {"reassoc", reassoc},
      {"contract", contract}, {"fast", {nnan, ninf, nsz, arcp, contract, afn, reassoc}}};
  const bool is_integer = is(op.operands.empty() ? op.result() : op.operands[0], kIntegers) &&
                          code_of(op) == Code::arithmetic;
  const AttributeInfo* given = text.find(op, is_integer ? "overflowFlags" : "fastmath");
  if (given == nullptr) return {};
  if (given->body() == "contract") return contract;
  ir::Flags flags;
  for (const auto& [word, meaning] : kWords) {
    if (given->has_flag(word)) flags |= meaning;
  }
  return flags;
}

// The constant exponents that Flang turns into cheaper operations, and LLVM does not. None for any
// other.
ir::Value BodyLowering::cheap_power(ir::Value base, ir::Value exponent, ir::Flags flags) {
  const ir::Type type = emit_.type(base);
  if (emit_.body().op(exponent) != Op::constant) return {};
  const double power = ir::float_value(type, emit_.body().imm(exponent));
  const auto times = [&](ir::Value factor, ir::Value other) {
    return emit_.binary(Op::fmul, factor, other, flags);
  };
  const auto root = [&](ir::Value value) { return emit_.op(Op::sqrt, type, {value}, 0, flags); };
  if (power == 3) return times(base, times(base, base));
  if (power == -0.5) return emit_.binary(Op::fdiv, one(type), root(base), flags);
  if (power != 0.75) return {};
  const ir::Value half = root(base);
  return times(half, root(half));
}

ir::Value BodyLowering::one(ir::Type type) {
  return literals_.constant({.kind = AttributeKind::integer, .number = 1, .text = "1"}, type);
}

ir::Value BodyLowering::arithmetic(const OpInfo& op) {
  if (row_of(op).op == Op::pow) {
    if (const ir::Value cheap = cheap_power(at(op.operand(0)), at(op.operand(1)), flags_of(op)))
      return cheap;
  }
  return emit_.op(row_of(op).op, lowered(op.result()), list_of(all(op.operands)), 0, flags_of(op));
}

// Complex numbers differ if either part does. Any other predicate must hold for both parts.
ir::Value BodyLowering::compare(const OpInfo& op) {
  const Predicate predicate =
      predicates_of(row_of(op).op)[attribute(op, "predicate").number].predicate;
  const ir::Value left = at(op.operand(0));
  const ir::Value right = at(op.operand(1));
  const ir::Flags flags = row_of(op).op == Op::fcmp ? flags_of(op) : ir::Flags{};
  if (!is(op.operand(0), kComplexes)) return emit_.compare(predicate, left, right, flags);
  const auto part = [&](unsigned i) {
    const ir::Value first = emit_.extract(left, i);
    return emit_.compare(predicate, first, emit_.extract(right, i), flags);
  };
  const bool is_either = predicate == Predicate::f_une || predicate == Predicate::f_one ||
                         predicate == Predicate::f_uno;
  return emit_.op(is_either ? Op::bit_or : Op::bit_and, ir::kI1, {part(0), part(1)});
}

void BodyLowering::call_math(const OpInfo& op) {
  struct Names {
    std::string_view intrinsic;
    std::string_view library;
    std::string_view power;  // The runtime's, for a complex base.
  };
  ir::Type real = lowered(op.operand(0));
  if (real.is_aggregate()) real = layout_.member(real, 0);
  const Names names = real == ir::kF32      ? Names{"f32", "f", "c"}
                      : real == ir::kF64    ? Names{"f64", "", "z"}
                      : real.width() == 80  ? Names{"f80", "l"}
                      : real.width() == 128 ? Names{"f128", "f128", "cq"}
                                            : Names{real == ir::kF16 ? "f16" : "bf16"};
  const std::string_view function = row_of(op).function;
  if (code_of(op) == Code::intrinsic) {
    return call_named(op, fmt::format("llvm.{}.{}", function, names.intrinsic));
  }
  if (code_of(op) == Code::library) {
    require(op, real.width() > 16, "has no library function for 16-bit reals");
    return call_named(op, fmt::format("{}{}", function, names.library));
  }
  constexpr int64_t kMaxFactors = 8;  // As in Flang.
  const ir::Value base = at(op.operand(0));
  if (const int64_t factors = emit_.known(at(op.operand(1))).value_or(0);
      factors >= 1 && factors <= kMaxFactors) {
    ir::Value product = base;
    for (int64_t i = 1; i < factors; ++i)
      product = emit_.complex_arithmetic(Op::fmul, {product, base}, flags_of(op));
    return set(op.result(), product);
  }
  const unsigned bits = lowered(op.operand(1)).width();
  require(op, !names.power.empty() && (bits == 32 || bits == 64),
          "has no library function for these kinds");
  call_named(op, fmt::format("_FortranA{}pow{}", names.power, bits == 32 ? 'i' : 'k'));
}

ir::Value BodyLowering::cast(const OpInfo& op) {
  const Op how = row_of(op).op;
  const ir::Value value = at(op.operand(0));
  const ir::Type to = lowered(op.result());
  if (how == Op::sext || how == Op::zext || how == Op::trunc)
    return emit_.resize(value, to, how == Op::sext);
  return emit_.type(value) == to ? value : emit_.op(how, to, {value});
}

// A real that is out of an integer's range gives the nearest value in it.
ir::Value BodyLowering::convert_scalar(ir::Value value, ir::Type to, bool from_unsigned,
                                       bool to_unsigned) {
  const ir::Type from = emit_.type(value);
  if (from == to) return value;
  if (from.is_pointer()) return emit_.resize(emit_.op(Op::ptrtoint, ir::kI64, {value}), to);
  if (to.is_pointer())
    return emit_.op(Op::inttoptr, to, {emit_.resize(value, ir::kI64, !from_unsigned)});
  if (from.is_integer()) {
    if (to.is_integer()) return emit_.resize(value, to, !from_unsigned);
    return emit_.op(from_unsigned ? Op::uitofp : Op::sitofp, to, {value});
  }
  if (to.is_integer()) return emit_.op(to_unsigned ? Op::fptoui_sat : Op::fptosi_sat, to, {value});
  if (from.width() == to.width()) value = emit_.op(Op::fpext, ir::kF32, {value});
  return emit_.op(from.width() < to.width() ? Op::fpext : Op::fptrunc, to, {value});
}

ir::Value BodyLowering::convert(const OpInfo& op) {
  const Type from = type_of(op.operand(0));
  const Type to = type_of(op.result());
  ir::Value value = at(op.operand(0));
  if (from == to) return value;
  const ir::Type result = lowered(to);
  if (is(from, kComplexes)) {
    const auto part = [&](unsigned i) {
      return convert_scalar(emit_.extract(value, i), layout_.member(result, i), false, false);
    };
    return emit_.aggregate(result, {part(0), part(1)});
  }
  if (is(from, kAnyBoxes | kind::record)) return value;

  // The 2020 dialect takes a character as its code.
  for (const Type type : {from, to}) {
    require(op, !is(type, kind::character) || text[type].numbers[1] == 1,
            "converts only single characters");
  }
  if (is(from, kind::character)) value = emit_.extract(value, 0);
  const bool is_truth = is(from, kind::logical) || is(to, kind::logical);
  if (is_truth && emit_.type(value) != ir::kI1) {
    const Predicate differs = emit_.type(value).is_float() ? Predicate::f_une : Predicate::ne;
    value = emit_.compare(differs, value, emit_.body().zero(emit_.type(value)));
  }
  const bool to_character = is(to, kind::character);
  value = convert_scalar(value, to_character ? layout_.member(result, 0) : result,
                         is_truth || is_unsigned(from) || is(from, kind::character),
                         to_character || is_unsigned(to));
  return to_character ? emit_.aggregate(result, {value}) : value;
}

}  // namespace wk::fir
