// One work-item: its call stack, its private memory, and the instructions that it runs alone.
#pragma once

#include <optional>
#include <vector>

#include "interp/interpreter.h"

namespace wk::interp {

class WorkItem {
 public:
  enum class State : uint8_t { ready, waits_for_wave, waits_for_group, finished };

  struct Identity {
    Extent group;
    Extent item;  // In its group.
    unsigned lane;
  };

  WorkItem(Program& program, const Dispatch& dispatch, const ArgumentLayout& arguments,
           const Identity& identity);

  State state() const { return state_; }
  // If it is ready, runs until it must wait, ends, or has had its share of instructions.
  void take_turn();
  // Goes on after the instruction that it waited at.
  void resume();

  // How far it has come, in an order in which the lanes that are together are equal: for each
  // frame, each enclosing loop with its iteration, then the instruction.
  std::vector<uint64_t> progress() const;

  // The instruction that it is at.
  const ir::Body& body() const { return frames_.back().routine->function.body; }
  ir::Value instruction() const { return frames_.back().at; }
  ir::ConstWords operand(size_t index) const { return value(body().operand(instruction(), index)); }
  ir::Words result() { return slot(instruction()); }
  unsigned lane() const { return identity_.lane; }
  unsigned wave_size() const { return dispatch_->wave_size; }

 private:
  struct Loop {
    uint32_t position;  // Of its header's first instruction.
    uint64_t iteration;
  };

  struct Frame {
    const Routine* routine;
    std::vector<uint64_t> words;
    uint64_t stack_end;  // What private memory shrinks to when it returns.
    ir::Value at;
    std::vector<Loop> loops;
  };

  const ir::Layout& layout() const { return program_->module().layout; }
  ir::Type operand_type(size_t index) const {
    return body().type(body().operand(instruction(), index));
  }
  static ir::Words slot(Frame& frame, ir::Value v);
  ir::Words slot(ir::Value v) { return slot(frames_.back(), v); }
  ir::ConstWords value(ir::Value v) const;

  // work_item.cpp
  void step();
  void execute(ir::Op op);
  std::optional<uint64_t> system_value(ir::Op op) const;
  void jump(ir::BlockId target);
  void branch_on_value();
  Frame new_frame(const Routine& routine) const;
  void call();
  void return_to_caller();
  void inline_asm();

  // memory_operations.cpp
  uint8_t* access(uint64_t address, AddressSpace space, uint64_t size, Permission permission);
  uint8_t* access_through(size_t operand_index, uint64_t size, unsigned align_log2,
                          Permission permission);
  uint64_t allocate(uint64_t size, uint64_t alignment, ir::Type pointer);
  void access_memory(ir::Op op);
  void update_atomically(uint8_t* bytes);
  void copy_or_fill(ir::Op op);

  Program* program_;
  const Dispatch* dispatch_;
  Identity identity_;
  State state_ = State::ready;
  uint64_t steps_ = 0;
  std::vector<Frame> frames_;
  Segment stack_ = Segment::stack();
  std::vector<ir::ConstWords> operands_;  // These two only keep their storage.
  std::vector<uint64_t> temporary_;
};

}  // namespace wk::interp
