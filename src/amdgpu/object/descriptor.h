// A kernel descriptor in the hardware's form, and as the assembler's directives.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "amdgpu/object/program.h"

namespace wk::amdgpu {

inline constexpr unsigned kDescriptorBytes = 64;
// Where a descriptor holds the distance from itself to the kernel's entry.
inline constexpr unsigned kEntryOffsetField = 16;

unsigned user_sgpr_count(Preloads preloads, const Target& target);

}  // namespace wk::amdgpu
