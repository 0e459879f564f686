#include "device/vulkan/job.h"

#include <algorithm>

#include "support/bits.h"

namespace wk::device::vulkan {
namespace {

constexpr VkBufferUsageFlags kCopied =
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

// An aligned dword may be read whole where only its first bytes belong to the buffer.
size_t padded(size_t bytes) { return align_up(std::max<size_t>(bytes, 1), 4); }

}  // namespace

template <class Handle, class Info, class Destroy>
Handle Job::create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                   Destroy destroy, const std::type_identity_t<Info>& info, std::string_view step) {
  Handle handle = nullptr;
  check(make(gpu_.device, &info, nullptr, &handle), step);
  cleanup_.add([=, device = gpu_.device] { destroy(device, handle, nullptr); });
  return handle;
}

// The specification promises a type that is local to the device, and one that the host can map.
VkDeviceMemory Job::allocate(VkBuffer buffer, VkMemoryPropertyFlags needed,
                             VkMemoryPropertyFlags liked, const void* extension) {
  VkMemoryRequirements requirements;
  gpu_.GetBufferMemoryRequirements(gpu_.device, buffer, &requirements);
  const VkPhysicalDeviceMemoryProperties& memory = gpu_.abilities.memory;
  uint32_t chosen = 0;
  for (const VkMemoryPropertyFlags wanted : {needed, needed | liked}) {
    for (uint32_t type = memory.memoryTypeCount; type-- > 0;) {
      const bool is_allowed = (requirements.memoryTypeBits >> type & 1) != 0;
      if (is_allowed && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) chosen = type;
    }
  }
  VkDeviceMemory allocation =
      create(gpu_.AllocateMemory, gpu_.FreeMemory,
             {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, extension, requirements.size, chosen},
             "hold the buffers");
  check(gpu_.BindBufferMemory(gpu_.device, buffer, allocation, 0), "hold the buffers");
  return allocation;
}

