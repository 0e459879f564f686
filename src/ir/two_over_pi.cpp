#include "ir/two_over_pi.h"

#include "support/big_integer.h"

namespace wk::ir {
namespace {

constexpr unsigned kTableBits = 1201;
constexpr unsigned kWorkingBits = kTableBits + 64;
constexpr unsigned kSegmentBits = 53;

// arctan(1 / x) in fixed point, by its Taylor series.
BigInteger arctan_of_inverse(int x) {
  BigInteger sum;
  BigInteger power = (BigInteger(1) << kWorkingBits) / x;
  for (int n = 1; power != 0; n += 2) {
    sum += power / n;
    power /= -x * x;
  }
  return sum;
}

// By Machin's formula.
BigInteger compute_table() {
  const BigInteger pi = 16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239);
  return (BigInteger(2) << (kWorkingBits + kTableBits)) / pi;
}

}  // namespace

uint64_t two_over_pi_bits(unsigned skipped) {
  static const BigInteger table = compute_table();
  return static_cast<uint64_t>(
      wrapped(table << (skipped + kSegmentBits) >> kTableBits, kSegmentBits));
}

}  // namespace wk::ir
