// The best Vulkan device of this machine, opened with every feature that it has.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#include <array>
#include <functional>
#include <string_view>
#include <vector>

#include "spirv/format/binary.h"

// clang-format off
#define WK_VULKAN_FUNCTIONS(X)                                                                     \
  X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer)      \
  X(BindBufferMemory) X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdCopyBuffer) X(CmdDispatch)  \
  X(CmdPipelineBarrier) X(CmdPushConstants) X(CmdResetQueryPool) X(CmdWriteTimestamp)              \
  X(CreateBuffer) X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool)           \
  X(CreateDescriptorSetLayout) X(CreateDevice) X(CreateFence) X(CreatePipelineLayout)              \
  X(CreateQueryPool) X(CreateShaderModule) X(DestroyBuffer) X(DestroyCommandPool)                  \
  X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) X(DestroyDevice) X(DestroyFence)          \
  X(DestroyInstance) X(DestroyPipeline) X(DestroyPipelineLayout) X(DestroyQueryPool)               \
  X(DestroyShaderModule) X(EndCommandBuffer) X(EnumerateDeviceExtensionProperties)                 \
  X(EnumeratePhysicalDevices) X(FreeMemory) X(GetBufferDeviceAddress)                              \
  X(GetBufferMemoryRequirements) X(GetDeviceQueue) X(GetFenceStatus) X(GetPhysicalDeviceFeatures2) \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties)                              \
  X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceQueueFamilyProperties) X(GetQueryPoolResults) \
  X(MapMemory) X(QueueSubmit) X(QueueWaitIdle) X(ResetFences) X(UpdateDescriptorSets)              \
  X(WaitForFences)
// clang-format on

namespace wk::device::vulkan {

// A lost device is the kernel's fault; any other failure is an input error that names the step.
void check(VkResult result, std::string_view step);

// Destroys objects in the reverse order of their making.
class Cleanup {
 public:
  Cleanup() = default;
  Cleanup(const Cleanup&) = delete;
  ~Cleanup();
  void add(std::function<void()> action) { actions_.push_back(std::move(action)); }

 private:
  std::vector<std::function<void()>> actions_;
};

// What a device says of itself. A structure that it does not know stays zero.
struct Abilities {
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties properties11{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the query fills in driverID.
  VkPhysicalDeviceVulkan12Properties properties12{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceVulkan13Properties properties13{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features features11{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features features12{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features features13{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT float_atomics2{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT};
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR shared_layout{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR};
  VkPhysicalDeviceMemoryProperties memory{};

  std::string_view name() const { return properties.properties.deviceName; }
  const VkPhysicalDeviceLimits& limits() const { return properties.properties.limits; }
  bool is_lavapipe() const { return properties12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE; }
  bool is_at_least(uint32_t version) const { return properties.properties.apiVersion >= version; }
  bool can_require_subgroup_size(uint32_t lanes) const;

  void check_group_size(const std::array<uint32_t, 3>& size) const;
  // Fails with the name of each feature that the module needs and the device lacks.
  void check_features(const spirv::Binary& module) const;
};

class Gpu {
 public:
  // The loader is opened here, so nothing else needs one. `rank` chooses among equals.
  explicit Gpu(unsigned rank);

  // The object lasts as long as `owner`.
  template <class Handle, class Info, class Destroy>
  Handle create(Cleanup& owner,
                VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                Destroy destroy, const std::type_identity_t<Info>& info,
                std::string_view step) const {
    Handle handle = nullptr;
    check(make(device, &info, nullptr, &handle), step);
    owner.add([=, this] { destroy(device, handle, nullptr); });
    return handle;
  }

#define WK_DECLARE(name) PFN_vk##name name = nullptr;
  WK_VULKAN_FUNCTIONS(WK_DECLARE)
#undef WK_DECLARE

  Abilities abilities;
  VkDevice device = nullptr;
  VkQueue queue = nullptr;
  uint32_t queue_family = 0;
  uint32_t timestamp_bits = 0;

 private:
  VkInstance create_instance();
  VkPhysicalDevice choose_device(VkInstance instance, unsigned rank) const;
  std::vector<const char*> query_abilities(VkPhysicalDevice physical);
  void create_device(VkPhysicalDevice physical);

  Cleanup cleanup_;
};

}  // namespace wk::device::vulkan
