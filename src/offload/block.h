// The block of memory that takes a loop's variables to its kernel, and its results back.
//
//   | results, as they were | results, after the launch | values and addresses |
#pragma once

#include "launch/plan.h"
#include "offload/sharing.h"

namespace wk::offload {

class Block {
 public:
  static constexpr uint64_t kAlignment = 16;

  struct Slot {
    Copy copy;
    uint64_t offset;
    uint64_t bytes;
    ir::Type unit;  // What is merged at a time.
  };

  Block(const Procedure& procedure, const Sharing& sharing);

  std::span<const Slot> slots() const { return slots_; }
  static bool is_result(const Slot& slot) { return slot.copy.kind >= Copy::Kind::changed; }
  uint64_t result_bytes() const { return result_bytes_; }
  std::vector<launch::Result> results() const;
  // Where a value of the procedure goes. An address is followed by the size of its object.
  uint64_t capture(Value value);
  uint64_t reserve(uint64_t bytes);
  fir::Shape shape() const;

  // In the procedure, once all is captured: makes the block, and later takes the results from it.
  Value fill(Emitter& emit) const;
  void take_results(Emitter& emit, Value block) const;
  static void copy_in(Emitter& emit, const Slot& slot, Value to, Value block);
  // The bodies of `start(block, results)` and `merge(block, into, from)`.
  void emit_start(Emitter& emit) const;
  void emit_merge(Emitter& emit) const;

 private:
  const Procedure& procedure_;
  std::vector<Slot> slots_;
  std::map<uint32_t, uint64_t> captures_;
  uint64_t result_bytes_ = 0;
  uint64_t bytes_ = 0;
};

uint8_t floats_in(ir::Type type);  // A launch::Floats.

// Calls `body(i)` for i from `first`, by `step`, while it is below `end`.
void emit_loop(Emitter& emit, Value first, Value step, Value end,
               const std::function<void(Value)>& body);

}  // namespace wk::offload
