#include "mathlib/exact.h"

namespace wk::mathlib {
namespace {

Expr if_finite(Expr x, Expr result) { return select(is_finite(x), result, kNaN); }

}  // namespace

Expr powi(Expr x, Expr power) {
  const Expr product = repeated_product(x, x.like(1), power, [](Expr a, Expr b) { return a * b; });
  return branch(power < 0, [&] { return 1 / product; }, [&] { return product; });
}

// Long division, with as many bits in each digit as a float holds exactly.
Expr fmod(Expr x, Expr y) {
  const Expr divisor = abs(y);
  const auto step = [&](Expr rest) {
    const Expr gap = exponent_of(rest) - exponent_of(divisor) - (x.precision() - 2);
    const Expr level = ldexp(divisor, at_least(gap, 0));
    const Expr left = fma(-trunc(rest / level), level, rest);
    return select(left < 0, left + level, left);
  };
  const Expr start = select(is_finite(x) & (divisor > 0), abs(x), kNaN);
  return copysign(loop(start, [&](Expr rest) { return rest >= divisor; }, step), x);
}

Expr remainder(Expr x, Expr y) {
  const Expr divisor = abs(y);
  const Expr rest = fmod(abs(x), divisor + divisor);
  const Expr once = rest - divisor;
  const Expr reduced = select(once + once >= divisor, once - divisor, once);
  return negate_if(has_sign(x), select(rest + rest > divisor, reduced, rest));
}

Expr nextafter(Expr x, Expr toward) {
  const Expr bits = x.as(ir::Type::integer(x.type().width()));
  const Expr moved = select((x < toward) ^ (x < 0), bits + 1, bits - 1).as(x.type());
  const Expr next = select(x == 0, copysign(x.with_bits(1), toward), moved);
  return select(is_nan(x) | is_nan(toward), kNaN, select(x == toward, toward, next));
}

Expr mod(Expr a, Expr p) {
  trap_if(p == 0);
  return fmod(a, p);
}

Expr modulo(Expr a, Expr p) {
  const Expr rest = mod(a, p);
  return if_finite(p, select(rest == 0, copysign(0, p), select((a < 0) ^ (p < 0), rest + p, rest)));
}

Expr exponent(Expr x, ir::Type result) {
  const Expr finite = exponent_of(x).to(result);
  return select(is_finite(x), finite, finite.with_bits(low_bits(result.width() - 1)));
}

Expr fraction(Expr x) { return if_finite(x, mantissa_of(x)); }
Expr scale(Expr x, Expr power) { return ldexp(x, clamp(power, 1 << 16).to(ir::kI32)); }
Expr set_exponent(Expr x, Expr power) { return scale(fraction(x), power); }

Expr spacing(Expr x) {
  const int least = x.is_double() ? -1022 : -126;
  const Expr power = select(x == 0, least, at_least(exponent_of(x) - x.precision(), least));
  return if_finite(x, ldexp(x.like(1), power));
}

Expr rrspacing(Expr x) {
  return abs(fraction(x)) * static_cast<double>(int64_t{1} << x.precision());
}

}  // namespace wk::mathlib
