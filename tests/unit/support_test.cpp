#include <gtest/gtest.h>

#include "support/arena.h"
#include "support/bits.h"

namespace wk {

TEST(Bits, SignExtendsFromAnyWidth) {
  EXPECT_EQ(sign_extend(0x80, 8), -128);
  EXPECT_EQ(sign_extend(0x17f, 8), 127);
  EXPECT_EQ(sign_extend(1, 1), -1);
  EXPECT_EQ(sign_extend(~uint64_t{0}, 64), -1);
}

TEST(Arena, KeepsEarlierAllocationsWhileItGrows) {
  Arena arena;
  const std::span<uint64_t> first = arena.allocate<uint64_t>(3);
  first[2] = 7;
  arena.allocate<uint64_t>(1 << 20).back() = 9;
  EXPECT_EQ(first[2], 7);
}

}  // namespace wk
