// The grid and the group size of a launch, from the user's wishes and the kernel's demands.
#pragma once

#include "device/device.h"

namespace wk::driver {

struct LaunchRequest {
  std::string kernel;
  std::vector<uint32_t> grid;    // One to three values, none of them zero.
  std::vector<uint32_t> block;   // The same, or empty if not given.
  std::vector<uint64_t> offset;  // Up to three values.
  uint32_t shared_bytes = 0;
};

// Leaves the arguments empty. Refuses sizes that the kernel was not compiled for.
device::Launch shape_launch(const LaunchRequest& request, const device::Signature& signature);

}  // namespace wk::driver
