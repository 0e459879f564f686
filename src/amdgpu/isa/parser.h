// Reads inline assembly.
#pragma once

#include <string_view>
#include <vector>

#include "amdgpu/isa/instruction.h"
#include "support/error.h"

namespace wk::isa {

// `text` is straight-line code whose operands are physical registers, in llvm-mc's syntax without
// its expressions. The instructions are as the decoder would return them. Labels, branches,
// directives and whatever the target cannot encode fail at `location`.
std::vector<Instruction> parse_assembly(std::string_view text, const Target& target,
                                        Location location);

}  // namespace wk::isa
