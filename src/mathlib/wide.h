// Numbers of twice the precision, each the sum of two floats (Dekker, 1971), and polynomials.
//
// No step guards against infinities. Divisors and radicands must be far from the ends of the range.
#pragma once

#include "mathlib/coefficients.h"
#include "mathlib/expr.h"

namespace wk::mathlib {

struct Wide {
  Expr high;  // The sum, rounded.
  Expr low;
};

inline Wide widen(Expr x) { return {x, x.like(0)}; }
Wide exact_sum(Expr a, Expr b);
Wide ordered_sum(Expr larger, Expr smaller);  // The same, in half the steps.
Wide exact_product(Expr a, Expr b);

// The constant as three floats of the model's type, the largest first.
std::array<Expr, 3> split(const Constant& constant, Expr model);
Wide wide_like(const Constant& constant, Expr model);

inline Wide operator-(const Wide& x) { return {-x.high, -x.low}; }
Wide operator+(const Wide& a, Operand b);
Wide operator+(const Wide& a, const Wide& b);
inline Wide operator-(const Wide& a, const Wide& b) { return a + -b; }
Wide operator*(const Wide& a, Expr b);
Wide operator*(const Wide& a, const Wide& b);
inline Wide operator*(const Wide& a, const Constant& b) { return a * wide_like(b, a.high); }
Wide operator/(const Wide& a, const Wide& b);
Wide sqrt(const Wide& x);  // Also of zero.
inline Wide times_power_of_two(const Wide& x, Operand power) {
  return {x.high * power, x.low * power};
}
inline Wide ldexp(const Wide& x, Expr exponent) {
  return {ldexp(x.high, exponent), ldexp(x.low, exponent)};
}

Expr reciprocal(Expr x);  // To an ulp or two.
Expr evaluate(const Polynomial& polynomial, Expr x);
Wide evaluate(std::span<const Constant> polynomial, const Wide& x);

}  // namespace wk::mathlib
