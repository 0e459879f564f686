#include "device/pool.h"

#include <gtest/gtest.h>

#include <random>

#include "support/error.h"

namespace wk::device {
namespace {

constexpr uint64_t kMiB = 1 << 20;

// Its blocks touch, so that a gap that wrongly joins two of them shows.
struct CountingSource final : Pool::Source {
  std::optional<Address> take_block(uint64_t bytes) override {
    if (held + bytes > capacity) return std::nullopt;
    held += bytes;
    ++calls;
    blocks[next] = bytes;
    return std::exchange(next, next + bytes);
  }
  void return_block(Address block) override { held -= blocks.extract(block).mapped(); }

  uint64_t capacity = 1024 * kMiB;
  uint64_t held = 0;
  unsigned calls = 0;
  Address next = 256;
  std::map<Address, uint64_t> blocks;
};

TEST(Pool, AllocationsAreDisjointAndAllMemoryComesBack) {
  CountingSource source;
  Pool pool(source);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::map<Address, uint64_t> live;
  for (int step = 0; step < 20'000; ++step) {
    if (live.size() > 200) {
      const auto victim = std::next(live.begin(), random() % live.size());
      pool.release(victim->first);
      live.erase(victim);
    }
    const uint64_t bytes = 1 + random() % (uint64_t{1} << random() % 25);
    const Address address = pool.allocate(bytes, "gpu");
    const auto [block, block_bytes] = *std::prev(source.blocks.upper_bound(address));
    ASSERT_LE(address + bytes, block + block_bytes);
    const auto [entry, is_new] = live.emplace(address, bytes);
    ASSERT_TRUE(is_new);
    ASSERT_TRUE(std::next(entry) == live.end() || address + bytes <= std::next(entry)->first);
    ASSERT_TRUE(entry == live.begin() ||
                std::prev(entry)->first + std::prev(entry)->second <= address);
  }
  for (const auto& [address, bytes] : live) pool.release(address);
  pool.allocate(source.capacity, "gpu");
  EXPECT_THROW(pool.allocate(1, "gpu"), Error);
}

TEST(Pool, TemporariesOfEachStepReuseTheirBlocks) {
  CountingSource source;
  Pool pool(source);
  for (int step = 0; step < 100; ++step) {
    for (const uint64_t bytes : {100 * kMiB, 300 * kMiB, kMiB})
      pool.release(pool.allocate(bytes, "gpu"));
  }
  EXPECT_EQ(source.calls, 3);
}

}  // namespace
}  // namespace wk::device
