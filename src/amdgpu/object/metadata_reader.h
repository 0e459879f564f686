// Reads the MessagePack note that describes a code object's kernels.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "amdgpu/object/program.h"

namespace wk::amdgpu {

struct KernelMetadata {
  std::string name;
  std::string descriptor_symbol;
  unsigned wave_size = 64;
  uint32_t kernarg_bytes = 0;
  Kernel kernel;  // Without its descriptor.
};

std::vector<KernelMetadata> read_metadata(std::string_view note);

}  // namespace wk::amdgpu
