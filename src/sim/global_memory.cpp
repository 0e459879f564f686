#include "sim/global_memory.h"

#include <utility>

#include "support/error.h"

namespace wk::sim {
namespace {

constexpr size_t kRestingSlots = 256;
constexpr size_t kWideSlotsForAnySize = 256;

}  // namespace

uint64_t GlobalMemory::map(std::string name, std::span<uint8_t> bytes, uint64_t writable_from,
                           uint64_t alignment) {
  auto& [wide, narrow] = tiers_;
  const auto fits = [&](const Tier& tier) { return bytes.size() >> (tier.slot_bits - 1) == 0; };
  Tier& tier = fits(narrow) && wide.used_slots() >= kWideSlotsForAnySize ? narrow : wide;
  const bool is_full = tier.regions.size() == (kHalf >> tier.slot_bits) - 1;
  if (!fits(tier) || (is_full && tier.free_slots.empty())) {
    fail({}, "the simulator is out of memory: it has no addresses for {} more bytes", bytes.size());
  }
  uint64_t slot = tier.regions.size();
  if (is_full || tier.free_slots.size() > kRestingSlots) {
    slot = tier.free_slots.front();
    tier.free_slots.pop_front();
  } else {
    tier.regions.emplace_back();
  }
  // A wide slot's middle is a multiple of 4 GiB, so a lost carry between address words faults.
  const uint64_t middle = tier.start + ((2 * slot + 1) << (tier.slot_bits - 1));
  tier.regions[slot] = {std::move(name), middle - alignment, bytes, writable_from};
  return middle - alignment;
}

void GlobalMemory::unmap(uint64_t address) {
  Tier& tier = tiers_[tier_of(address)];
  tier.regions[tier.slot_of(address)] = {};
  tier.free_slots.push_back(tier.slot_of(address));
}

}  // namespace wk::sim
