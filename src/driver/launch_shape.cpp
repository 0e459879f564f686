#include "driver/launch_shape.h"

#include <algorithm>

#include "support/error.h"

namespace wk::driver {
namespace {

using device::Extent;

constexpr uint32_t kUsualGroupSize = 256;

// Each axis in turn takes the largest divisor that still fits.
Extent dividing_block(const Extent& grid, uint32_t room) {
  Extent block;
  for (size_t axis = 0; axis < block.size(); ++axis) {
    block[axis] = std::min(grid[axis], room);
    while (grid[axis] % block[axis] != 0) --block[axis];
    room /= block[axis];
  }
  return block;
}

std::string text_of(const Extent& extent) {
  return fmt::format("{},{},{}", extent[0], extent[1], extent[2]);
}

}  // namespace

device::Launch shape_launch(const LaunchRequest& request, const device::Signature& signature) {
  device::Launch launch{{.dimensions = static_cast<unsigned>(request.grid.size()),
                         .shared_bytes = request.shared_bytes},
                        request.kernel};
  std::ranges::copy(request.grid, launch.grid.begin());
  std::ranges::copy(request.block, launch.block.begin());
  std::ranges::copy(request.offset, launch.offset.begin());
  for (size_t axis = launch.dimensions; axis < launch.grid.size(); ++axis) {
    if (launch.block[axis] != 1 || launch.offset[axis] != 0) {
      misuse("--block and --offset cannot have more dimensions than --grid");
    }
  }

  const Extent& required = signature.required_group_size;
  const bool has_required_size = std::ranges::count(required, 0) == 0;
  if (request.block.empty()) {
    launch.block =
        has_required_size
            ? required
            : dividing_block(launch.grid, std::min(kUsualGroupSize, signature.max_group_size));
  }
  if (has_required_size && launch.block != required) {
    misuse("kernel '{}' requires --block {}", launch.kernel, text_of(required));
  }
  uint64_t group_size = 1;
  for (size_t axis = 0; axis < launch.block.size(); ++axis) {
    group_size *= launch.block[axis];
    if (group_size > signature.max_group_size) {
      misuse("--block {} is too large: a group of kernel '{}' has at most {} work-items",
             text_of(launch.block), launch.kernel, signature.max_group_size);
    }
  }
  return launch;
}

}  // namespace wk::driver
