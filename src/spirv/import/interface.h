// What a compute shader asks of a launch. It is the same on Vulkan and compiled for AMD.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "spirv/import/globals.h"

namespace wk::spirv {

// The names of an imported kernel's parameters that a launcher must tell from others. The second
// is followed by a buffer's position; only a shader that asks for an array's length has one.
inline constexpr std::string_view kPushConstantsName = "push.constants";
inline constexpr std::string_view kBufferSizePrefix = "size.of.";

struct EntryPoint {
  std::string name;
  Id function;
  std::array<uint32_t, 3> group_size;
  Location location;
};

struct BufferBinding {
  uint32_t set;
  uint32_t binding;
  bool is_uniform;
  std::vector<Id> variables;  // Several may view one buffer.
};

struct Interface {
  std::vector<EntryPoint> entry_points;
  std::vector<BufferBinding> buffers;  // In order of set and binding.
  uint32_t push_constant_bytes = 0;
};

// Fails unless the module is made of compute shaders for Vulkan that bind only buffers.
Interface read_interface(const Globals& globals);

}  // namespace wk::spirv
