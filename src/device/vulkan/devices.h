// The two kinds of module that a Vulkan device runs.
#pragma once

#include <memory>

#include "device/device.h"
#include "device/vulkan/gpu.h"
#include "spirv/format/launch_abi.h"

namespace wk::device::vulkan {

// Kernels that Wavekiln wrote, which take AMD's arguments through device addresses.
std::unique_ptr<Device> make_kernel_device(const spirv::Binary& module, spirv::ModuleRecord record);
// Compute shaders from any compiler, which take descriptors and push constants.
std::unique_ptr<Device> make_shader_device(const spirv::Binary& module);

void check_group_size(const Abilities& abilities, const Extent& block);

}  // namespace wk::device::vulkan
