// The simulator as a device.
#pragma once

#include <memory>

#include "amdgpu/object/reader.h"
#include "device/engine.h"

namespace wk::device {

std::unique_ptr<Engine> open_simulator_engine(std::string_view target);
// With `allows_races` it does not look for races in LDS.
std::unique_ptr<Device> make_sim_device(amdgpu::CodeObject object, bool allows_races = false);

}  // namespace wk::device
