// A workgroup: its waves, its LDS and its barrier.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "sim/wave.h"

namespace wk::sim {

class Group {
 public:
  Group(const Machine& machine, const Extent& id);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  // Runs a while beside other groups. False once it is done, or about to communicate with them.
  bool run_alone();
  // Runs a while, with no other group running. `changes` counts the turns that changed memory.
  void take_turn(uint64_t& changes);

  bool is_done() const { return barrier_.has_no_waves(); }
  Counts counts() const { return {1, waves_.size(), machine_.clock}; }
  // Whether it is certain to go round in a circle until another group changes memory.
  bool is_stuck(uint64_t changes) const { return has_cycled_ && watched_changes_ == changes; }
  // `other` is another stuck group, or this one.
  [[noreturn]] void report_deadlock(const Group& other) const;

 private:
  void run(Wave& wave);
  void look_for_cycle(uint64_t changes);
  void report_race();
  const Wave& spinning_wave() const;
  std::string describe(unsigned wave) const;

  Machine machine_;
  Extent id_;
  std::vector<uint8_t> lds_bytes_;
  Region lds_;
  Barrier barrier_;
  RaceCheck races_;
  std::deque<Wave> waves_;
  uint32_t phase_ = 0;  // The most barriers that a wave has passed.
  bool is_alone_ = true;
  bool would_communicate_ = false;
  uint64_t own_changes_ = 0;

  // Brent's search for a repeated state, over the turns since memory last changed.
  uint64_t watched_changes_ = ~uint64_t{0};
  uint64_t quiet_turns_ = 0;
  size_t remembered_state_ = 0;
  bool has_cycled_ = false;
};

}  // namespace wk::sim
