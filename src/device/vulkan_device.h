// The machine's best Vulkan driver as a device.
#pragma once

#include <memory>

#include "device/device.h"
#include "spirv/format/binary.h"

namespace wk::device {

// `module` has been verified.
std::unique_ptr<Device> make_vulkan_device(const spirv::Binary& module);

}  // namespace wk::device