Buffer Job::add_buffer(size_t bytes) {
  const Abilities& abilities = gpu_.abilities;
  if (bytes > abilities.properties11.maxMemoryAllocationSize) {
    fail({}, "a buffer has {} bytes, but the Vulkan device '{}' allows {}", bytes, abilities.name(),
         abilities.properties11.maxMemoryAllocationSize);
  }
  const auto make = [&](VkBufferUsageFlags usage) {
    return create(
        gpu_.CreateBuffer, gpu_.DestroyBuffer,
        {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = padded(bytes), .usage = usage},
        "make a buffer");
  };
  const bool has_address = abilities.features12.bufferDeviceAddress != 0;
  Buffer buffer{
      make(kCopied | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
           (has_address ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0)),
      make(kCopied)};
  const VkMemoryAllocateFlagsInfo addressed{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                            VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  allocate(buffer.on_device, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0,
           has_address ? &addressed : nullptr);
  const VkBufferDeviceAddressInfo query{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                        buffer.on_device};
  if (has_address) buffer.address = gpu_.GetBufferDeviceAddress(gpu_.device, &query);

  VkDeviceMemory staging = allocate(
      buffer.on_host, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
      VK_MEMORY_PROPERTY_HOST_CACHED_BIT, nullptr);
  void* mapped = nullptr;
  check(gpu_.MapMemory(gpu_.device, staging, 0, VK_WHOLE_SIZE, 0, &mapped), "map a buffer");
  buffer.bytes = {static_cast<uint8_t*>(mapped), bytes};
  std::fill_n(buffer.bytes.data(), padded(bytes), 0);
  return buffers_.emplace_back(buffer);
}

Buffer Job::mirror(std::span<uint8_t> contents) {
  const Buffer buffer = add_buffer(contents.size());
  std::ranges::copy(contents, buffer.bytes.begin());
  mirrors_.emplace_back(buffer.bytes, contents);
  return buffer;
}

void Job::bind(uint32_t set, uint32_t binding, VkDescriptorType type, const Buffer& buffer) {
  const VkPhysicalDeviceLimits& limits = gpu_.abilities.limits();
  const uint32_t most = type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ? limits.maxUniformBufferRange
                                                                  : limits.maxStorageBufferRange;
  if (set >= limits.maxBoundDescriptorSets || buffer.bytes.size() > most) {
    fail({}, "set {}, binding {} has {} bytes, but the Vulkan device '{}' has {} sets of up to {}",
         set, binding, buffer.bytes.size(), gpu_.abilities.name(), limits.maxBoundDescriptorSets,
         most);
  }
  bindings_.push_back(
      {set, binding, type, {buffer.on_device, 0, std::max<size_t>(buffer.bytes.size(), 1)}});
}

uint32_t Job::free_binding() const {
  uint32_t free = 0;
  for (const Binding& taken : bindings_) {
    if (taken.set == 0) free = std::max(free, taken.binding + 1);
  }
  return free;
}

void Job::create_layout() {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  for (const Binding& entry : bindings_) {
    sets.resize(std::max<size_t>(sets.size(), entry.set + 1));
    sets[entry.set].push_back({entry.binding, entry.type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  std::vector<VkDescriptorSetLayout> layouts(sets.size());
  std::ranges::transform(sets, layouts.begin(), [&](const auto& set) {
    return create(gpu_.CreateDescriptorSetLayout, gpu_.DestroyDescriptorSetLayout,
                  {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                   static_cast<uint32_t>(set.size()), set.data()},
                  "bind the buffers");
  });
  const VkPushConstantRange pushed{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                   gpu_.abilities.limits().maxPushConstantsSize};
  layout_ = create(gpu_.CreatePipelineLayout, gpu_.DestroyPipelineLayout,
                   {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0,
                    static_cast<uint32_t>(layouts.size()), layouts.data(), 1, &pushed},
                   "bind the buffers");
  if (!layouts.empty()) write_descriptors(layouts);
}

void Job::write_descriptors(std::span<const VkDescriptorSetLayout> layouts) {
  const auto set_count = static_cast<uint32_t>(layouts.size());
  const auto count = static_cast<uint32_t>(bindings_.size());
  const std::array<VkDescriptorPoolSize, 2> sizes{
      {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count}, {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, count}}};
  const VkDescriptorSetAllocateInfo info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
      create(gpu_.CreateDescriptorPool, gpu_.DestroyDescriptorPool,
             {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, set_count, sizes.size(),
              sizes.data()},
             "bind the buffers"),
      set_count, layouts.data()};
  sets_.resize(set_count);
  check(gpu_.AllocateDescriptorSets(gpu_.device, &info, sets_.data()), "bind the buffers");
  for (const Binding& entry : bindings_) {
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = sets_[entry.set],
                                     .dstBinding = entry.binding,
                                     .descriptorCount = 1,
                                     .descriptorType = entry.type,
                                     .pBufferInfo = &entry.range};
    gpu_.UpdateDescriptorSets(gpu_.device, 1, &write, 0, nullptr);
  }
}

VkPipeline Job::add_pipeline(std::span<const uint32_t> module, const std::string& entry_point,
                             uint32_t wave_size) {
  const Abilities& abilities = gpu_.abilities;
  const bool requires_size = wave_size != 0 && abilities.can_require_subgroup_size(wave_size);
  if (wave_size != 0 && !requires_size && wave_size != abilities.properties11.subgroupSize) {
    fail({},
         "kernel '{}' works across waves of {} lanes, but the Vulkan device '{}' has subgroups of "
         "{}",
         entry_point, wave_size, abilities.name(), abilities.properties11.subgroupSize);
  }
  if (layout_ == nullptr) create_layout();
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      wave_size};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                requires_size ? &size : nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT,
                create(gpu_.CreateShaderModule, gpu_.DestroyShaderModule,
                       {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                        module.size_bytes(), module.data()},
                       "load the module"),
                entry_point.c_str()},
      .layout = layout_};
  VkPipeline pipeline = nullptr;
  check(gpu_.CreateComputePipelines(gpu_.device, nullptr, 1, &info, nullptr, &pipeline),
        "compile the kernel");
  cleanup_.add([&gpu = gpu_, pipeline] { gpu.DestroyPipeline(gpu.device, pipeline, nullptr); });
  return pipeline;
}

