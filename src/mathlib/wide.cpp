#include "mathlib/wide.h"

#include <ranges>

#include "support/two_sum.h"

namespace wk::mathlib {
namespace {

// The estimates of f64 are only as good as those of f32.
int newton_steps(Expr x) { return x.is_double() ? 2 : 0; }

}  // namespace

Wide exact_sum(Expr a, Expr b) { return two_sum<Wide>(a, b); }

Wide ordered_sum(Expr larger, Expr smaller) {
  const Expr sum = larger + smaller;
  return {sum, smaller - (sum - larger)};
}

Wide exact_product(Expr a, Expr b) {
  const Expr product = a * b;
  return {product, fma(a, b, -product)};
}

std::array<Expr, 3> split(const Constant& constant, Expr model) {
  if (model.is_double())
    return {model.like(constant.high), model.like(constant.middle), model.like(constant.low)};
  const double first = static_cast<float>(constant.high);
  const double second = static_cast<float>(constant.high - first);
  return {model.like(first), model.like(second),
          model.like(constant.high - first - second + constant.middle)};
}

Wide wide_like(const Constant& constant, Expr model) {
  const std::array parts = split(constant, model);
  return {parts[0], parts[1]};
}

Wide operator+(const Wide& a, Operand b) {
  const Wide sum = exact_sum(a.high, b.beside(a.high));
  return ordered_sum(sum.high, sum.low + a.low);
}

Wide operator+(const Wide& a, const Wide& b) {
  const Wide sum = exact_sum(a.high, b.high);
  return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

Wide operator*(const Wide& a, Expr b) {
  const Wide product = exact_product(a.high, b);
  return ordered_sum(product.high, mad(a.low, b, product.low));
}

Wide operator*(const Wide& a, const Wide& b) {
  const Wide product = exact_product(a.high, b.high);
  return ordered_sum(product.high, mad(a.high, b.low, mad(a.low, b.high, product.low)));
}

Expr reciprocal(Expr x) {
  Expr inverse = apply(ir::Op::rcp, x);
  for (int step = 0; step < newton_steps(x); ++step)
    inverse = mad(mad(-x, inverse, 1), inverse, inverse);
  return inverse;
}

Wide operator/(const Wide& a, const Wide& b) {
  const Expr inverse = reciprocal(b.high);
  const Expr quotient = a.high * inverse;
  const Expr rest = mad(-quotient, b.low, fma(-quotient, b.high, a.high) + a.low);
  return ordered_sum(quotient, rest * inverse);
}

Wide sqrt(const Wide& x) {
  Expr inverse = apply(ir::Op::rsq, x.high);
  for (int step = 0; step < newton_steps(x.high); ++step)
    inverse = mad(mad(-x.high * inverse, inverse, 1), inverse * 0.5, inverse);
  inverse = select(x.high == 0, 0, inverse);
  const Expr root = x.high * inverse;
  return ordered_sum(root, (fma(-root, root, x.high) + x.low) * (inverse * 0.5));
}

Expr evaluate(const Polynomial& polynomial, Expr x) {
  const std::span<const double> terms = x.is_double() ? polynomial.f64 : polynomial.f32;
  Expr sum = x.like(terms.back());
  for (const double term : terms | std::views::reverse | std::views::drop(1))
    sum = mad(sum, x, term);
  return sum;
}

Wide evaluate(std::span<const Constant> polynomial, const Wide& x) {
  Wide sum = wide_like(polynomial.back(), x.high);
  for (const Constant& term : polynomial | std::views::reverse | std::views::drop(1))
    sum = sum * x + wide_like(term, x.high);
  return sum;
}

}  // namespace wk::mathlib
