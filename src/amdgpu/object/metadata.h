// What the runtime needs to know to launch a program's kernels.
#pragma once

#include <string>

#include "amdgpu/object/program.h"

namespace wk::amdgpu {

// "amdgcn-amd-amdhsa--gfx90a:xnack-"
std::string target_name(const Target& target);

// As MessagePack, for the ELF note.
std::string encode_metadata(const Program& program);
// As YAML, for the .amdgpu_metadata directive.
void print_metadata(const Program& program, std::string& text);

}  // namespace wk::amdgpu
