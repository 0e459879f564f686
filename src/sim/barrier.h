// A group's barrier. It orders no memory: an access that a wave has not waited for when it arrives
// may still land after another wave has moved on.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/footprint.h"

namespace wk::sim {

class Barrier {
 public:
  // Waves are known by their numbers within the group.
  void join(unsigned wave) { members_ |= uint64_t{1} << wave; }
  void leave(unsigned wave);
  bool has_no_waves() const { return members_ == 0; }

  // Comes before the wave's signal.
  void leave_unfinished(unsigned wave, const Footprint& access) {
    arriving_.push_back({wave, access});
    arriving_.back().access.find_bounds();
  }
  // Returns whether the wave is the first to arrive.
  bool signal(unsigned wave);
  bool lets_pass(unsigned wave) const { return !has_lane(arrived_, wave); }

  // Faults if the access races with one that another wave left unfinished at the last barrier.
  void check(unsigned wave, Footprint& access, const WaitCounters& counters) {
    if (!unfinished_.empty()) check_closely(wave, access, counters);
  }

 private:
  struct Unfinished {
    unsigned wave;
    Footprint access;
  };

  void open_if_complete();
  void check_closely(unsigned wave, Footprint& access, const WaitCounters& counters);

  uint64_t members_ = 0;
  uint64_t arrived_ = 0;
  std::vector<Unfinished> arriving_;
  std::vector<Unfinished> unfinished_;
};

}  // namespace wk::sim
