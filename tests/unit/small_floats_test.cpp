#include "support/small_floats.h"

#include <gtest/gtest.h>

#include <cmath>

namespace wk {

// Between each finite number and the next, the halfway point goes to the even one, and the doubles
// on either side of that point go to the nearer one. Rounding through float would miss those.
void expect_correct_rounding(float (*widen)(uint16_t), uint16_t (*narrow)(double),
                             uint16_t infinity) {
  for (uint16_t low = 0; low < infinity; ++low) {
    const double value = widen(low);
    const double step = low + 1 == infinity ? value - widen(low - 1) : widen(low + 1) - value;
    const double middle = value + step / 2;
    ASSERT_EQ(narrow(value), low);
    ASSERT_EQ(narrow(-value), low | 0x8000);
    ASSERT_EQ(narrow(std::nextafter(middle, 0)), low);
    ASSERT_EQ(narrow(middle), low + low % 2);
    ASSERT_EQ(narrow(std::nextafter(middle, HUGE_VAL)), low + 1);
  }
  EXPECT_EQ(narrow(1e300), infinity);
  EXPECT_EQ(narrow(1e-320), 0);
  EXPECT_TRUE(std::isnan(widen(narrow(NAN))));
}

TEST(SmallFloats, HalfRoundsToNearestEven) {
  expect_correct_rounding(half_to_float, to_half, 0x7c00);
}

TEST(SmallFloats, BfloatRoundsToNearestEven) {
  expect_correct_rounding(bfloat_to_float, to_bfloat, 0x7f80);
}

TEST(SmallFloats, RoundingTowardZeroNeverOverflows) {
  EXPECT_EQ(to_half_toward_zero(1.9999), 0x3fff);
  EXPECT_EQ(to_half_toward_zero(-1e10), 0xfbff);
  EXPECT_EQ(to_half_toward_zero(HUGE_VAL), 0x7c00);
}

}  // namespace wk
