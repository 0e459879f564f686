// Below 8 the orders 0 and 1 are power series, summed in twice the precision since their terms
// cancel. From there on they are a modulus times the cosine or sine of a phase.
#include "mathlib/exponential.h"
#include "mathlib/special.h"
#include "mathlib/trigonometric.h"

namespace wk::mathlib {
namespace {

using ir::kI32;

constexpr double kSeriesEnd = 8;
constexpr double kTiny = 0x1p-60;

struct Kinds {
  Expr first;   // J
  Expr second;  // Y
};

Kinds by_phase(int order, Expr x) {
  const Wide inverse = widen(x.like(1)) / widen(at_most(x, 0x1p500));
  const Expr square = inverse.high * inverse.high;
  // x - (2 order + 1) pi/4 + (4 order^2 - 1) / 8x + ...
  const Wide lag = inverse * ordered_sum(x.like((4 * order - 1) / 8.0),
                                         square * evaluate(order == 0 ? kPhase0 : kPhase1, square));
  const auto [rest, quarters] = reduce_angle(x);
  const Wide angle = rest + lag;
  const Wide eighth = times_power_of_two(wide_like(kHalfPi, x), 0.5);
  const Expr is_behind = angle.high < 0;
  const Circular wave =
      circular({angle + pick(is_behind, eighth, -eighth), quarters - order - is_behind.to(kI32)});

  const Expr halved = exponent_of(x) >> 1;
  const Wide root = sqrt(wide_like(kHalfPi, x) * ldexp(x, halved * -2));
  const Wide modulus =
      ordered_sum(x.like(1), square * evaluate(order == 0 ? kModulus0 : kModulus1, square)) / root;
  const auto result = [&](const Wide& part) {
    return select(x == kInfinity, 0, ldexp((modulus * part).high, -halved));
  };
  return {result(wave.cos), result(wave.sin)};
}

// J0, or J1 / x.
Wide series_of_j(int order, Expr x) {
  return evaluate(order == 0 ? kBesselJ0 : kBesselJ1, exact_product(x, x));
}

Expr series_of_y(int order, Expr x) {
  const Wide singular = wide_log(widen(x)) * series_of_j(order, x) / wide_like(kHalfPi, x);
  const Wide sum = singular + evaluate(order == 0 ? kBesselY0 : kBesselY1, exact_product(x, x));
  if (order == 0) return sum.high;
  const Wide pole = widen(x.like(1)) / (wide_like(kHalfPi, x) * x);
  return select(x < kTiny, -1 / kHalfPi.high / x, (sum * x - pole).high);
}

Expr first_kind(int order, Expr x) {
  const auto series = [&] {
    const Wide sum = series_of_j(order, x);
    return order == 0 ? sum.high : (sum * abs(x)).high;
  };
  const Expr result =
      branch(abs(x) < kSeriesEnd, series, [&] { return by_phase(order, abs(x)).first; });
  return order == 0 ? result : negate_if(has_sign(x), result);
}

Expr second_kind(int order, Expr x) {
  const Expr result = branch(
      x < kSeriesEnd, [&] { return series_of_y(order, x); },
      [&] { return by_phase(order, x).second; });
  return select(x > 0, result, select(x == 0, x.like(-kInfinity), kNaN));
}

// From the orders 0 and 1 up to `order`. It is stable for Y, and for J up to the order x.
Expr recur_upward(Expr zeroth, Expr first, Expr order, Expr x) {
  struct State {
    Expr at, current, next;
  };
  const auto goes_on = [&](const State& state) {
    return (state.at < order) & is_finite(state.current);
  };
  const auto step = [&](const State& state) -> State {
    const Expr at = state.at + 1;
    return {at, state.next, mad((at + at) / x, state.next, -state.current)};
  };
  return loop(State{x.like(0), zeroth, first}, goes_on, step).current;
}

// J(order) / J(from), by the continued fraction for the ratio of neighbouring orders.
Expr decay(Expr from, Expr order, Expr x) {
  struct State {
    Expr at, ratio, product;
  };
  const auto step = [&](const State& state) -> State {
    const Expr ratio = x / mad(-x, state.ratio, state.at + state.at);
    return {state.at - 1, ratio, select(state.at > order, 1, state.product * ratio)};
  };
  const Expr vanishes = order > mad(x, 2.8, 1100);  // J is below (e x / 2 order)^order.
  const Expr start = select((from < order) & !vanishes, order + 20 + trunc(3 * sqrt(order)), from);
  const State end = loop(
      State{start, x.like(0), x.like(1)}, [&](const State& state) { return state.at > from; },
      step);
  return select(vanishes, 0, end.product);
}

}  // namespace

Expr j0(Expr x) { return first_kind(0, x); }
Expr j1(Expr x) { return first_kind(1, x); }
Expr y0(Expr x) { return second_kind(0, x); }
Expr y1(Expr x) { return second_kind(1, x); }

Expr jn(Expr order, Expr x) {
  const Expr n = abs(order.to(x.type()));
  const Expr size = abs(x);
  const Expr turn = at_most(n, trunc(size));
  const Expr at_turn = recur_upward(shared("j0", size, j0), shared("j1", size, j1), turn, size);
  const Expr result = select(size == kInfinity, 0, at_turn * decay(turn, n, size));
  return negate_if(is_odd(n) & ((order < 0) ^ has_sign(x)), result);
}

Expr yn(Expr order, Expr x) {
  const Expr n = abs(order.to(x.type()));
  const Expr result = recur_upward(shared("y0", x, y0), shared("y1", x, y1), n, x);
  return negate_if(is_odd(n) & (order < 0), select(x == kInfinity, 0, result));
}

}  // namespace wk::mathlib
