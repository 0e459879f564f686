#include "sim/barrier.h"

#include "sim/fault.h"

namespace wk::sim {

void Barrier::leave(unsigned wave) {
  members_ &= ~(uint64_t{1} << wave);
  if (arrived_ != 0) open_if_complete();
}

bool Barrier::signal(unsigned wave) {
  const bool is_first = arrived_ == 0;
  arrived_ |= uint64_t{1} << wave;
  open_if_complete();
  return is_first;
}

void Barrier::open_if_complete() {
  if ((members_ & ~arrived_) != 0) return;
  arrived_ = 0;
  unfinished_.swap(arriving_);
  arriving_.clear();
}

void Barrier::check_closely(unsigned wave, Footprint& access, const WaitCounters& counters) {
  // Having waited by now, the wave may be telling the others so.
  if (access.writes()) {
    std::erase_if(unfinished_, [&](const Unfinished& earlier) {
      return earlier.wave == wave && !counters.is_pending(earlier.access.ticket);
    });
  }
  // Cache bits mark an atomic or volatile load, which may race.
  if (!access.writes() && access.step->instruction.cache != 0) return;

  access.find_bounds();
  for (const auto& [other_wave, earlier] : unfinished_) {
    if (other_wave == wave || earlier.step->memory.kind == access.step->memory.kind) continue;
    if (!access.lane_within(earlier.lowest, earlier.highest + earlier.bytes)) continue;
    for (const unsigned other_lane : LanesOf(earlier.lanes)) {
      const uint8_t* place = earlier.places[other_lane];
      if (const auto lane = access.lane_within(place, place + earlier.bytes)) {
        throw Fault(
            fmt::format("wave {} {} these bytes, and reached the barrier without a wait for that",
                        other_wave, earlier.writes() ? "wrote" : "read"),
            lane, earlier.step);
      }
    }
  }
}

}  // namespace wk::sim
