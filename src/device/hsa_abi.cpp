#include "device/hsa_abi.h"

#include <cstring>
#include <span>

namespace wk::device {
namespace {

struct HiddenArgument {
  std::string_view value_kind;
  unsigned offset;
  unsigned size;
  uint64_t value;
};

// Source: LLVM's AMDGPUUsage, "Code Object V5 Metadata".
auto hidden_arguments(const Grid& launch, const Placement& placement) {
  const Extent& grid = launch.grid;
  const Extent& block = launch.block;
  return std::to_array<HiddenArgument>({
      {"hidden_block_count_x", 0, 4, grid[0] / block[0]},
      {"hidden_block_count_y", 4, 4, grid[1] / block[1]},
      {"hidden_block_count_z", 8, 4, grid[2] / block[2]},
      {"hidden_group_size_x", 12, 2, block[0]},
      {"hidden_group_size_y", 14, 2, block[1]},
      {"hidden_group_size_z", 16, 2, block[2]},
      {"hidden_remainder_x", 18, 2, grid[0] % block[0]},
      {"hidden_remainder_y", 20, 2, grid[1] % block[1]},
      {"hidden_remainder_z", 22, 2, grid[2] % block[2]},
      {"hidden_global_offset_x", 40, 8, launch.offset[0]},
      {"hidden_global_offset_y", 48, 8, launch.offset[1]},
      {"hidden_global_offset_z", 56, 8, launch.offset[2]},
      {"hidden_grid_dims", 64, 2, launch.dimensions},
      {"hidden_dynamic_lds_size", 120, 4, placement.dynamic_lds_bytes},
      {"hidden_private_base", 192, 4, placement.private_aperture},
      {"hidden_shared_base", 196, 4, placement.shared_aperture},
      {"hidden_queue_ptr", 200, 8, placement.queue_address},
  });
}

void put(std::span<uint8_t> bytes, unsigned offset, unsigned size, uint64_t value) {
  std::memcpy(&bytes[offset], &value, size);
}

}  // namespace

std::optional<uint64_t> hidden_argument(std::string_view value_kind, const Grid& launch,
                                        const Placement& placement) {
  for (const HiddenArgument& argument : hidden_arguments(launch, placement)) {
    if (argument.value_kind == value_kind) return argument.value;
  }
  return std::nullopt;
}

std::array<uint8_t, 256> hidden_argument_block(const Grid& launch, const Placement& placement) {
  std::array<uint8_t, 256> block{};
  for (const HiddenArgument& argument : hidden_arguments(launch, placement)) {
    put(block, argument.offset, argument.size, argument.value);
  }
  return block;
}

// Source: hsa_kernel_dispatch_packet_t in the HSA runtime's hsa.h.
std::array<uint8_t, 64> dispatch_packet(const Grid& launch, const Placement& placement) {
  constexpr uint64_t kKernelDispatch = 2;
  std::array<uint8_t, 64> packet{};
  put(packet, 0, 2, kKernelDispatch);
  put(packet, 2, 2, launch.dimensions);
  for (unsigned axis = 0; axis < 3; ++axis) {
    put(packet, 4 + 2 * axis, 2, launch.block[axis]);
    put(packet, 12 + 4 * axis, 4, launch.grid[axis]);
  }
  put(packet, 24, 4, placement.private_bytes);
  put(packet, 28, 4, placement.static_lds_bytes + placement.dynamic_lds_bytes);
  put(packet, 40, 8, placement.kernarg_address);
  return packet;
}

std::array<uint8_t, 256> queue_descriptor(const Placement& placement) {
  std::array<uint8_t, 256> queue{};
  put(queue, 0x40, 4, placement.shared_aperture);
  put(queue, 0x44, 4, placement.private_aperture);
  return queue;
}

}  // namespace wk::device
