// The bytes that one vector access touched.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "sim/step.h"
#include "sim/wait_counters.h"

namespace wk::sim {

// Places are the host's, which tells all memories apart.
struct Footprint {
  void find_bounds() {
    lowest = highest = places[std::countr_zero(lanes)];
    for (const unsigned lane : LanesOf(lanes)) {
      lowest = std::min<const uint8_t*>(lowest, places[lane]);
      highest = std::max<const uint8_t*>(highest, places[lane]);
    }
  }
  // The first of `lanes` that touches a byte from `start` up to `end`. It needs the bounds.
  std::optional<unsigned> lane_within(const uint8_t* start, const uint8_t* end) const {
    if (start >= highest + bytes || end <= lowest) return std::nullopt;
    for (const unsigned lane : LanesOf(lanes)) {
      if (places[lane] < end && start < places[lane] + bytes) return lane;
    }
    return std::nullopt;
  }
  bool writes() const { return step->memory.kind != MemoryOperation::Kind::load; }

  const Step* step = nullptr;
  WaitCounters::Ticket ticket = 0;
  Reach reach;
  uint64_t lanes = 0;
  unsigned bytes = 0;
  const uint8_t* lowest = nullptr;
  const uint8_t* highest = nullptr;
  std::array<uint8_t*, kMaxLanes> places;
};

}  // namespace wk::sim
