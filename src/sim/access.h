// One memory access by a wave: finds and checks each lane's bytes, then moves the data.
#pragma once

#include <array>
#include <cstdint>
#include <span>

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
  void place(unsigned lane, uint8_t* bytes) { footprint_.places[lane] = bytes; }
  void enter_global(unsigned lane, uint64_t address);
  void enter_lds(unsigned lane, uint32_t address);
  Window enter(unsigned lane, uint64_t address, const Region& region, unsigned alignment);
  unsigned alignment(Feature unaligned_access) const;

  void load(Row* result) const;
  void load_narrow(Row& result) const;
  void store(const Row* data);
  void update(const Row* first, const Row* second, Row* result);
  void record();

  Wave& wave_;
  const MemoryOperation& operation_;
  Window global_;
  Window lds_;
  Footprint footprint_;
  std::array<std::array<uint8_t, kMaxBytes>, kMaxLanes> padded_;  // Reads past an end.
};

// A scalar load: the same checks, and the scalar cache's blindness to vector stores.
void read_scalar_memory(const Wave& wave, uint64_t address, std::span<uint8_t> result);

}  // namespace wk::sim
