// A Vulkan buffer with an allocation of its own.
#pragma once

#include <memory>

#include "device/vulkan/gpu.h"

namespace wk::device::vulkan {

class Buffer {
 public:
  enum class Place : uint8_t { device, host };

  // Null if memory is short.
  static std::unique_ptr<Buffer> make(const Gpu& gpu, uint64_t bytes, Place place);

  VkBuffer handle = nullptr;
  VkDeviceAddress address = 0;  // On the device, if it has addresses.
  uint8_t* bytes = nullptr;     // On the host.

 private:
  Cleanup cleanup_;
};

}  // namespace wk::device::vulkan
