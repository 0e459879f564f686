// The reference interpreter as a device.
#pragma once

#include <memory>

#include "device/device.h"
#include "ir/module.h"

namespace wk::device {

// `module` has been verified.
std::unique_ptr<Device> make_interp_device(ir::Module module, unsigned wave_size);

}  // namespace wk::device
