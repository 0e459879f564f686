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
  Group(Machine& machine, const Extent& id);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  void take_turn();
  bool is_done() const { return barrier_.has_no_waves(); }
  // Whether it is certain to go round in a circle until another group changes memory.
  bool is_stuck() const { return has_cycled_ && watched_changes_ == machine_.memory_changes; }
  [[noreturn]] void report_deadlock() const;

 private:
  void run(Wave& wave);
  void look_for_cycle();
  std::string describe(const Wave& wave) const;

  Machine& machine_;
  Extent id_;
  std::vector<uint8_t> lds_bytes_;
  Region lds_;
  Barrier barrier_;
  std::deque<Wave> waves_;

  // Brent's search for a repeated state, over the turns since memory last changed.
  uint64_t watched_changes_ = ~uint64_t{0};
  uint64_t quiet_turns_ = 0;
  size_t remembered_state_ = 0;
  bool has_cycled_ = false;
};

}  // namespace wk::sim
