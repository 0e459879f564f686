// What the waves of one group share, besides their LDS and barrier.
#pragma once

#include <cstdint>

#include "sim/race_check.h"
#include "sim/simulator.h"
#include "sim/step_cache.h"

namespace wk::sim {

struct Machine {
  const amdgpu::LoadedKernel& kernel;
  const Dispatch& dispatch;
  const GlobalMemory& memory;
  StepCache& code;
  RaceCheck* races = nullptr;  // Null if they are not looked for.
  uint64_t clock = 0;          // The instructions that the group has run.
  bool has_changed_memory = false;
};

}  // namespace wk::sim
