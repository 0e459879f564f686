// Knuth's two-sum, for any type that stands for a float.
#pragma once

namespace wk {

// The rounded sum, and what the rounding lost.
template <class Pair, class Real>
Pair two_sum(Real a, Real b) {
  const Real sum = a + b;
  const Real taken = sum - a;
  return {sum, (a - (sum - taken)) + (b - taken)};
}

}  // namespace wk
