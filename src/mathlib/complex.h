// Complex functions, with the branch cuts and special values of C's annex G.
#pragma once

#include "mathlib/expr.h"

namespace wk::mathlib {

struct Complex {
  Expr real;
  Expr imaginary;
};

Expr hypot(Expr x, Expr y);
Expr cabs(Complex z);
Expr carg(Complex z);
Complex cmul(Complex z, Complex w);
Complex cdiv(Complex z, Complex w);
Complex csqrt(Complex z);
Complex cexp(Complex z);
Complex clog(Complex z);
Complex cpow(Complex z, Complex w);
Complex cpowi(Complex z, Expr power);

Complex csin(Complex z);
Complex ccos(Complex z);
Complex ctan(Complex z);
Complex csinh(Complex z);
Complex ccosh(Complex z);
Complex ctanh(Complex z);
Complex casin(Complex z);
Complex cacos(Complex z);
Complex catan(Complex z);
Complex casinh(Complex z);
Complex cacosh(Complex z);
Complex catanh(Complex z);

// number * 2^exponent * factor, where only the result may overflow or underflow.
inline Expr scaled_product(Expr number, Expr exponent, Expr factor) {
  return ldexp(mantissa_of(number) * mantissa_of(factor),
               exponent + exponent_of(number) + exponent_of(factor));
}

}  // namespace wk::mathlib
