#include "mathlib/complex.h"

#include "mathlib/exact.h"
#include "mathlib/exponential.h"
#include "mathlib/trigonometric.h"

namespace wk::mathlib {
namespace {

Expr is_infinite(Complex z) { return is_infinite(z.real) | is_infinite(z.imaginary); }
Expr is_finite(Complex z) { return is_finite(z.real) & is_finite(z.imaginary); }
Expr is_zero(Complex z) { return (z.real == 0) & (z.imaginary == 0); }
Complex conjugate(Complex z) { return {z.real, -z.imaginary}; }
Complex ldexp(Complex z, Expr exponent) {
  return {ldexp(z.real, exponent), ldexp(z.imaginary, exponent)};
}
Expr exponent_of(Complex z) { return exponent_of(at_least(abs(z.real), abs(z.imaginary))); }

Wide norm_of(Complex z) {
  return exact_product(z.real, z.real) + exact_product(z.imaginary, z.imaginary);
}

Complex plain_product(Complex z, Complex w) {
  return {z.real * w.real - z.imaginary * w.imaginary, z.real * w.imaginary + z.imaginary * w.real};
}

Complex times(Complex z, Operand factor) { return {z.real * factor, z.imaginary * factor}; }

// Only the direction of an infinite number, and a finite one without its NaNs.
Complex tamed(Complex z) {
  const auto part = [&](Expr x) {
    return select(is_infinite(x), copysign(1, x),
                  select(is_infinite(z) | is_nan(x), copysign(0, x), x));
  };
  return {part(z.real), part(z.imaginary)};
}

}  // namespace

Expr hypot(Expr x, Expr y) {
  const Complex z{x, y};
  const Expr exponent = exponent_of(z);
  return select(is_infinite(z), kInfinity,
                ldexp(sqrt(norm_of(ldexp(z, -exponent))).high, exponent));
}

Expr cabs(Complex z) { return hypot(z.real, z.imaginary); }
Expr carg(Complex z) { return atan2(z.imaginary, z.real); }

Complex cmul(Complex z, Complex w) {
  const Complex product = plain_product(z, w);
  const Expr overflows = is_infinite(times(z, w.real)) | is_infinite(times(z, w.imaginary));
  const Expr lost_infinity = is_nan(product.real) & is_nan(product.imaginary) &
                             (is_infinite(z) | is_infinite(w) | overflows);
  return branch(
      lost_infinity, [&] { return times(plain_product(tamed(z), tamed(w)), kInfinity); },
      [&] { return product; });
}

Complex cdiv(Complex z, Complex w) {
  const auto ordinary = [&]() -> Complex {
    const auto [a, b] = ldexp(z, -exponent_of(z));
    const Complex divisor = ldexp(w, -exponent_of(w));
    const auto [c, d] = divisor;
    const Wide norm = norm_of(divisor);
    const auto part = [&](Expr first, Expr second) {
      const Wide left = exact_product(first, c);
      const Wide right = exact_product(second, d);
      const Wide sum = left + right;
      return select(sum.high == 0, left.high + right.high, (sum / norm).high);
    };
    return ldexp(Complex{part(a, b), part(b, -a)}, exponent_of(z) - exponent_of(w));
  };
  const auto special = [&] {
    const Expr factor = select(is_infinite(z) & is_finite(w), kInfinity,
                               select(is_finite(z) & is_infinite(w), z.real.like(0), kNaN));
    const Complex direction = plain_product(
        times(tamed(z), select(is_finite(z), 0.25, factor.like(1))), conjugate(tamed(w)));
    return pick(is_zero(w), times(z, copysign(kInfinity, w.real)), times(direction, factor));
  };
  return branch(is_finite(z) & is_finite(w) & !is_zero(w), ordinary, special);
}

Complex csqrt(Complex z) {
  const auto [x, y] = z;
  const Expr halved = apply(ir::Op::ashr, exponent_of(z), {1});
  const Complex scaled = ldexp(z, halved * -2);
  const Wide mean = times_power_of_two(sqrt(norm_of(scaled)) + abs(scaled.real), 0.5);
  const Expr larger = select(is_infinite(z), kInfinity, ldexp(sqrt(mean).high, halved));
  const Expr smaller = select(is_infinite(y) | is_zero(z), abs(y), abs(y) / (larger + larger));
  return {select(x < 0, smaller, larger), copysign(select(x < 0, larger, smaller), y)};
}

Complex cexp(Complex z) {
  const auto [x, y] = z;
  const auto [mantissa, exponent] = scaled_exp(widen(x));
  const Circular turn = circular(y);
  const Complex result{scaled_product(mantissa.high, exponent, turn.cos.high),
                       select(y == 0, y, scaled_product(mantissa.high, exponent, turn.sin.high))};
  const Complex unturned = pick(x < 0, Complex{x.like(0), x.like(0)}, Complex{x, x.like(kNaN)});
  return pick(is_infinite(x) & !is_finite(y), unturned, result);
}

Complex clog(Complex z) {
  const Expr exponent = exponent_of(z);
  const Wide norm = norm_of(ldexp(z, -exponent));
  // Near the unit circle the norm's own rounding would be most of the result.
  const auto near_circle = [&] {
    const Wide first = exact_product(z.real, z.real);
    const Wide second = exact_product(z.imaginary, z.imaginary);
    const Wide excess = exact_sum(first.high, second.high) + -1 + first.low + second.low;
    return log_near_one(excess, exponent.like(0)).high;
  };
  const Expr twice = branch(abs(ldexp(norm.high, exponent * 2) - 1) < 0.25, near_circle,
                            [&] { return wide_log(norm, exponent * 2).high; });
  return {select(is_infinite(z), kInfinity, select(is_zero(z), -kInfinity, twice * 0.5)), carg(z)};
}

Complex cpow(Complex z, Complex w) {
  const Complex power = shared("cexp", cmul(w, shared("clog", z, clog)), cexp);
  return pick(is_zero(w), Complex{z.real.like(1), z.real.like(0)}, power);
}

Complex cpowi(Complex z, Expr power) {
  const Complex one{z.real.like(1), z.real.like(0)};
  const Complex product = repeated_product(z, one, power, cmul);
  return branch(power < 0, [&] { return cdiv(one, product); }, [&] { return product; });
}

}  // namespace wk::mathlib
