// The simulated device's global memory: buffers far apart, with nothing between them.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

namespace wk::sim {

// What memory and registers hold until a kernel writes them.
constexpr uint32_t kJunk = 0xdeadbeef;
constexpr uint8_t kJunkByte = 0xde;

// The high words of generic pointers to LDS and to scratch.
constexpr uint32_t kSharedAperture = 0x10000;
constexpr uint32_t kPrivateAperture = 0x20000;

struct Region {
  std::string name;
  uint64_t address = 0;
  std::span<uint8_t> bytes;
  uint64_t writable_from = 0;  // An offset; what lies before it is read-only.
};

class GlobalMemory {
 public:
  // The bytes stay the caller's.
  uint64_t map(std::string name, std::span<uint8_t> bytes, uint64_t writable_from,
               uint64_t alignment = 256);
  // Its addresses stay unused for a while, so that a stale pointer faults.
  void unmap(uint64_t address);

  // The region that an access to `address` is meant for, even if it misses. Null if none is near.
  const Region* region_near(uint64_t address) const {
    const Tier& tier = tiers_[tier_of(address)];
    const uint64_t slot = tier.slot_of(address);
    return slot < tier.regions.size() && tier.regions[slot].address != 0 ? &tier.regions[slot]
                                                                         : nullptr;
  }

 private:
  // Addresses have 47 bits. The lower half has few wide slots, and the upper many narrow ones.
  static constexpr uint64_t kHalf = uint64_t{1} << 46;

  struct Tier {
    uint64_t start;
    unsigned slot_bits;
    std::vector<Region> regions;
    std::deque<uint32_t> free_slots;

    uint64_t slot_of(uint64_t address) const { return (address - start) >> slot_bits; }
    size_t used_slots() const { return regions.size() - free_slots.size(); }
  };

  static size_t tier_of(uint64_t address) { return address >= kHalf ? 1 : 0; }

  std::array<Tier, 2> tiers_{{{uint64_t{1} << 36, 36}, {kHalf, 24}}};
};

}  // namespace wk::sim
