#pragma once

#include "amdgpu/codegen/machine.h"

namespace wk::amdgpu {

// Removes the branches that layout and allocation have made needless: those to the next
// instruction, to another branch, and over a little arithmetic that is harmless with no lanes.
void tidy_branches(Code& code);

}  // namespace wk::amdgpu
