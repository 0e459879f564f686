// Buffers bound to descriptors, and the pipelines that see them.
#pragma once

#include <string>

#include "device/vulkan/stream.h"

namespace wk::device::vulkan {

struct Binding {
  uint32_t set;
  uint32_t binding;
  VkDescriptorType type;
  Address address;
  uint64_t bytes;
};

class Layout {
 public:
  Layout(const Stream& stream, const std::vector<Binding>& bindings);
  ~Layout() { stream_.drain(); }

  // `wave_size` is zero if any subgroup size will do.
  Pipeline add_pipeline(std::span<const uint32_t> module, const std::string& entry_point,
                        uint32_t wave_size = 0);

 private:
  void write_descriptors(std::span<const Binding> bindings,
                         std::span<const VkDescriptorSetLayout> layouts);

  const Stream& stream_;
  const Gpu& gpu_;
  VkPipelineLayout layout_ = nullptr;
  std::vector<VkDescriptorSet> sets_;
  Cleanup cleanup_;
};

}  // namespace wk::device::vulkan
