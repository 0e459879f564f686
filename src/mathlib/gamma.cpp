// Stirling's series from 8 on, the recurrence below that, and the reflection for negative numbers.
#include "mathlib/exponential.h"
#include "mathlib/special.h"
#include "mathlib/trigonometric.h"

namespace wk::mathlib {
namespace {

constexpr double kTiny = 0x1p-60;
constexpr double kHuge = 0x1p100;

// gamma(|x|) = e^logarithm / divisor. For a negative x that is 1 / gamma(x) instead.
struct Parts {
  Wide logarithm;
  Wide divisor;
};

Parts parts_of(Expr x) {
  const Expr size = abs(x);
  const Expr is_small = size < 8;
  const Wide y = exact_sum(size, select(is_small, x.like(8), 0));
  // The factors from x to x + 7, paired from the ends.
  const Wide ends = exact_sum(size, x.like(7)) * size;
  const Wide product = ends * (ends + 6) * (ends + 10) * (ends + 12);
  const Wide divisor = pick(is_small, product, widen(x.like(1)));

  const Wide inverse = widen(x.like(1)) / y;
  const Expr square = inverse.high * inverse.high;
  const Wide series = inverse * (wide_like(kTwelfth, x) + square * evaluate(kStirling, square));
  const Wide logarithm = (y + -0.5) * wide_log(y) - y + wide_like(kHalfLogTwoPi, x) + series;
  // gamma(x) gamma(-x) = -pi / (x sin(pi x))
  const auto reflect = [&] {
    return times_power_of_two(divisor * kHalfPi, 2) / (sin_pi(x) * size);
  };
  return {logarithm, branch(x < 0, reflect, [&] { return divisor; })};
}

Expr is_pole(Expr x) { return (x <= 0) & (trunc(x) == x); }

Expr lgamma_near_zero(Expr distance, const Constant& slope, const Polynomial& rest) {
  const Wide ratio = wide_like(slope, distance) + distance * evaluate(rest, distance);
  return (ratio * distance).high + 0;
}

}  // namespace

Expr tgamma(Expr x) {
  const auto [logarithm, divisor] = parts_of(clamp(x, 200.5));
  const auto [mantissa, exponent] = scaled_exp(logarithm);
  const Wide ratio = pick(x < 0, divisor, mantissa) / pick(x < 0, mantissa, divisor);
  Expr result = ldexp(ratio.high, negate_if(x < 0, exponent));
  result = select(x < -200, copysign(0, sin_pi(x).high), result);
  return select(abs(x) < kTiny, 1 / x, select(is_pole(x), kNaN, result));
}

Expr lgamma(Expr x) {
  const auto by_parts = [&] {
    const auto [logarithm, divisor] = parts_of(x);
    const Wide size = pick(divisor.high < 0, -divisor, divisor);
    return negate_if(x < 0, (logarithm - wide_log(size)).high);
  };
  const auto at_extremes = [&] {
    const Wide logarithm = wide_log(widen(abs(x)));
    return select(x > 1, ((logarithm + -1) * (x / kHuge)).high * kHuge, -logarithm.high);
  };
  const auto near_zeros = [&] {
    return select(x < 1.5, lgamma_near_zero(x - 1, kLgammaSlopeAt1, kLgammaAt1),
                  lgamma_near_zero(x - 2, kLgammaSlopeAt2, kLgammaAt2));
  };
  const Expr result = branch(abs(abs(x - 1.5) - 0.5) < 0.125, near_zeros, [&] {
    return branch((abs(x) < kTiny) | (x > kHuge), at_extremes, by_parts);
  });
  return select(is_pole(x) | is_infinite(x), kInfinity, result);
}

}  // namespace wk::mathlib
