// What all the waves of one launch share.
#pragma once

#include <cstdint>

#include "sim/simulator.h"
#include "sim/step_cache.h"

namespace wk::sim {

struct Machine {
  const amdgpu::LoadedKernel& kernel;
  const Dispatch& dispatch;
  const GlobalMemory& memory;
  StepCache& code;
  Counts counts;
  uint64_t memory_changes = 0;  // Grows whenever a store changes a byte.
};

}  // namespace wk::sim
