#pragma once

#include "amdgpu/codegen/machine.h"

namespace wk::amdgpu {

// Puts the allocated operands into the text and appends its instructions, so that the passes for
// waits and hazards see them like any others.
void expand_inline_assembly(const InlineAssembly& assembly, const Target& target,
                            std::vector<Instruction>& out);

}  // namespace wk::amdgpu
