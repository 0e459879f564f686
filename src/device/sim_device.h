// The simulator as a device.
#pragma once

#include <memory>

#include "amdgpu/object/reader.h"
#include "device/engine.h"

namespace wk::device {

std::unique_ptr<Engine> open_simulator_engine(std::string_view target);
std::unique_ptr<Device> make_sim_device(amdgpu::CodeObject object);

}  // namespace wk::device
