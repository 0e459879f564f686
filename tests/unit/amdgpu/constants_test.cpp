#include "amdgpu/isa/constants.h"

#include <gtest/gtest.h>

#include <bit>

namespace wk::isa {
namespace {

using enum OperandType;

TEST(Constants, EachCodeIsFoundFromItsBits) {
  const Target target = Target::parse("gfx942");
  for (const OperandType type : {f16, bf16, b32, f32, b64, f64, v2f16, v2f32}) {
    for (unsigned code = kInlineZero; code <= kInlineInverseTwoPi; ++code) {
      if (code > kInlineMinusSixteen && code < kInlineHalf) continue;
      const uint64_t bits =
          constant_bits(Operand::make(Operand::Kind::inline_constant, code), type);
      EXPECT_EQ(inline_constant(bits, type, target).value_or(Operand()).value, code);
    }
  }
}

TEST(Constants, MeaningDependsOnTheType) {
  const Target target = Target::parse("gfx900");
  const Operand minus_two = *inline_constant(std::bit_cast<uint32_t>(-2.0F), f32, target);
  EXPECT_EQ(constant_bits(minus_two, f64), std::bit_cast<uint64_t>(-2.0));
  EXPECT_EQ(constant_bits(minus_two, f16), 0xc000);
  EXPECT_EQ(constant_bits(minus_two, v2f16), 0xc000) << "the high half is zero";
  EXPECT_FALSE(inline_constant(0xc000, b16, target));
  EXPECT_FALSE(inline_constant(0xffffffff, b64, target));
  EXPECT_EQ(constant_bits(Operand::literal(0x40090000), f64), std::bit_cast<uint64_t>(3.125));
}

TEST(Constants, InverseTwoPiStartsWithGfx8) {
  EXPECT_FALSE(inline_constant(0x3e22f983, f32, Target::parse("bonaire")));
  EXPECT_TRUE(inline_constant(0x3e22f983, f32, Target::parse("fiji")));
}

}  // namespace
}  // namespace wk::isa
