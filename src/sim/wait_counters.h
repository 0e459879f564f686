// Which memory operations of a wave its waits have not yet proved complete.
//
// An operation takes effect at once here. On a chip it may take any time, so its result counts as
// missing until a wait leaves no other possibility.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/step.h"

namespace wk::sim {

// gfx12 has them all. Before, `scalar` is part of `local`, and up to gfx9 `stores` of `loads`.
enum class Counter : uint8_t { loads, stores, local, scalar, exports };
constexpr size_t kCounterCount = 5;

// The most operations that a wait instruction leaves in each counter.
using WaitLimits = std::array<std::optional<unsigned>, kCounterCount>;
WaitLimits wait_limits(const isa::Instruction& instruction, Generation generation);

// Where the lanes of an access went.
struct Reach {
  bool lds = false;
  bool memory = false;
};

class WaitCounters {
 public:
  using Ticket = uint64_t;

  explicit WaitCounters(Generation generation) : generation_(generation) {}

  // Faults if the step uses a register that an unfinished operation holds.
  void check(const Step& step) {
    if (holds_registers_ && step.touches.overlaps(held_)) check_closely(step);
  }
  Ticket next_ticket() const { return last_ticket_ + 1; }
  void issue(const Step& step, Reach reach = {});
  void wait(const WaitLimits& limits);

  bool is_pending(Ticket ticket) const;
  bool has_pending_scalar_load() const;

 private:
  struct Operation {
    const Step* step;
    Ticket ticket;
    bool is_in_order;  // With the counter's other such operations.
    bool does_work;    // False where a flat access only counts.
  };

  void add(Counter counter, const Operation& operation);
  bool retire(Counter counter, unsigned limit);
  void hold_registers(const Step& step, Counter counter);
  void find_held_registers();
  void check_closely(const Step& step);
  bool may_overwrite(const Step& step, Counter counter, const Operation& earlier) const;
  Counter hardware_counter(Counter counter) const;
  unsigned capacity(Counter counter) const;
  std::vector<Operation>& queue(Counter counter) { return queues_[static_cast<size_t>(counter)]; }

  Generation generation_;
  Ticket last_ticket_ = 0;
  bool holds_registers_ = false;
  RegisterSet held_;
  std::array<std::vector<Operation>, kCounterCount> queues_;  // Oldest first.
};

}  // namespace wk::sim
