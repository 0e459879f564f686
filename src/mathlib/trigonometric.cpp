#include "mathlib/trigonometric.h"

#include <cmath>
#include <numbers>

namespace wk::mathlib {
namespace {

using ir::kI32;
using ir::kI64;
using ir::Op;

// Cody and Waite's subtraction of a multiple of pi/2, part by part.
Angle reduce_moderate(Expr x) {
  const auto [first, second, third] = split(kHalfPi, x);
  const Expr quarters = rint(x * (2 * std::numbers::inv_pi));
  const Wide product = exact_product(quarters, second);
  const Wide rest = exact_sum(fma(-quarters, first, x), -product.high);
  return {ordered_sum(rest.high, rest.low - mad(quarters, third, product.low)), quarters.to(kI32)};
}

// The bits of 2/pi that follow the first `skipped`, which is at least -64. The highest word is
// first.
Exprs window_of_two_over_pi(Expr skipped, size_t words) {
  Writer& writer = *skipped.writer;
  const Expr table = writer.library.table(writer, "two_over_pi", kTwoOverPiBits);
  const auto load = [&](size_t word) {
    const Expr index = ((skipped + 64) >> 6) + static_cast<double>(word);
    const ir::MemoryAccess access{.align_log2 = 3, .flags = ir::AccessFlag::invariant};
    return writer.emit(Op::load, kI64, {writer.emit(Op::ptr_add, table.type(), {table, index}, 8)},
                       std::bit_cast<uint64_t>(access));
  };
  Exprs window;
  for (Expr word = load(0); window.size() < words;) {
    const Expr next = load(window.size() + 1);
    window.push_back(apply(Op::fshl, word, {next, skipped.to(kI64)}));
    word = next;
  }
  return window;
}

// Payne and Hanek's: x * 2/pi in fixed point, modulo 4, from the only bits of 2/pi that count.
Angle reduce_huge(Expr x) {
  const int fraction_bits = x.precision() - 1;
  const Expr bits = x.as(x.is_double() ? kI64 : kI32).to(kI64);
  const Expr significand =
      (bits & bits.with_bits(low_bits(fraction_bits))) | std::ldexp(1, fraction_bits);
  const int bias = x.is_double() ? 1023 : 127;
  const Expr exponent =
      ((bits >> fraction_bits).to(kI32) & (2 * bias + 1)) - (bias + fraction_bits);
  const Exprs window = window_of_two_over_pi(exponent - 2, x.is_double() ? 3 : 2);

  const Expr low_product = significand * window[1];
  const Expr low =
      x.is_double() ? low_product + apply(Op::umul_hi, significand, {window[2]}) : low_product;
  const Expr high = significand * window[0] + apply(Op::umul_hi, significand, {window[1]}) +
                    is_below_unsigned(low, low_product).to(kI64);

  // The signed fraction of a quarter turn, in pieces that convert exactly.
  Expr top = apply(Op::fshl, high, {low, 2});
  Expr bottom = low << 2;
  const double piece_bits = x.is_double() ? 31 : 22;
  Wide fraction;
  for (int piece = 1; piece <= (x.is_double() ? 4 : 3); ++piece) {
    const Expr whole = apply(piece == 1 ? Op::ashr : Op::lshr, top, {64 - piece_bits});
    const Expr number = whole.to(kI32).to(x.type()) * std::exp2(-piece * piece_bits);
    fraction = piece == 1 ? widen(number) : fraction + number;
    top = apply(Op::fshl, top, {bottom, piece_bits});
    bottom = bottom << piece_bits;
  }
  fraction.high = select(is_finite(x), fraction.high, kNaN);
  return {fraction * kHalfPi, ((high >> 61).to(kI32) + 1) >> 1};
}

// The angle from the x axis, or from its negative half, of a point in the first quadrant.
Expr angle_of(const Wide& y, const Wide& x, Operand is_mirrored) {
  const Expr is_steep = y.high > x.high;
  const Wide less = pick(is_steep, x, y);
  const Wide more = pick(is_steep, y, x);
  // atan(t) = pi/4 + atan((t - 1) / (t + 1))
  const Expr is_diagonal = less.high > more.high * (std::numbers::sqrt2 - 1);
  Wide t = pick(is_diagonal, less - more, less) / pick(is_diagonal, less + more, more);

  const Expr mirrored = is_mirrored.beside(is_steep);
  Expr half_quarters = select(is_diagonal, t.high.like(0.5), select(is_steep, t.high.like(1), 0));
  half_quarters = select(mirrored, 2 - half_quarters, half_quarters);
  t = pick(is_steep ^ mirrored, -t, t);
  const Expr square = t.high * t.high;
  const Expr tail = mad(t.high * square, evaluate(kAtan, square), mad(-square, t.low, t.low));
  const Wide base = wide_like(kHalfPi, t.high) * half_quarters;
  const Wide head = ordered_sum(base.high, t.high);
  return head.high + (head.low + base.low + tail);
}

Wide other_side(Expr x) { return sqrt(-exact_product(x, x) + 1); }

}  // namespace

Angle reduce_angle(Expr x) {
  return branch(
      x < (x.is_double() ? 0x1p30 : 0x1p15), [&] { return reduce_moderate(x); },
      [&] { return shared("reduce_huge", x, reduce_huge); });
}

Circular circular(const Angle& angle) {
  const auto [r, r_low] = angle.rest;
  const Expr square = r * r;
  const Wide parabola = ordered_sum(r.like(1), square * -0.5);
  const Wide sine = ordered_sum(r, mad(r * square, evaluate(kSin, square), r_low * parabola.high));
  const Wide cosine = ordered_sum(
      parabola.high, mad(square * square, evaluate(kCos, square), mad(-r, r_low, parabola.low)));
  const auto turned = [&](Expr quarters) {
    const Wide size = pick((quarters & 1) != 0, cosine, sine);
    return pick((quarters & 2) != 0, -size, size);
  };
  return {turned(angle.quarters), turned(angle.quarters + 1)};
}

Circular circular(Expr x) {
  const Circular both = circular(reduce_angle(abs(x)));
  return {pick(has_sign(x), -both.sin, both.sin), both.cos};
}

Wide sin_pi(Expr x) {
  const Expr turn = x - 2 * rint(x * 0.5);
  const Expr quarters = rint(turn * 2);
  return circular({wide_like(kHalfPi, x) * (turn * 2 - quarters), quarters.to(kI32)}).sin;
}

Expr sin(Expr x) { return circular(x).sin.high; }
Expr cos(Expr x) { return circular(x).cos.high; }

Expr tan(Expr x) {
  const Circular both = circular(x);
  return select(x == 0, x, (both.sin / both.cos).high);
}

Expr asin(Expr x) { return copysign(angle_of(widen(abs(x)), other_side(x), 0), x); }
Expr acos(Expr x) { return angle_of(other_side(x), widen(abs(x)), x < 0); }

Expr atan(Expr x) {
  return copysign(angle_of(widen(at_most(abs(x), 0x1p60)), widen(x.like(1)), 0), x);
}

Expr atan2(Expr y, Expr x) {
  const Expr has_infinity = is_infinite(y) | is_infinite(x);
  const auto side = [&](Expr v) {
    return select(has_infinity, select(is_infinite(v), 1, abs(v) * 0), abs(v));
  };
  const Expr rise = side(y);
  const Expr run = select((y == 0) & (x == 0), 1, side(x));
  const Expr scale = 1 - exponent_of(at_least(rise, run));
  return copysign(angle_of(widen(ldexp(rise, scale)), widen(ldexp(run, scale)), has_sign(x)), y);
}

}  // namespace wk::mathlib
