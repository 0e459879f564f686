// Arithmetic, comparisons and conversions, one lane or one packed pair at a time.
#include "legalize/integers.h"
#include "legalize/legalizer.h"
#include "legalize/wide_integers.h"

namespace wk::legalize {

using ir::kI1;
using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Predicate;
using ir::Type;
using ir::Value;

namespace {

constexpr size_t kMaxOperands = 3;

Limbs to_limbs(Pieces pieces) { return {pieces.begin(), pieces.end()}; }

}  // namespace

void Legalizer::lower_elementwise(Value v, Terms& out) {
  const size_t count = source_.operands(v).size();
  if (count == 0 || count > kMaxOperands) unsupported(v);
  const Type type = source_.type(v);
  for (const Type checked : {type, operand_type(v, 0)}) {
    if (checked.is_float() && checked.width() > 64) unsupported(v);
  }
  // The most common case by far goes straight to its lowering.
  if ((type == kI32 || type == ir::kF32) && operand_type(v, 0) == type) {
    std::array<Term, kMaxOperands> scalars;
    for (size_t i = 0; i < count; ++i) scalars[i] = operand(v, i)[0];
    if (const Term result = lower_narrow_lane(v, {scalars.data(), count}))
      return out.push_back(result);
  }
  std::array<Pieces, kMaxOperands> whole;
  for (size_t i = 0; i < count; ++i) whole[i] = operand(v, i);
  if (!type.is_vector()) return lower_lane(v, {whole.data(), count}, out);

  unsigned lane = 0;
  if (packs_lanes(v)) {
    for (; lane + 1 < type.lanes(); lane += 2) lower_lane_pair(v, {whole.data(), count}, lane, out);
  }
  std::array<Pieces, kMaxOperands> parts = whole;
  for (; lane < type.lanes(); ++lane) {
    for (size_t i = 0; i < count; ++i) {
      const size_t size = whole[i].size() / type.lanes();
      if (operand_type(v, i).is_vector()) parts[i] = whole[i].subspan(lane * size, size);
    }
    lower_lane(v, {parts.data(), count}, out);
  }
}

bool Legalizer::packs_lanes(Value v) const {
  const Type element = source_.type(v).element();
  const bool packs_half = element == ir::kF16 && target_.has(Feature::packed_half);
  switch (source_.op(v)) {
    case Op::fadd:
    case Op::fsub:
    case Op::fmul:
    case Op::fma:
    case Op::fmuladd:
      return packs_half || (element == ir::kF32 && target_.has(Feature::packed_f32));
    case Op::minnum:
    case Op::maxnum: return packs_half;
    default: return false;
  }
}

void Legalizer::lower_lane_pair(Value v, std::span<const Pieces> lanes, unsigned first,
                                Terms& out) {
  const Type pair = Type::vector(source_.type(v).element(), 2);
  const bool is_half = pair.width() == 16;
  std::array<Term, kMaxOperands> operands;
  for (size_t i = 0; i < lanes.size(); ++i) {
    const Term low = lanes[i][first].low();
    const Term high = lanes[i][first + 1].low();
    operands[i] = is_half ? apply(Op::pack16, low, high).as(pair) : join(low, high, pair);
  }
  const Op op = source_.op(v) == Op::fmuladd ? Op::fma : source_.op(v);
  const Term result = folder_.emit(op, pair, {operands.data(), lanes.size()});
  out.push_back(result.low().as(pair.element()));
  out.push_back((is_half ? result.low() >> 16 : result.high()).as(pair.element()));
}

void Legalizer::resize_integer(Pieces x, unsigned from, unsigned to, bool is_signed, Terms& out) {
  Term low = x[0];
  if (to == 1) return out.push_back(to_flag(low));
  if (from == 1) {
    low = select(low, folder_.i32(is_signed ? -1 : 1), folder_.i32(0));
  } else if (from < to && from <= 64) {
    low = is_signed ? sign_extend(low, from) : zero_extend(low, from);
  }
  if (to <= 32) return out.push_back(low.low());
  if (low.type() == kI32) low = is_signed ? sext64(low) : zext64(low);
  if (to <= 64) return out.push_back(low);
  const size_t count = divide_up(to, 64);
  const Limbs limbs = from <= 64  ? extend_limbs({low}, 64, count, is_signed)
                      : from < to ? extend_limbs(to_limbs(x), from, count, is_signed)
                                  : to_limbs(x.first(count));
  out.insert(out.end(), limbs.begin(), limbs.end());
}

// Both directions go through the 64 bits that hold a float's significand.
void Legalizer::lower_wide_conversion(Value v, Pieces x, Terms& out) {
  const Op op = source_.op(v);
  const Type from = operand_type(v, 0).element();
  const Type to = source_.type(v).element();
  const unsigned width = (from.is_float() ? to : from).width();
  const auto wide = [&](Op step, const Limbs& a, const Limbs& b) {
    return lower_wide_integer(step, width, std::array{a, b}, target_);
  };
  const auto limbs_of = [&](Term low) {
    return extend_limbs({low}, 64, divide_up(width, 64), true);
  };
  if (from.is_float()) {
    const Term number = floats_.resize(x[0], from, ir::kF64);
    const Term excess = apply(Op::smax, convert(Op::frexp_exp, number, kI32) - 63, folder_.i32(0));
    const Term top = floats_.to_integer(ldexp(number, -excess), ir::kF64, true, 64);
    const Limbs result = wide(Op::shl, limbs_of(top), limbs_of(zext64(excess)));
    out.insert(out.end(), result.begin(), result.end());
    return;
  }
  const Limbs number = to_limbs(x);
  const Limbs magnitude = op == Op::sitofp ? wide(Op::abs, number, number) : number;
  const Term length = folder_.i32(width) - wide(Op::ctlz, magnitude, magnitude)[0].low();
  const Term excess = apply(Op::smax, length - 64, folder_.i32(0));
  const Limbs top = wide(Op::lshr, magnitude, limbs_of(zext64(excess)));
  const Term inexact = compare_wide_integers(Predicate::ne, width, magnitude,
                                             wide(Op::shl, top, limbs_of(zext64(excess))));
  const std::array scaling{floats_.from_integer(top[0] | zext64(to_number(inexact)), false, to),
                           excess};
  const Term result = floats_.lower(Op::ldexp, to, scaling, 0);
  if (op == Op::uitofp) return out.push_back(result);
  const Term negative =
      compare_wide_integers(Predicate::slt, width, number, limbs_of(folder_.constant(kI64, 0)));
  out.push_back(select(negative, floats_.lower(Op::fneg, to, {&result, 1}, 0), result));
}

void Legalizer::lower_lane(Value v, std::span<const Pieces> operands, Terms& out) {
  const Op op = source_.op(v);
  const Type from = operand_type(v, 0);
  const Type to = source_.type(v);
  const unsigned width = layout_.bits(from);
  if ((from.is_pointer() && width == PieceLayout::kFatPointerBits) || layout_.is_fat_pointer(to))
    return lower_fat_pointer(v, operands, out);
  switch (op) {
    case Op::trunc:
    case Op::zext:
    case Op::sext:
    case Op::ptrtoint:
    case Op::inttoptr:
      return resize_integer(operands[0], width, layout_.bits(to), op == Op::sext, out);
    case Op::scmp:
    case Op::ucmp: {
      const auto holds = [&](Predicate predicate) {
        const Term a = to_number(operands[0][0]);
        const Term b = to_number(operands[1][0]);
        return width <= 64 ? compare_integers(predicate, width, a, b)
                           : compare_wide_integers(predicate, width, to_limbs(operands[0]),
                                                   to_limbs(operands[1]));
      };
      const Term order = select(holds(op == Op::scmp ? Predicate::slt : Predicate::ult),
                                folder_.i32(-1), to_number(holds(Predicate::ne)));
      return resize_integer({&order, 1}, 32, to.width(), true, out);
    }
    default: break;
  }

  if (width <= 64 && (to.is_pointer() || to.width() <= 64)) {
    if (op == Op::ptr_add) return out.push_back(lower_ptr_add(v, operands[0][0], operands[1]));
    std::array<Term, kMaxOperands> scalars;
    for (size_t i = 0; i < operands.size(); ++i) scalars[i] = operands[i][0];
    const Term result = lower_narrow_lane(v, {scalars.data(), operands.size()});
    if (!result) unsupported(v);
    return out.push_back(to.element() == kI1 && result.type() != kI1 ? to_flag(result) : result);
  }
  if (op == Op::icmp) {
    return out.push_back(compare_wide_integers(source_.predicate(v), width, to_limbs(operands[0]),
                                               to_limbs(operands[1])));
  }
  if (op == Op::sitofp || op == Op::uitofp || op == Op::fptosi || op == Op::fptoui) {
    return lower_wide_conversion(v, operands[0], out);
  }
  std::vector<Limbs> limbs;
  for (const Pieces operand : operands) limbs.push_back(to_limbs(operand));
  const Limbs result = lower_wide_integer(op, width, limbs, target_);
  if (result.empty()) unsupported(v);
  out.insert(out.end(), result.begin(), result.end());
}

Term Legalizer::lower_narrow_lane(Value v, Pieces operands) {
  const Op op = source_.op(v);
  const Type from = operand_type(v, 0).element();
  const Type to = source_.type(v).element();
  const unsigned width = layout_.bits(from);
  const Term a = operands[0];
  const Term b = operands.back();
  const bool is_signed = op == Op::sitofp || op == Op::fptosi || op == Op::fptosi_sat;
  switch (op) {
    case Op::add:
    case Op::sub:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: {
      if (width == 1) return apply(op == Op::add || op == Op::sub ? Op::bit_xor : op, a, b);
      // Address arithmetic relies on these promises, which hold only for a whole container.
      const ir::Flags promises =
          width % 32 == 0 ? source_.flags(v) - ir::Flag::constant : ir::Flags{};
      if (width == 64 && promises.has(ir::Flag::disjoint)) {
        return join(folder_.emit(op, kI32, {a.low(), b.low()}, 0, promises), a.high() | b.high());
      }
      return folder_.emit(op, a.type(), {a, b}, 0, promises);
    }
    case Op::icmp: return compare_integers(source_.predicate(v), width, to_number(a), to_number(b));
    case Op::ptrmask: return b.type() == a.type() ? a & b : Term{};
    case Op::addrspacecast: return lower_space_cast(a, from.address_space(), to.address_space());
    case Op::fpext:
    case Op::fptrunc: return floats_.resize(a, from, to);
    case Op::sitofp:
    case Op::uitofp: {
      const Term number = to_number(a);
      return floats_.from_integer(
          is_signed ? sign_extend(number, width) : zero_extend(number, width), is_signed, to);
    }
    case Op::fptosi:
    case Op::fptoui: return floats_.to_integer(a, from, is_signed, to.width());
    case Op::fptosi_sat:
    case Op::fptoui_sat: return floats_.to_integer_saturating(a, from, is_signed, to.width());
    case Op::ldexp:
    case Op::powi: {
      Term exponent = sign_extend(to_number(b), operand_type(v, 1).width());
      if (exponent.type() == kI64) {
        const auto limit = [&](Op bound, int64_t at) {
          exponent = lower_integer(bound, 64, std::array{exponent, exponent.like(at)}, {}, target_);
        };
        limit(Op::smin, INT32_MAX);
        limit(Op::smax, INT32_MIN);
      }
      return floats_.lower(op, from, std::array{a, exponent.low()}, 0);
    }
    case Op::frexp_exp: {
      const Term exponent = floats_.lower(op, from, operands, 0);
      return to.width() > 32 ? sext64(exponent) : exponent;
    }
    default: break;
  }
  if (from.is_float()) return floats_.lower(op, from, operands, source_.imm(v));
  std::array<Term, kMaxOperands> numbers;
  std::ranges::transform(operands, numbers.begin(), to_number);
  return lower_integer(op, width, {numbers.data(), operands.size()}, source_.flags(v), target_);
}

}  // namespace wk::legalize
