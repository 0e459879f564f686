// The table that `--report` prints.
#pragma once

#include <string>

#include "amdgpu/object/program.h"

namespace wk::driver {

// One row for each kernel: its registers, memory, spills and occupancy.
std::string report(const amdgpu::Program& program);

}  // namespace wk::driver
