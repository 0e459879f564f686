// What each instruction of a block must come after.
#pragma once

#include "amdgpu/codegen/liveness.h"

namespace wk::amdgpu {

// Nothing moves across such an instruction.
bool is_scheduling_barrier(const Instruction& instruction);

class Dependences {
 public:
  struct Dependence {
    uint32_t on;
    bool is_data;  // It reads the earlier one's result, and so waits for it.
  };

  Dependences(const MachineFunction& function, const Liveness& liveness)
      : function_(function), liveness_(liveness), latest_(function.temps.size()) {}

  // For a run of instructions without barriers, which are then numbered from zero.
  void build(std::span<const Instruction> code);
  std::span<const Dependence> of(uint32_t index) const {
    return {list_.data() + starts_[index], list_.data() + starts_[index + 1]};
  }

 private:
  // An access as its number among all that were ever built, plus one.
  using Stamp = uint32_t;
  struct Memory {
    Stamp store = 0;
    std::vector<Stamp> loads;
  };

  void depend(Stamp on, bool is_data) {
    if (on > base_ && on != current_) list_.push_back({on - base_ - 1, is_data});
  }
  void order_memory(const Instruction& instruction);

  const MachineFunction& function_;
  const Liveness& liveness_;
  std::vector<Stamp> latest_;  // A definition; any access, for a temporary with several.
  Stamp latest_scc_ = 0;
  Stamp latest_vcc_ = 0;
  std::array<Memory, 3> memories_;  // LDS, scratch and global memory.
  Stamp base_ = 0;
  Stamp current_ = 0;
  std::vector<uint32_t> starts_;
  std::vector<Dependence> list_;
};

}  // namespace wk::amdgpu
