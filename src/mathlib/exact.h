// Functions whose every bit is prescribed: remainders, integer powers, and Fortran's number model.
#pragma once

#include "mathlib/expr.h"

namespace wk::mathlib {

// base^|power| by squaring, with the products that the host's libraries form.
template <class Number, class Multiply>
Number repeated_product(Number base, Number one, Expr power, Multiply multiply) {
  struct State {
    Number square, product;
    Expr bits, has_factor;
  };
  const auto step = [&](const State& state) -> State {
    const Expr is_set = (state.bits & 1) != 0;
    const Number product =
        pick(state.has_factor, multiply(state.product, state.square), state.square);
    return {multiply(state.square, state.square), pick(is_set, product, state.product),
            state.bits >> 1, state.has_factor | is_set};
  };
  const State start{base, one, abs(power), power.constant(ir::kI1, 0)};
  return loop(start, [](const State& state) { return state.bits != 0; }, step).product;
}

Expr powi(Expr x, Expr power);
Expr fmod(Expr x, Expr y);
Expr remainder(Expr x, Expr y);
Expr nextafter(Expr x, Expr toward);

// As in Flang's runtime. Where that would end the program, these trap.
Expr mod(Expr a, Expr p);
Expr modulo(Expr a, Expr p);
Expr exponent(Expr x, ir::Type result);
Expr fraction(Expr x);
Expr scale(Expr x, Expr power);
Expr set_exponent(Expr x, Expr power);
Expr spacing(Expr x);
Expr rrspacing(Expr x);

}  // namespace wk::mathlib
