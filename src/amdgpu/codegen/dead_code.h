#pragma once

#include "amdgpu/codegen/machine.h"

namespace wk::amdgpu {

// Removes the instructions whose results nothing needs, as selection's patterns leave behind.
void remove_dead_code(MachineFunction& function, const Target& target);

}  // namespace wk::amdgpu
