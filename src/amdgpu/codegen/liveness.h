// Which temporaries are live at the end of each block.
//
// Each is followed up from its uses, on its own bank's graph, so the cost is the size of the
// answer.
#pragma once

#include "amdgpu/codegen/machine.h"
#include "support/groups.h"

namespace wk::amdgpu {

class Liveness {
 public:
  explicit Liveness(const MachineFunction& function);

  std::span<const uint32_t> live_out(uint32_t block) const {
    return {live_out_.data() + starts_[block], live_out_.data() + starts_[block + 1]};
  }
  bool is_redefined(uint32_t temp) const { return definitions_[temp] > 1; }

 private:
  std::vector<uint32_t> live_out_;
  std::vector<uint32_t> starts_;
  std::vector<uint8_t> definitions_;  // Stops at two.
};

Groups<uint32_t> predecessors(const MachineFunction& function, Bank bank);

}  // namespace wk::amdgpu
