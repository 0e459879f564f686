// The circular functions and their inverses.
#pragma once

#include "mathlib/wide.h"

namespace wk::mathlib {

// rest + quarters * pi/2
struct Angle {
  Wide rest;
  Expr quarters;
};

struct Circular {
  Wide sin;
  Wide cos;
};

// Of any x that is not negative. The rest is at most a little above pi/4.
Angle reduce_angle(Expr x);
Circular circular(const Angle& angle);
Circular circular(Expr x);
Wide sin_pi(Expr x);  // sin(pi * x)

Expr sin(Expr x);
Expr cos(Expr x);
Expr tan(Expr x);
Expr asin(Expr x);
Expr acos(Expr x);
Expr atan(Expr x);
Expr atan2(Expr y, Expr x);

}  // namespace wk::mathlib
