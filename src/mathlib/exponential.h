// Exponentials, logarithms, powers and the hyperbolic functions.
#pragma once

#include "mathlib/wide.h"

namespace wk::mathlib {

// mantissa * 2^exponent, which may lie beyond the range of floats.
struct Scaled {
  Expr rounded() const { return ldexp(mantissa.high, exponent); }

  Wide mantissa;
  Expr exponent;
};

// sinh and cosh, each times 2^exponent.
struct Hyperbolic {
  Expr sinh;
  Expr cosh;
  Expr exponent;
};

Scaled scaled_exp(const Wide& x);
Hyperbolic scaled_hyperbolic(Expr x);
// log((1 + excess) * 2^exponent), where 1 + excess is within a factor of sqrt(2) of 1.
Wide log_near_one(const Wide& excess, Expr exponent);
// log(x * 2^exponent) of a positive, finite x, with ten bits to spare.
Wide wide_log(const Wide& x, Operand exponent = 0);

Expr exp(Expr x);
Expr exp2(Expr x);
Expr exp10(Expr x);
Expr expm1(Expr x);
Expr log(Expr x);
Expr log2(Expr x);
Expr log10(Expr x);
Expr log1p(Expr x);
Expr pow(Expr x, Expr y);
Expr cbrt(Expr x);
Expr sinh(Expr x);
Expr cosh(Expr x);
Expr tanh(Expr x);
Expr asinh(Expr x);
Expr acosh(Expr x);
Expr atanh(Expr x);

}  // namespace wk::mathlib
