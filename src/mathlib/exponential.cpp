#include "mathlib/exponential.h"

#include <cmath>
#include <numbers>

namespace wk::mathlib {
namespace {

using ir::Op;

// Beyond it e^x is out of range, even times the least or the greatest float.
double exp_limit(Expr x) { return x.is_double() ? 2200 : 300; }
// Below it x^2 is lost beside 1, and above its reciprocal 1 is lost beside x^2.
double negligible(Expr x) { return x.is_double() ? 0x1p-28 : 0x1p-13; }

// Its high part is so short that a product with an exponent is exact.
Wide short_ln2(Expr x) {
  const int bits = x.is_double() ? 40 : 14;
  const double high = std::ldexp(std::rint(std::ldexp(kLn2.high, bits)), -bits);
  return {x.like(high), x.like(kLn2.high - high + kLn2.middle)};
}

// e^x = (1 + mantissa) * 2^exponent
Scaled reduce_exp(const Wide& x) {
  const Expr bounded = clamp(x.high, exp_limit(x.high));
  const Expr whole = rint(bounded * std::numbers::log2e);
  const Wide ln2 = short_ln2(whole);
  const Expr low = select(bounded == x.high, x.low, 0);
  const Wide r = exact_sum(mad(-whole, ln2.high, bounded), mad(-whole, ln2.low, low));
  const Expr tail = mad(r.high * r.high, evaluate(kExp, r.high), mad(r.low, r.high, r.low));
  return {ordered_sum(r.high, tail), whole.to(ir::kI32)};
}

Expr exp_of_product(Expr x, const Constant& factor) {
  return scaled_exp(wide_like(factor, x) * clamp(x, 2 * exp_limit(x))).rounded();
}

struct Growth {
  Wide difference;  // e^x - e^-x and e^x + e^-x, each over 2^exponent.
  Wide sum;
  Expr exponent;
};

Growth growth_of(Expr x) {
  const auto [rising, exponent] = scaled_exp(widen(abs(x)));
  const Wide falling = ldexp(widen(x.like(1)) / rising, exponent * -2);
  return {rising - falling, rising + falling, exponent};
}

// An odd function that is x near zero.
Expr odd_result(Expr x, Expr magnitude) {
  return select(abs(x) < negligible(x), x, copysign(magnitude, x));
}

// x = mantissa * 2^exponent, with the mantissa within a factor of sqrt(2) of 1.
std::pair<Expr, Expr> normalize(Expr x) {
  const Expr mantissa = mantissa_of(x);
  const Expr is_low = mantissa < std::numbers::sqrt2 / 2;
  return {select(is_low, mantissa + mantissa, mantissa), exponent_of(x) - is_low.to(ir::kI32)};
}

Expr log_result(Expr x, Expr result) {
  return select(x > 0, select(x == kInfinity, x, result), select(x == 0, x.like(-kInfinity), kNaN));
}

// log(x + sqrt(x^2 + sign))
Expr inverse_hyperbolic(Expr x, double sign) {
  const Expr is_large = x > 1 / negligible(x);
  const Wide sum = sqrt(exact_product(x, x) + sign) + x;
  return select(x < kInfinity, wide_log(pick(is_large, widen(x), sum), is_large.to(ir::kI32)).high,
                x);
}

}  // namespace

Scaled scaled_exp(const Wide& x) {
  const auto [excess, exponent] = reduce_exp(x);
  const Wide sum = ordered_sum(x.high.like(1), excess.high);
  return {ordered_sum(sum.high, sum.low + excess.low), exponent};
}

// The back ends have good exponentials and logarithms of f32.
Expr exp(Expr x) { return x.is_double() ? scaled_exp(widen(x)).rounded() : apply(Op::exp, x); }
Expr exp2(Expr x) { return x.is_double() ? exp_of_product(x, kLn2) : apply(Op::exp2, x); }
Expr exp10(Expr x) { return exp_of_product(x, kLn10); }

Expr expm1(Expr x) {
  const auto [excess, exponent] = reduce_exp(widen(at_least(x, -50)));
  const Wide sum = exact_sum(x.like(1), -ldexp(x.like(1), -exponent)) + excess;
  return select(x == 0, x, ldexp(sum.high, exponent));
}

// log(1 + f) = 2 atanh(s) = 2s + 2/3 s^3 + ..., with s = f / (2 + f).
Wide log_near_one(const Wide& excess, Expr exponent) {
  const Wide s = excess / (excess + 2);
  const Wide square = s * s;
  const Wide series = wide_like(kTwoThirds, s.high) + square.high * evaluate(kLog, square.high);
  const Expr whole = exponent.to(s.high.type());
  const Wide sum = times_power_of_two(s, 2) + s * square * series;
  return wide_like(kLn2, whole) * whole + sum;
}

Wide wide_log(const Wide& x, Operand exponent) {
  const auto [mantissa, own] = normalize(x.high);
  return log_near_one(exact_sum(mantissa - 1, ldexp(x.low, -own)), own + exponent);
}

// With f and s as above, 2s = f - f^2/2 + s f^2/2, so that only small terms are rounded.
Expr log(Expr x) {
  if (!x.is_double()) return apply(Op::log, x);
  const auto [mantissa, exponent] = normalize(x);
  const Expr f = mantissa - 1;
  const Expr s = f * reciprocal(f + 2);
  const Expr square = s * s;
  const Expr half_square = f * f * 0.5;
  const Expr series =
      mad(square, mad(square, evaluate(kLog, square), kTwoThirds.high), half_square);
  const Expr whole = exponent.to(x.type());
  const Wide ln2 = short_ln2(x);
  const Wide head = ordered_sum(whole * ln2.high, f);
  return log_result(x, head.high + (mad(s, series, mad(whole, ln2.low, head.low)) - half_square));
}

Expr log2(Expr x) {
  return x.is_double() ? log_result(x, (wide_log(widen(x)) * kLog2E).high) : apply(Op::log2, x);
}

// Programs count digits with it, so it must be exact at the powers of ten.
Expr log10(Expr x) { return log_result(x, (wide_log(widen(x)) * kLog10E).high); }

Expr log1p(Expr x) {
  const Wide sum = exact_sum(x.like(1), x);
  return select(abs(x) < std::ldexp(0.5, -x.precision()), x,
                log_result(sum.high, wide_log(sum).high));
}

Expr pow(Expr x, Expr y) {
  const Expr size = abs(x);
  // Beyond this bound even the neighbours of 1 go out of range.
  const Expr bounded = clamp(y, std::ldexp(1, x.precision() + 12));
  Expr result = scaled_exp(wide_log(widen(size)) * bounded).rounded();
  const Expr is_extreme = (size == 0) | (size == kInfinity);
  result = select(is_extreme, select((size == 0) ^ (y < 0), x.like(0), kInfinity), result);
  const Expr is_whole = trunc(y) == y;
  result = select(is_whole & is_odd(y), copysign(result, x), result);
  result = select(((x < 0) & !(is_extreme | is_whole)) | is_nan(x) | is_nan(y), kNaN, result);
  return select((y == 0) | (x == 1), 1, result);
}

Expr cbrt(Expr x) {
  const Wide third = times_power_of_two(wide_log(widen(abs(x))) * kTwoThirds, 0.5);
  return select((x != 0) & is_finite(x), copysign(scaled_exp(third).rounded(), x), x);
}

Hyperbolic scaled_hyperbolic(Expr x) {
  const Growth growth = growth_of(x);
  return {odd_result(x, growth.difference.high * 0.5), growth.sum.high * 0.5, growth.exponent};
}

Expr sinh(Expr x) {
  const Hyperbolic both = scaled_hyperbolic(x);
  return ldexp(both.sinh, both.exponent);
}

Expr cosh(Expr x) {
  const Hyperbolic both = scaled_hyperbolic(x);
  return ldexp(both.cosh, both.exponent);
}

Expr tanh(Expr x) {
  const Growth growth = growth_of(x);
  return odd_result(x, (growth.difference / growth.sum).high);
}

Expr asinh(Expr x) { return odd_result(x, inverse_hyperbolic(abs(x), 1)); }
Expr acosh(Expr x) { return select(x < 1, kNaN, inverse_hyperbolic(x, -1)); }

Expr atanh(Expr x) {
  const Expr size = abs(x);
  const Expr one = x.like(1);
  const Expr inside = wide_log(ordered_sum(one, size) / ordered_sum(one, -size)).high * 0.5;
  return odd_result(x, select(size < 1, inside, select(size == 1, x.like(kInfinity), kNaN)));
}

}  // namespace wk::mathlib
