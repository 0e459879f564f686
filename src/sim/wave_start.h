// The registers that the hardware fills in from a kernel's descriptor.
//
// Source: LLVM's AMDGPUUsage, "Initial Kernel Execution State".
#pragma once

#include "sim/wave.h"

namespace wk::sim {

// Faults if the descriptor contradicts itself or the chip.
void check_descriptor(const amdgpu::LoadedKernel& kernel);

void start_wave(Wave& wave, const Extent& group_id, const Extent& group_size);

// Whether the code has pointed FLAT_SCRATCH at the wave's own scratch.
bool is_flat_scratch_ready(const Wave& wave);

}  // namespace wk::sim
