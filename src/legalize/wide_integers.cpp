#include "legalize/wide_integers.h"

#include "legalize/integers.h"

namespace wk::legalize {
namespace {

using ir::Op;
using ir::Predicate;

Term as_number(Term flag) { return zext64(select(flag, flag.folder->i32(1), flag.folder->i32(0))); }

Limbs choose(Term condition, Limbs a, const Limbs& b) {
  for (size_t i = 0; i < a.size(); ++i) a[i] = select(condition, a[i], b[i]);
  return a;
}

Limbs bitwise(Op op, Limbs a, const Limbs& b) {
  for (size_t i = 0; i < a.size(); ++i) a[i] = apply(op, a[i], b[i]);
  return a;
}

Limbs add_or_subtract(Op op, Limbs a, const Limbs& b) {
  Term carry = a[0].folder->constant(ir::kI1, 0);
  const Predicate wrapped = op == Op::add ? Predicate::ult : Predicate::ugt;
  const auto wraps = [&](Term result, Term from) {
    return result.same(from) ? carry.like(0) : compare(wrapped, result, from);
  };
  for (size_t i = 0; i < a.size(); ++i) {
    const Term partial = apply(op, a[i], b[i]);
    const Term total = apply(op, partial, as_number(carry));
    carry = wraps(partial, a[i]) | wraps(total, partial);
    a[i] = total;
  }
  return a;
}

Limbs multiply(const Limbs& a, const Limbs& b) {
  const Limbs zeros(a.size(), a[0].like(0));
  // Two sign-extended limbs need only one signed product.
  if (a.size() == 2 && a[1].same(sign_mask(a[0])) && b[1].same(sign_mask(b[0]))) {
    return {a[0] * b[0], multiply_high(a[0], b[0], true)};
  }
  Limbs sum = zeros;
  for (size_t i = 0; i < a.size(); ++i) {
    Limbs low = zeros;
    Limbs high = zeros;
    for (size_t j = 0; i + j < a.size() && !a[i].is(0); ++j) {
      if (b[j].is(0)) continue;
      low[i + j] = a[i] * b[j];
      if (i + j + 1 < a.size()) high[i + j + 1] = multiply_high(a[i], b[j], false);
    }
    sum = add_or_subtract(Op::add, add_or_subtract(Op::add, low, high), sum);
  }
  return sum;
}

// Whole limbs move first, one bit of the amount at a time.
Limbs shift(Op op, Limbs a, unsigned width, Term amount) {
  const auto count = static_cast<int>(a.size());
  if (op != Op::shl) a = extend_limbs(a, width, count, op == Op::ashr);
  const Term fill = op == Op::ashr ? sign_mask(a.back()) : a[0].like(0);
  const auto source = [&](int index, int distance) {
    index += op == Op::shl ? -distance : distance;
    return index >= 0 && index < count ? a[index] : fill;
  };
  Limbs moved(count);
  for (int distance = 1; distance < count; distance *= 2) {
    for (int i = 0; i < count; ++i) moved[i] = source(i, distance);
    a = choose(compare(Predicate::ne, amount & (64 * distance), 0), moved, a);
  }
  for (int i = 0; i < count; ++i) {
    moved[i] = op == Op::shl ? a[i] << amount | source(i, 1) >> 1 >> ~amount
                             : a[i] >> amount | source(i, 1) << 1 << ~amount;
  }
  return moved;
}

Limbs count_bits(Op op, Limbs a, unsigned width, const Target& target) {
  a = extend_limbs(a, width, a.size(), false);
  Term total = a[0].folder->i32(0);
  for (size_t step = 0; step < a.size(); ++step) {
    const size_t i = op == Op::cttz ? a.size() - 1 - step : step;
    const unsigned limb_width = std::min<unsigned>(64, width - 64 * i);
    const Term count = lower_integer(op, limb_width, {&a[i], 1}, {}, target).low();
    total = op == Op::ctpop ? total + count
                            : select(compare(Predicate::eq, a[i], 0), total + limb_width, count);
  }
  return extend_limbs({zext64(total)}, 64, a.size(), false);
}

// Horner's rule over 16-bit digits, which keeps each step within an i32.
Term modulo_width(Limbs x, unsigned width) {
  if (std::has_single_bit(width)) return x[0].low() & (width - 1);
  x = extend_limbs(x, width, x.size(), false);
  Term rest = x[0].folder->i32(0);
  for (size_t digit = 4 * x.size(); digit-- > 0;) {
    rest = divide(Op::urem, rest << 16 | ((x[digit / 4] >> digit % 4 * 16).low() & 0xffff),
                  rest.like(width), {});
  }
  return rest;
}

Limbs saturate(Op op, unsigned width, const Limbs& a, const Limbs& b) {
  const bool adds = op == Op::uadd_sat || op == Op::sadd_sat;
  const Limbs result = add_or_subtract(adds ? Op::add : Op::sub, a, b);
  const Limbs zeros(a.size(), a[0].like(0));
  const Limbs ones(a.size(), a[0].like(-1));
  const auto holds = [&](Predicate predicate, const Limbs& x, const Limbs& y) {
    return compare_wide_integers(predicate, width, x, y);
  };
  if (op == Op::uadd_sat) return choose(holds(Predicate::ult, result, a), ones, result);
  if (op == Op::usub_sat) return choose(holds(Predicate::ult, a, b), zeros, result);
  const Limbs largest = shift(Op::lshr, ones, width, a[0].folder->i32(1));
  const Limbs limit =
      choose(holds(Predicate::slt, a, zeros), bitwise(Op::bit_xor, largest, ones), largest);
  return choose(
      holds(adds ? Predicate::slt : Predicate::sgt, b, zeros) ^ holds(Predicate::slt, result, a),
      limit, result);
}

}  // namespace

Limbs extend_limbs(Limbs limbs, unsigned width, size_t count, bool is_signed) {
  const unsigned top_width = width - 64 * (limbs.size() - 1);
  const Term top = limbs.back() =
      is_signed ? sign_extend(limbs.back(), top_width) : zero_extend(limbs.back(), top_width);
  limbs.resize(count, is_signed ? sign_mask(top) : top.like(0));
  return limbs;
}

Term compare_wide_integers(Predicate predicate, unsigned width, Limbs a, Limbs b) {
  a = extend_limbs(a, width, a.size(), is_signed(predicate));
  b = extend_limbs(b, width, b.size(), is_signed(predicate));
  constexpr int kSignedDistance =
      static_cast<int>(Predicate::sgt) - static_cast<int>(Predicate::ugt);
  const auto low_predicate = static_cast<Predicate>(static_cast<int>(predicate) -
                                                    (is_signed(predicate) ? kSignedDistance : 0));
  Term result = compare(low_predicate, a[0], b[0]);
  for (size_t i = 1; i < a.size(); ++i) {
    result = select(compare(Predicate::eq, a[i], b[i]), result,
                    compare(i + 1 == a.size() ? predicate : low_predicate, a[i], b[i]));
  }
  return result;
}

Limbs lower_wide_integer(Op op, unsigned width, std::span<const Limbs> operands,
                         const Target& target) {
  const Limbs& a = operands[0];
  const Limbs& b = operands.back();
  const auto pick = [&](Predicate picks_a) {
    return choose(compare_wide_integers(picks_a, width, a, b), a, b);
  };
  Folder& folder = *a[0].folder;
  switch (op) {
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return bitwise(op, a, b);
    case Op::add:
    case Op::sub: return add_or_subtract(op, a, b);
    case Op::mul: return multiply(a, b);
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return shift(op, a, width, b[0].low());
    case Op::uadd_sat:
    case Op::usub_sat:
    case Op::sadd_sat:
    case Op::ssub_sat: return saturate(op, width, a, b);
    case Op::smin: return pick(Predicate::slt);
    case Op::smax: return pick(Predicate::sgt);
    case Op::umin: return pick(Predicate::ult);
    case Op::umax: return pick(Predicate::ugt);
    case Op::abs: {
      const Limbs sign = shift(Op::ashr, a, width, folder.i32(width - 1));
      return add_or_subtract(Op::sub, bitwise(Op::bit_xor, a, sign), sign);
    }
    case Op::umul_hi:
    case Op::smul_hi: {
      const auto doubled = [&](const Limbs& x) {
        return extend_limbs(x, width, 2 * x.size(), op == Op::smul_hi);
      };
      Limbs high =
          shift(Op::lshr, multiply(doubled(a), doubled(b)), 128 * a.size(), folder.i32(width));
      high.resize(a.size());
      return high;
    }
    case Op::ctlz:
    case Op::cttz:
    case Op::ctpop: return count_bits(op, a, width, target);
    case Op::bswap:
    case Op::bitreverse: {
      Limbs reversed(a.rbegin(), a.rend());
      for (Term& limb : reversed) limb = lower_integer(op, 64, {&limb, 1}, {}, target);
      return shift(Op::lshr, reversed, 64 * a.size(), folder.i32(64 * a.size() - width));
    }
    case Op::fshl:
    case Op::fshr: {
      const Term amount = modulo_width(b, width);
      const Term rest = amount.like(width - 1) - amount;
      const Term one = amount.like(1);
      if (op == Op::fshl) {
        return bitwise(Op::bit_or, shift(Op::shl, a, width, amount),
                       shift(Op::lshr, shift(Op::lshr, operands[1], width, one), width, rest));
      }
      return bitwise(Op::bit_or, shift(Op::shl, shift(Op::shl, a, width, one), width, rest),
                     shift(Op::lshr, operands[1], width, amount));
    }
    default: return {};
  }
}

}  // namespace wk::legalize
