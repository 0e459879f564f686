// The simulator as a device.
#pragma once

#include <memory>

#include "amdgpu/object/reader.h"
#include "device/device.h"

namespace wk::device {

std::unique_ptr<Device> make_sim_device(amdgpu::CodeObject object);

}  // namespace wk::device
