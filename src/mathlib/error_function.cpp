#include <numbers>

#include "mathlib/exponential.h"
#include "mathlib/special.h"

namespace wk::mathlib {
namespace {

constexpr double kLarge = 0x1p60;
constexpr double kNoTailLeft = 30;

// e^(x^2) erfc(x) from 0 to kLarge. Times 1 + 2x it is nearly flat (Shepherd and Laframboise,
// 1981).
Wide scaled_tail(Expr x) {
  const Expr t = (exact_sum(x, x.like(-4)) / exact_sum(x, x.like(4))).high;
  return ordered_sum(x.like(1), evaluate(kErfcScaled, t)) / exact_sum(x.like(1), x + x);
}

// erfc(|x|)
Wide tail(Expr x) {
  const Expr size = at_most(abs(x), kNoTailLeft);
  const Scaled bell = scaled_exp(-exact_product(size, size));
  return ldexp(bell.mantissa * scaled_tail(size), bell.exponent);
}

// For |x| up to 1.
Expr erf_near_zero(Expr x) { return mad(x, evaluate(kErf, x * x), x); }

}  // namespace

Expr erf(Expr x) {
  return branch(
      abs(x) < 1, [&] { return erf_near_zero(x); },
      [&] { return copysign((-tail(x) + 1).high, x); });
}

Expr erfc(Expr x) {
  return branch(
      abs(x) < 0.5, [&] { return 1 - erf_near_zero(x); },
      [&] {
        const Wide upper = tail(x);
        return select(x < 0, (-upper + 2).high, upper.high);
      });
}

Expr erfc_scaled(Expr x) {
  const Wide upper = scaled_tail(at_most(abs(x), kLarge));
  const auto reflect = [&] {
    // Flang's runtime gives HUGE below this bound, for either kind.
    constexpr double kLeast = -26.628;
    const Expr huge = x.like(x.is_double() ? std::numeric_limits<double>::max()
                                           : std::numeric_limits<float>::max());
    const auto [mantissa, exponent] = scaled_exp(exact_product(x, x));
    const Wide difference = mantissa - ldexp(upper, -exponent - 1);
    return select(x < kLeast, huge, ldexp(difference.high, exponent + 1));
  };
  return branch(x < 0, reflect,
                [&] { return select(x > kLarge, std::numbers::inv_sqrtpi / x, upper.high); });
}

}  // namespace wk::mathlib
