// The inverses follow Kahan, "Branch Cuts for Complex Elementary Functions" (1987).
#include <numbers>

#include "mathlib/complex.h"
#include "mathlib/exponential.h"
#include "mathlib/trigonometric.h"

namespace wk::mathlib {
namespace {

// Beyond it 1 is lost beside z.
constexpr double kLarge = 0x1p60;

// Each circular function that is odd is its hyperbolic one, mirrored in the diagonal.
Complex swapped(Complex z) { return {z.imaginary, z.real}; }
Expr is_large(Complex z) { return (abs(z.real) > kLarge) | (abs(z.imaginary) > kLarge); }

// A zero on either side wins over a NaN on the other.
Expr product_with_zeros(Expr size, Expr exponent, Expr turn) {
  const Expr zero = negate_if(has_sign(size) ^ has_sign(turn), size.like(0));
  return select((size == 0) | (turn == 0), zero, scaled_product(size, exponent, turn));
}

// asin(z) has the real part atan2(x, run), and acos(z) has atan2(run, x).
struct Inverse {
  Expr run;
  Expr height;  // The size of either imaginary part.
};

Inverse inverse_parts(Complex z) {
  const Expr x = z.real;
  const Expr y = abs(z.imaginary);
  const auto far = [&]() -> Inverse {
    const Expr height = shared("clog", z, clog).real + std::numbers::ln2;
    return {y, height};
  };
  const auto near = [&]() -> Inverse {
    const Complex less = shared("csqrt", Complex{1 - x, y}, csqrt);
    const Complex more = shared("csqrt", Complex{1 + x, y}, csqrt);
    const Expr run = mad(less.real, more.real, less.imaginary * more.imaginary);
    return {run, asinh(mad(less.real, more.imaginary, less.imaginary * more.real))};
  };
  return branch(is_large(z), far, near);
}

}  // namespace

Complex csinh(Complex z) {
  const auto [sinh, cosh, exponent] = scaled_hyperbolic(z.real);
  const Circular turn = circular(z.imaginary);
  return {select(is_infinite(z.real) & !is_finite(z.imaginary), z.real,
                 product_with_zeros(sinh, exponent, turn.cos.high)),
          product_with_zeros(cosh, exponent, turn.sin.high)};
}

Complex ccosh(Complex z) {
  const auto [sinh, cosh, exponent] = scaled_hyperbolic(z.real);
  const Circular turn = circular(z.imaginary);
  return {select(is_infinite(z.real) & !is_finite(z.imaginary), kInfinity,
                 scaled_product(cosh, exponent, turn.cos.high)),
          product_with_zeros(sinh, exponent, turn.sin.high)};
}

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y)
Complex ctanh(Complex z) {
  const auto [x, y] = z;
  const auto [sinh, cosh, exponent] = scaled_hyperbolic(x);
  const auto [sin, cos] = circular(y);
  const Expr divisor = mad(sinh, sinh, ldexp(cos.high * cos.high, exponent * -2));
  const Expr real = select(x == 0, x, sinh * cosh / divisor);
  const Expr imaginary = select(y == 0, y, ldexp((sin * cos).high / divisor, exponent * -2));
  return pick(is_infinite(x) & !is_finite(y), Complex{copysign(1, x), copysign(0, y)},
              Complex{real, imaginary});
}

Complex csin(Complex z) { return swapped(csinh(swapped(z))); }
Complex ccos(Complex z) { return ccosh({-z.imaginary, z.real}); }
Complex ctan(Complex z) { return swapped(ctanh(swapped(z))); }

Complex casin(Complex z) {
  const Inverse parts = inverse_parts(z);
  return {select(z.real == 0, z.real, atan2(z.real, parts.run)),
          copysign(parts.height, z.imaginary)};
}

Complex cacos(Complex z) {
  const Inverse parts = inverse_parts(z);
  return {select(z.real == 0, kHalfPi.high, atan2(parts.run, z.real)),
          -copysign(parts.height, z.imaginary)};
}

Complex casinh(Complex z) { return swapped(casin(swapped(z))); }

Complex cacosh(Complex z) {
  const auto [angle, height] = cacos(z);
  return {abs(height), copysign(angle, z.imaginary)};
}

Complex catanh(Complex z) {
  const Expr x = abs(z.real);
  const Expr y = abs(z.imaginary);
  const auto far = [&]() -> Complex {
    const Expr radius = hypot(x * 0.5, y * 0.5);
    return {select(radius == kInfinity, 0, x * 0.25 / radius / radius),
            select(is_nan(y) | (is_nan(x) & is_finite(y)), x.like(kNaN), kHalfPi.high)};
  };
  const auto near = [&]() -> Complex {
    // Beside the pole the square of y may underflow.
    const Expr is_at_pole = (x == 1) & (y < 1 / kLarge);
    const Expr real = branch(
        is_at_pole, [&] { return (std::numbers::ln2 - log(y)) * 0.5; },
        [&] { return log1p(4 * x / mad(1 - x, 1 - x, y * y)) * 0.25; });
    const Wide square = exact_product(y, y);
    const Expr run = (-exact_product(x, x) + 1 + -square.high + -square.low).high;
    return {select(x == 0, x, real), atan2(y + y, run) * 0.5};
  };
  const auto [real, imaginary] = branch(is_large(z), far, near);
  return {copysign(real, z.real), copysign(imaginary, z.imaginary)};
}

Complex catan(Complex z) { return swapped(catanh(swapped(z))); }

}  // namespace wk::mathlib
