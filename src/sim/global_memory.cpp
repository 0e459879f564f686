#include "sim/global_memory.h"

#include <utility>

#include "support/error.h"

namespace wk::sim {

// Each region crosses a 4 GiB boundary early, so that a lost carry between address words faults.
uint64_t GlobalMemory::next_address(uint64_t alignment) const {
  constexpr uint64_t kMiddle = uint64_t{1} << (kSpacingBits - 1);
  return ((regions_.size() + 1) << kSpacingBits) + kMiddle - alignment;
}

uint64_t GlobalMemory::map(std::string name, std::span<uint8_t> bytes, uint64_t writable_from,
                           uint64_t alignment) {
  constexpr size_t kMaxRegions = 2000;  // Addresses have 47 bits.
  if (regions_.size() == kMaxRegions) fail({}, "a launch has at most {} buffers", kMaxRegions);
  regions_.push_back({std::move(name), next_address(alignment), bytes, writable_from});
  return regions_.back().address;
}

}  // namespace wk::sim
