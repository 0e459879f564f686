// One memory access by a wave: finds and checks each lane's bytes, then moves the data.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sim/host_vectors.h"
#include "sim/wave.h"

namespace wk::sim {

class Access {
 public:
  Access(Wave& wave, const Step& step, uint64_t lanes, unsigned bytes);

  // One of these for each of the lanes.
  void in_global(unsigned lane, uint64_t address) {
    if (!try_window(lane, address, global_)) enter_global(lane, address);
  }
  void in_lds(unsigned lane, uint32_t address) {
    if (!try_window(lane, address, lds_)) enter_lds(lane, address);
  }
  // The same for all the lanes at once. `address_of` is also asked about idle ones.
  void all_in_global(auto address_of) {
    locate(address_of, global_, [&](unsigned lane, uint64_t address) { in_global(lane, address); });
  }
  void all_in_lds(auto address_of) {
    locate(address_of, lds_, [&](unsigned lane, uint32_t address) { in_lds(lane, address); });
  }
  void in_scratch(unsigned lane, uint32_t address);
  // These lanes take part too, but touch no memory.
  void read_zeros(uint64_t lanes);

  // The rows hold the data to store, an atomic's second operand, and the result if one is wanted.
  void perform(const Row* data, const Row* second, Row* result);
  Reach reach() const { return footprint_.reach; }

 private:
  static constexpr unsigned kMaxBytes = 16;

  // The part of a region where an aligned access needs no further check.
  struct Window {
    uint64_t start = 0;
    uint64_t starts = 0;  // How many addresses an access may start at.
    uint8_t* data = nullptr;
    uint64_t misalignment = 0;
  };

  bool try_window(unsigned lane, uint64_t address, const Window& window) {
    if (address - window.start >= window.starts || (address & window.misalignment) != 0)
      return false;
    place(lane, window.data + (address - window.start));
    return true;
  }
  void locate(auto address_of, const Window& window, auto locate_lane) {
    const uint64_t lanes = footprint_.lanes;
    if (lanes == 0) return;
    const unsigned first = std::countr_zero(lanes);
    locate_lane(first, address_of(first));
    vectorized([&] { is_in_window_ = try_all(address_of, window); });
    for (const unsigned lane : LanesOf(is_in_window_ ? 0 : lanes))
      locate_lane(lane, address_of(lane));
  }
  bool try_all(auto address_of, const Window window) {
    using Address = decltype(address_of(0));
    const Batches batches(footprint_.lanes);
    const auto data = std::bit_cast<uintptr_t>(window.data);
    const Address last = window.starts - 1;
    const Address start = address_of(0);
    const uint32_t bytes = footprint_.bytes;
    Address outside = 0;  // In its sign.
    Address any_bits = 0;
    Address scatter = 0;
    batches.each_lane(footprint_.lanes, [&](size_t lane, bool is_active) {
      const Address address = address_of(lane);
      const Address offset = address - static_cast<Address>(window.start);
      const Address active = is_active ? ~Address{0} : 0;
      footprint_.places[lane] = std::bit_cast<uint8_t*>(data + offset);
      outside |= (offset | (last - offset)) & active;
      any_bits |= address & active;
      scatter |= address ^ (start + static_cast<uint32_t>(lane) * bytes);
    });
    if (outside >> (8 * sizeof(Address) - 1) != 0 || (any_bits & window.misalignment) != 0)
      return false;
    is_dense_ = scatter == 0 && footprint_.lanes == wave_.all_lanes;
    footprint_.lowest = window.data;
    footprint_.highest = window.data + last;
    return true;
  }
  void place(unsigned lane, uint8_t* bytes) { footprint_.places[lane] = bytes; }
  void enter_global(unsigned lane, uint64_t address);
  void enter_lds(unsigned lane, uint32_t address);
  Window enter(unsigned lane, uint64_t address, const Region& region, unsigned alignment);
  unsigned alignment(Feature unaligned_access) const;

  void load(Row* result) const;
  void load_narrow(Row& result) const;
  // These two give the lanes that changed memory.
  uint64_t store(const Row* data);
  uint64_t update(const Row* first, const Row* second, Row* result);
  void record();

  Wave& wave_;
  const MemoryOperation& operation_;
  Window global_;
  Window lds_;
  bool is_in_window_ = false;  // All lanes are, and the footprint has the window as its bounds.
  bool is_dense_ = false;      // The whole wave takes part, each lane right after the one before.
  Footprint footprint_;
  std::array<std::array<uint8_t, kMaxBytes>, kMaxLanes> padded_;  // Reads past an end.
};

// A scalar load: the same checks, and the scalar cache's blindness to vector stores.
void read_scalar_memory(const Wave& wave, uint64_t address, std::span<uint8_t> result);

}  // namespace wk::sim
