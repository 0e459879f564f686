// The simulated device's global memory: buffers far apart, with nothing between them.
#pragma once

#include <cstdint>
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
  // Where map() puts the next region.
  uint64_t next_address(uint64_t alignment = 256) const;
  // The bytes stay the caller's.
  uint64_t map(std::string name, std::span<uint8_t> bytes, uint64_t writable_from,
               uint64_t alignment = 256);

  // The region that an access to `address` is meant for, even if it misses. Null if none is near.
  const Region* region_near(uint64_t address) const {
    const uint64_t index = (address >> kSpacingBits) - 1;
    return index < regions_.size() ? &regions_[index] : nullptr;
  }

 private:
  static constexpr unsigned kSpacingBits = 36;

  std::vector<Region> regions_;
};

}  // namespace wk::sim