void Job::add_dispatch(VkPipeline pipeline, Extent groups,
                       std::span<const uint8_t> push_constants) {
  const uint32_t most = gpu_.abilities.limits().maxPushConstantsSize;
  if (push_constants.size() > most) {
    fail({}, "the push constants have {} bytes, but the Vulkan device '{}' allows {}",
         push_constants.size(), gpu_.abilities.name(), most);
  }
  dispatches_.push_back({pipeline, groups, {push_constants.begin(), push_constants.end()}});
  dispatches_.back().push_constants.resize(padded(push_constants.size()));
}

void Job::record(VkCommandBuffer commands, VkQueryPool clock) const {
  const auto wait = [&](VkPipelineStageFlags before) {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    gpu_.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, before, 0, 1, &barrier, 0,
                            nullptr, 0, nullptr);
  };
  const auto copy_all = [&](VkBuffer Buffer::* from, VkBuffer Buffer::* to) {
    for (const Buffer& buffer : buffers_) {
      const VkBufferCopy whole{.size = padded(buffer.bytes.size())};
      gpu_.CmdCopyBuffer(commands, buffer.*from, buffer.*to, 1, &whole);
    }
  };
  const auto read_clock = [&](uint32_t slot) {
    if (gpu_.timestamp_bits == 0) return;
    gpu_.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clock, slot);
  };
  gpu_.CmdResetQueryPool(commands, clock, 0, 2);
  copy_all(&Buffer::on_host, &Buffer::on_device);
  wait(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  if (!sets_.empty()) {
    gpu_.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, sets_.size(),
                               sets_.data(), 0, nullptr);
  }
  read_clock(0);
  for (const auto& [pipeline, groups, pushed] : dispatches_) {
    gpu_.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    gpu_.CmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, pushed.size(),
                          pushed.data());
    gpu_.CmdDispatch(commands, groups[0], groups[1], groups[2]);
    wait(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  }
  read_clock(1);
  copy_all(&Buffer::on_device, &Buffer::on_host);
  wait(VK_PIPELINE_STAGE_HOST_BIT);
}

uint64_t Job::run() {
  constexpr std::string_view kStep = "run the kernel";
  VkQueryPool clock = create(
      gpu_.CreateQueryPool, gpu_.DestroyQueryPool,
      {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 2}, kStep);
  const VkCommandBufferAllocateInfo info{
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
      create(gpu_.CreateCommandPool, gpu_.DestroyCommandPool,
             {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, gpu_.queue_family}, kStep),
      VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = nullptr;
  check(gpu_.AllocateCommandBuffers(gpu_.device, &info, &commands), kStep);
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(gpu_.BeginCommandBuffer(commands, &begin), kStep);
  record(commands, clock);
  check(gpu_.EndCommandBuffer(commands), kStep);

  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands};
  check(gpu_.QueueSubmit(gpu_.queue, 1, &submit, nullptr), kStep);
  check(gpu_.QueueWaitIdle(gpu_.queue), kStep);
  for (const auto& [from, to] : mirrors_) std::ranges::copy(from, to.begin());

  if (gpu_.timestamp_bits == 0) return 0;
  std::array<uint64_t, 2> ticks{};
  check(
      gpu_.GetQueryPoolResults(gpu_.device, clock, 0, 2, sizeof ticks, ticks.data(),
                               sizeof ticks[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
      kStep);
  const auto elapsed = static_cast<double>((ticks[1] - ticks[0]) & low_bits(gpu_.timestamp_bits));
  return static_cast<uint64_t>(elapsed * gpu_.abilities.limits().timestampPeriod);
}

}  // namespace wk::device::vulkan
