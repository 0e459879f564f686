// Compiles a build's kernels, and tells the user what has become of each loop.
#pragma once

#include "offload/unit.h"

namespace wk::fortran {

struct OffloadOptions {
  // The simulator takes the first. Any other AMD GPU is reached through Vulkan.
  std::vector<std::string> targets{"gfx1100", "gfx90a", "gfx942", "gfx1030", "gfx1201", "vulkan"};
  bool reports = false;
};

// For an object that is linked later. Its unit remembers which warnings have been given.
void give_early_verdicts(offload::Unit& unit, const OffloadOptions& options);

// Gives the object file that holds them.
std::string compile_kernels(std::span<offload::Unit> units, const OffloadOptions& options);

}  // namespace wk::fortran
