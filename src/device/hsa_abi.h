// What an HSA runtime tells a kernel about its launch.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "device/device.h"

namespace wk::device {

// What the device chose for one launch.
struct Placement {
  uint32_t static_lds_bytes = 0;
  uint32_t dynamic_lds_bytes = 0;
  uint32_t private_bytes = 0;
  uint32_t shared_aperture = 0;  // The high words of generic pointers to LDS and to scratch.
  uint32_t private_aperture = 0;
  uint64_t kernarg_address = 0;
  uint64_t queue_address = 0;
};

// The value of a hidden argument, by its kind in the metadata: "hidden_block_count_x" and so on.
// There is none for a service that we lack, such as printf.
std::optional<uint64_t> hidden_argument(std::string_view value_kind, const Grid& launch,
                                        const Placement& placement);

// All of them, as code objects v5 and v6 lay them out after the explicit arguments.
std::array<uint8_t, 256> hidden_argument_block(const Grid& launch, const Placement& placement);

std::array<uint8_t, 64> dispatch_packet(const Grid& launch, const Placement& placement);

// An amd_queue_t, where code objects up to v4 look for the apertures.
std::array<uint8_t, 256> queue_descriptor(const Placement& placement);

}  // namespace wk::device
