// The grid and the group size of a launch, from the command line and the kernel's demands.
#pragma once

#include "device/device.h"
#include "driver/run_command.h"

namespace wk::driver {

// Leaves the arguments empty. Refuses sizes that the kernel was not compiled for.
device::Launch shape_launch(const RunOptions& options, const device::Signature& signature);

}  // namespace wk::driver
