// The two kinds of module that a Vulkan device runs.
#pragma once

#include <memory>

#include "device/engine.h"
#include "spirv/format/binary.h"

namespace wk::device::vulkan {

// Kernels that Wavekiln wrote, which take AMD's arguments through device addresses.
std::unique_ptr<Engine> open_kernel_engine(unsigned rank);
// Compute shaders from any compiler, which take descriptors and push constants.
std::unique_ptr<Device> make_shader_device(const spirv::Binary& module);

}  // namespace wk::device::vulkan
