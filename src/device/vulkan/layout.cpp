#include "device/vulkan/layout.h"

#include <algorithm>

namespace wk::device::vulkan {
namespace {

void check_limits(const Abilities& abilities, const Binding& entry) {
  const VkPhysicalDeviceLimits& limits = abilities.limits();
  const uint32_t most = entry.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                            ? limits.maxUniformBufferRange
                            : limits.maxStorageBufferRange;
  if (entry.set < limits.maxBoundDescriptorSets && entry.bytes <= most) return;
  fail({}, "set {}, binding {} has {} bytes, but the Vulkan device '{}' has {} sets of up to {}",
       entry.set, entry.binding, entry.bytes, abilities.name(), limits.maxBoundDescriptorSets,
       most);
}

}  // namespace

Layout::Layout(const Stream& stream, const std::vector<Binding>& bindings)
    : stream_(stream), gpu_(stream.gpu()) {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  for (const Binding& entry : bindings) {
    check_limits(gpu_.abilities, entry);
    sets.resize(std::max<size_t>(sets.size(), entry.set + 1));
    sets[entry.set].push_back({entry.binding, entry.type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  std::vector<VkDescriptorSetLayout> layouts(sets.size());
  std::ranges::transform(sets, layouts.begin(), [&](const auto& set) {
    return gpu_.create(cleanup_, gpu_.CreateDescriptorSetLayout, gpu_.DestroyDescriptorSetLayout,
                       {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                        static_cast<uint32_t>(set.size()), set.data()},
                       "bind the buffers");
  });
  const VkPushConstantRange pushed{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                   gpu_.abilities.limits().maxPushConstantsSize};
  layout_ = gpu_.create(cleanup_, gpu_.CreatePipelineLayout, gpu_.DestroyPipelineLayout,
                        {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0,
                         static_cast<uint32_t>(layouts.size()), layouts.data(), 1, &pushed},
                        "bind the buffers");
  if (!layouts.empty()) write_descriptors(bindings, layouts);
}

void Layout::write_descriptors(std::span<const Binding> bindings,
                               std::span<const VkDescriptorSetLayout> layouts) {
  const auto set_count = static_cast<uint32_t>(layouts.size());
  const auto count = static_cast<uint32_t>(bindings.size());
  const std::array<VkDescriptorPoolSize, 2> sizes{
      {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count}, {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, count}}};
  const VkDescriptorSetAllocateInfo info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
      gpu_.create(cleanup_, gpu_.CreateDescriptorPool, gpu_.DestroyDescriptorPool,
                  {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, set_count,
                   sizes.size(), sizes.data()},
                  "bind the buffers"),
      set_count, layouts.data()};
  sets_.resize(set_count);
  check(gpu_.AllocateDescriptorSets(gpu_.device, &info, sets_.data()), "bind the buffers");
  for (const Binding& entry : bindings) {
    const VkDescriptorBufferInfo range =
        stream_.range_at(entry.address, std::max<uint64_t>(entry.bytes, 1));
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = sets_[entry.set],
                                     .dstBinding = entry.binding,
                                     .descriptorCount = 1,
                                     .descriptorType = entry.type,
                                     .pBufferInfo = &range};
    gpu_.UpdateDescriptorSets(gpu_.device, 1, &write, 0, nullptr);
  }
}

Pipeline Layout::add_pipeline(std::span<const uint32_t> module, const std::string& entry_point,
                              uint32_t wave_size) {
  const Abilities& abilities = gpu_.abilities;
  const bool requires_size = wave_size != 0 && abilities.can_require_subgroup_size(wave_size);
  if (wave_size != 0 && !requires_size && wave_size != abilities.properties11.subgroupSize) {
    fail({},
         "kernel '{}' works across waves of {} lanes, but the Vulkan device '{}' has subgroups of "
         "{}",
         entry_point, wave_size, abilities.name(), abilities.properties11.subgroupSize);
  }
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      wave_size};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                requires_size ? &size : nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT,
                gpu_.create(cleanup_, gpu_.CreateShaderModule, gpu_.DestroyShaderModule,
                            {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                             module.size_bytes(), module.data()},
                            "load the module"),
                entry_point.c_str()},
      .layout = layout_};
  VkPipeline pipeline = nullptr;
  check(gpu_.CreateComputePipelines(gpu_.device, nullptr, 1, &info, nullptr, &pipeline),
        "compile the kernel");
  cleanup_.add([&gpu = gpu_, pipeline] { gpu.DestroyPipeline(gpu.device, pipeline, nullptr); });
  return {pipeline, layout_, sets_};
}

}  // namespace wk::device::vulkan
