#include "device/vulkan/buffer.h"

namespace wk::device::vulkan {
namespace {

// The specification promises a type that is local to the device, and one that the host can map.
// It lists those with fewer properties first.
uint32_t memory_type(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                     Buffer::Place place) {
  constexpr VkMemoryPropertyFlags kMapped =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const auto first_with = [&](VkMemoryPropertyFlags wanted, uint32_t otherwise) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
        return type;
    }
    return otherwise;
  };
  if (place == Buffer::Place::device) return first_with(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0);
  return first_with(kMapped | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, first_with(kMapped, 0));
}

}  // namespace

std::unique_ptr<Buffer> Buffer::make(const Gpu& gpu, uint64_t bytes, Place place) {
  constexpr std::string_view kStep = "make a buffer";
  const Abilities& abilities = gpu.abilities;
  const bool has_address = place == Place::device && abilities.features12.bufferDeviceAddress != 0;
  VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  if (place == Place::device)
    usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
  if (has_address) usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;

  auto buffer = std::make_unique<Buffer>();
  buffer->handle = gpu.create(
      buffer->cleanup_, gpu.CreateBuffer, gpu.DestroyBuffer,
      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage}, kStep);
  VkMemoryRequirements needs;
  gpu.GetBufferMemoryRequirements(gpu.device, buffer->handle, &needs);
  const uint32_t type = memory_type(abilities.memory, needs.memoryTypeBits, place);
  if (needs.size > abilities.memory.memoryHeaps[abilities.memory.memoryTypes[type].heapIndex].size)
    return nullptr;
  const VkMemoryAllocateFlagsInfo addressed{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                            VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  has_address ? &addressed : nullptr, needs.size, type};
  VkDeviceMemory memory = nullptr;
  const VkResult result = gpu.AllocateMemory(gpu.device, &info, nullptr, &memory);
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
    return nullptr;
  check(result, kStep);
  buffer->cleanup_.add([&gpu, memory] { gpu.FreeMemory(gpu.device, memory, nullptr); });
  check(gpu.BindBufferMemory(gpu.device, buffer->handle, memory, 0), kStep);

  if (has_address) {
    const VkBufferDeviceAddressInfo query{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                          buffer->handle};
    buffer->address = gpu.GetBufferDeviceAddress(gpu.device, &query);
  } else if (place == Place::host) {
    void* mapped = nullptr;
    check(gpu.MapMemory(gpu.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped), kStep);
    buffer->bytes = static_cast<uint8_t*>(mapped);
  }
  return buffer;
}

}  // namespace wk::device::vulkan
