// One submission to a Vulkan device: buffers are uploaded, dispatches run, and buffers come back.
#pragma once

#include <span>
#include <string>

#include "device/device.h"
#include "device/vulkan/gpu.h"

namespace wk::device::vulkan {

struct Buffer {
  VkBuffer on_device = nullptr;
  VkBuffer on_host = nullptr;
  VkDeviceAddress address = 0;
  std::span<uint8_t> bytes;  // The host's copy, which starts as zeros.
};

class Job {
 public:
  explicit Job(const Gpu& gpu) : gpu_(gpu) {}

  Buffer add_buffer(size_t bytes);
  // `contents` is filled with the result when the job has run.
  Buffer mirror(std::span<uint8_t> contents);
  // All bindings come before the first pipeline.
  void bind(uint32_t set, uint32_t binding, VkDescriptorType type, const Buffer& buffer);
  uint32_t free_binding() const;  // In set 0.

  // `wave_size` is zero if any subgroup size will do.
  VkPipeline add_pipeline(std::span<const uint32_t> module, const std::string& entry_point,
                          uint32_t wave_size = 0);
  void add_dispatch(VkPipeline pipeline, Extent groups, std::span<const uint8_t> push_constants);

  uint64_t run();  // Gives the nanoseconds that the dispatches took, or zero if they are not known.

 private:
  struct Binding {
    uint32_t set;
    uint32_t binding;
    VkDescriptorType type;
    VkDescriptorBufferInfo range;
  };
  struct Dispatch {
    VkPipeline pipeline;
    Extent groups;
    std::vector<uint8_t> push_constants;
  };

  template <class Handle, class Info, class Destroy>
  Handle create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                Destroy destroy, const std::type_identity_t<Info>& info, std::string_view step);
  VkDeviceMemory allocate(VkBuffer buffer, VkMemoryPropertyFlags needed,
                          VkMemoryPropertyFlags liked, const void* extension);
  void create_layout();
  void write_descriptors(std::span<const VkDescriptorSetLayout> layouts);
  void record(VkCommandBuffer commands, VkQueryPool clock) const;

  const Gpu& gpu_;
  std::vector<Buffer> buffers_;
  std::vector<std::pair<std::span<uint8_t>, std::span<uint8_t>>> mirrors_;  // From, to.
  std::vector<Binding> bindings_;
  std::vector<Dispatch> dispatches_;
  std::vector<VkDescriptorSet> sets_;
  VkPipelineLayout layout_ = nullptr;
  Cleanup cleanup_;
};

}  // namespace wk::device::vulkan
