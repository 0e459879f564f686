// The error functions, and in f64 alone the gamma and Bessel functions.
#pragma once

#include "mathlib/expr.h"

namespace wk::mathlib {

Expr erf(Expr x);
Expr erfc(Expr x);
Expr erfc_scaled(Expr x);

Expr tgamma(Expr x);
Expr lgamma(Expr x);

Expr j0(Expr x);
Expr j1(Expr x);
Expr y0(Expr x);
Expr y1(Expr x);
Expr jn(Expr order, Expr x);
Expr yn(Expr order, Expr x);

}  // namespace wk::mathlib
