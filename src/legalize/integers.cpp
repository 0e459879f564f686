#include "legalize/integers.h"

namespace wk::legalize {
namespace {

using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Predicate;

Term widen_like(Term count, Term x) { return x.type() == kI64 ? zext64(count) : count; }

// In legal form, ctlz and cttz of zero are all ones.
Term count_zeros(Op op, Term x, unsigned width, bool may_be_zero) {
  const bool leading = op == Op::ctlz;
  if (leading) x = x << (x.type().width() - width);
  Term count = apply(op, leading && x.type() == kI64 ? x.high() : x.low());
  if (x.type() == kI64)
    count = apply(Op::umin, count, apply(op, leading ? x.low() : x.high()) | 32);
  return widen_like(may_be_zero ? apply(Op::umin, count, count.like(width)) : count, x);
}

Term reverse(Op op, Term x, const Target& target) {
  if (x.type() == kI64) return join(reverse(op, x.high(), target), reverse(op, x.low(), target));
  if (op == Op::bitreverse) return apply(op, x);
  if (target.generation() >= Generation::gfx8) return apply(Op::perm, x, x, x.like(0x00010203));
  return (apply(Op::fshr, x, x, x.like(24)) & 0x00ff00ff) |
         (apply(Op::fshr, x, x, x.like(8)) & 0xff00ff00);
}

Term funnel_shift(Op op, unsigned width, Term high, Term low, Term amount) {
  amount = divide(Op::urem, zero_extend(amount, width), amount.like(width), {}).low();
  if (amount.is(0)) return op == Op::fshl ? high : low;
  if (width == 32) {
    if (amount.is_with_constant(Op::bit_and) && amount.operand(1).is(31))
      amount = amount.operand(0);
    if (op == Op::fshr) return apply(op, high, low, amount);
    if (amount.is_constant()) return apply(Op::fshr, high, low, amount.like(32) - amount);
    return apply(Op::fshr, high >> 1, apply(Op::fshr, high, low, low.like(1)), ~amount);
  }
  // Shifting in two steps keeps each amount below the width.
  const Term rest = amount.like(width - 1) - amount;
  low = zero_extend(low, width);
  return op == Op::fshl ? high << amount | low >> 1 >> rest : high << 1 << rest | low >> amount;
}

Term extremum(Op op, Term a, Term b) {
  if (a.type() == kI32) return apply(op, a, b);
  const Predicate picks_a = op == Op::smin   ? Predicate::slt
                            : op == Op::smax ? Predicate::sgt
                            : op == Op::umin ? Predicate::ult
                                             : Predicate::ugt;
  return select(compare(picks_a, a, b), a, b);
}

Term saturate(Op op, Term a, Term b) {
  if (op == Op::uadd_sat) return extremum(Op::umin, a, ~b) + b;
  if (op == Op::usub_sat) return extremum(Op::umax, a, b) - b;
  const bool adds = op == Op::sadd_sat;
  const Term result = adds ? a + b : a - b;
  const Term overflows =
      compare(adds ? Predicate::slt : Predicate::sgt, b, 0) ^ compare(Predicate::slt, result, a);
  const Term limit = sign_mask(result) ^ a.like(uint64_t{1} << (a.type().width() - 1));
  return select(overflows, limit, result);
}

}  // namespace

Term absolute(Term x) {
  if (x.type() == kI32) return apply(Op::abs, x);
  const Term sign = sign_mask(x);
  return (x + sign) ^ sign;
}

Term multiply_high(Term a, Term b, bool is_signed) {
  if (a.type() == kI32) return apply(is_signed ? Op::smul_hi : Op::umul_hi, a, b);
  const auto product = [](Term x, Term y) { return zext64(x) * zext64(y); };
  const Term first = product(a.high(), b.low()) + zext64(apply(Op::umul_hi, a.low(), b.low()));
  const Term second = product(a.low(), b.high()) + zext64(first.low());
  const Term high = product(a.high(), b.high()) + zext64(first.high()) + zext64(second.high());
  return is_signed ? high - (sign_mask(a) & b) - (sign_mask(b) & a) : high;
}

Term compare_integers(Predicate predicate, unsigned width, Term a, Term b) {
  if (is_signed(predicate)) return compare(predicate, sign_extend(a, width), sign_extend(b, width));
  return compare(predicate, zero_extend(a, width), zero_extend(b, width));
}

Term lower_integer(Op op, unsigned width, std::span<const Term> operands, ir::Flags flags,
                   const Target& target) {
  const Term a = operands[0];
  const Term b = operands.size() > 1 ? operands[1] : Term{};
  const unsigned spare = a.type().width() - width;
  const auto zext = [&](Term x) { return zero_extend(x, width); };
  const auto sext = [&](Term x) { return sign_extend(x, width); };
  // An amount of `width` or more gives poison, so only junk in the bits that count must go.
  const auto amount = [&] { return width < 6 ? zext(b) : b.low(); };
  switch (op) {
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return apply(op, a, b);
    case Op::shl: return a << amount();
    case Op::lshr: return zext(a) >> amount();
    case Op::ashr: return ashr(sext(a), amount());
    case Op::udiv:
    case Op::urem: return divide(op, zext(a), zext(b), flags);
    case Op::sdiv:
    case Op::srem: return divide(op, sext(a), sext(b), flags);
    case Op::umin:
    case Op::umax: return extremum(op, zext(a), zext(b));
    case Op::smin:
    case Op::smax: return extremum(op, sext(a), sext(b));
    case Op::abs: return absolute(sext(a));
    case Op::umul_hi: return multiply_high(a << spare, zext(b), false);
    case Op::smul_hi: return multiply_high(a << spare, sext(b), true);
    case Op::uadd_sat:
    case Op::usub_sat:
    case Op::sadd_sat:
    case Op::ssub_sat: return saturate(op, a << spare, b << spare) >> spare;
    case Op::ctlz:
    case Op::cttz: return count_zeros(op, a, width, !flags.has(ir::Flag::zero_is_poison));
    case Op::ctpop:
      if (a.type() == kI32) return apply(op, zext(a));
      return zext64(apply(op, a.low()) + apply(op, zext(a).high()));
    case Op::bswap:
    case Op::bitreverse: return reverse(op, a, target) >> spare;
    case Op::fshl:
    case Op::fshr: return funnel_shift(op, width, a, b, operands[2]);
    default: return {};
  }
}

}  // namespace wk::legalize
