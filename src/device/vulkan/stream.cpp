#include "device/vulkan/stream.h"

#include <algorithm>

#include "support/bits.h"

namespace wk::device::vulkan {
namespace {

constexpr uint64_t kStagingBytes = 8 << 20;
constexpr uint64_t kStagingAlignment = 64;
constexpr unsigned kCommandsInBatch = 512;
constexpr std::string_view kStep = "run the kernel";

}  // namespace

Stream::Stream(const Gpu& gpu) : gpu_(gpu) {
  const VkCommandBufferAllocateInfo info{
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
      gpu.create(cleanup_, gpu.CreateCommandPool, gpu.DestroyCommandPool,
                 {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                  VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, gpu.queue_family},
                 kStep),
      VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  for (Batch& batch : batches_) {
    check(gpu.AllocateCommandBuffers(gpu.device, &info, &batch.commands), kStep);
    batch.done = gpu.create(cleanup_, gpu.CreateFence, gpu.DestroyFence,
                            {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, kStep);
    batch.staging = Buffer::make(gpu, kStagingBytes, Buffer::Place::host);
    if (!batch.staging) check(VK_ERROR_OUT_OF_HOST_MEMORY, "stage transfers");
  }
  clock_ = gpu.create(
      cleanup_, gpu.CreateQueryPool, gpu.DestroyQueryPool,
      {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 2}, kStep);
}

Address Stream::allocate(uint64_t bytes) {
  const Abilities& abilities = gpu_.abilities;
  uint64_t most = abilities.properties11.maxMemoryAllocationSize;
  if (abilities.properties13.maxBufferSize != 0)
    most = std::min(most, abilities.properties13.maxBufferSize);
  most -= 2 * Accelerator::kAlignment;
  if (bytes > most) {
    fail({}, "the Vulkan device '{}' is out of memory: a buffer has {} bytes, but it allows {}",
         abilities.name(), bytes, most);
  }
  return pool_.allocate(bytes, abilities.name());
}

std::optional<Address> Stream::take_block(uint64_t bytes) {
  bytes += Accelerator::kAlignment;
  std::unique_ptr<Buffer> buffer = Buffer::make(gpu_, bytes, Buffer::Place::device);
  if (!buffer) return std::nullopt;
  if (buffer->address == 0)
    buffer->address = std::exchange(next_invented_address_, next_invented_address_ + bytes);
  const Address block = align_up(buffer->address, Accelerator::kAlignment);
  blocks_.emplace(block, std::move(buffer));
  return block;
}

void Stream::return_block(Address block) {
  finish();
  blocks_.erase(block);
}

VkDescriptorBufferInfo Stream::range_at(Address address, uint64_t bytes) const {
  const auto next = blocks_.upper_bound(address);
  if (next == blocks_.begin()) bug("{:#x} is no address of the Vulkan device", address);
  const Buffer& block = *std::prev(next)->second;
  return {block.handle, address - block.address, bytes};
}

void Stream::upload(Address to, std::span<const uint8_t> from) {
  const Address end = to + from.size();
  if (pending_ != Pending::uploads || (to < uploaded_to_ && end > uploaded_from_)) {
    barrier();
    uploaded_from_ = to;
    uploaded_to_ = end;
  }
  uploaded_from_ = std::min(uploaded_from_, to);
  uploaded_to_ = std::max(uploaded_to_, end);
  upload_beside(to, from);
  pending_ = Pending::uploads;
}

void Stream::upload_beside(Address to, std::span<const uint8_t> from) {
  while (!from.empty()) {
    const VkDescriptorBufferInfo staged = stage(from.size());
    std::ranges::copy(from.first(staged.range), open_batch().staging->bytes + staged.offset);
    record_copy(range_at(to, staged.range), staged);
    to += staged.range;
    from = from.subspan(staged.range);
    pending_ = Pending::anything;
  }
}

void Stream::download(std::span<uint8_t> to, Address from) {
  if (pending_ != Pending::downloads) barrier();
  while (!to.empty()) {
    const VkDescriptorBufferInfo staged = stage(to.size());
    Batch& batch = open_batch();
    batch.downloads.emplace_back(to.first(staged.range), batch.staging->bytes + staged.offset);
    record_copy(staged, range_at(from, staged.range));
    from += staged.range;
    to = to.subspan(staged.range);
    pending_ = Pending::downloads;
  }
}

void Stream::copy(Address to, Address from, uint64_t bytes) {
  if (bytes == 0) return;
  barrier();
  record_copy(range_at(to, bytes), range_at(from, bytes));
  pending_ = Pending::anything;
  keep_busy();
}

void Stream::dispatch(const Pipeline& pipeline, Extent groups,
                      std::span<const uint8_t> push_constants) {
  const uint32_t most = gpu_.abilities.limits().maxPushConstantsSize;
  if (push_constants.size() > most) {
    fail({}, "the push constants have {} bytes, but the Vulkan device '{}' allows {}",
         push_constants.size(), gpu_.abilities.name(), most);
  }
  std::vector<uint8_t> pushed(align_up(std::max<size_t>(push_constants.size(), 1), 4));
  std::ranges::copy(push_constants, pushed.begin());
  barrier();
  Batch& batch = open_batch();
  gpu_.CmdBindPipeline(batch.commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
  if (!pipeline.sets.empty()) {
    gpu_.CmdBindDescriptorSets(batch.commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0,
                               pipeline.sets.size(), pipeline.sets.data(), 0, nullptr);
  }
  gpu_.CmdPushConstants(batch.commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                        pushed.size(), pushed.data());
  gpu_.CmdDispatch(batch.commands, groups[0], groups[1], groups[2]);
  ++batch.command_count;
  pending_ = Pending::anything;
}

// A barrier also orders the batches that were submitted before its own.
void Stream::barrier() {
  if (std::exchange(pending_, Pending::nothing) != Pending::nothing)
    record_barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

void Stream::record_barrier(VkPipelineStageFlags before) {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                VK_ACCESS_MEMORY_WRITE_BIT,
                                VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  gpu_.CmdPipelineBarrier(open_batch().commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, before, 0, 1,
                          &barrier, 0, nullptr, 0, nullptr);
}

void Stream::record_copy(const VkDescriptorBufferInfo& to, const VkDescriptorBufferInfo& from) {
  const VkBufferCopy region{from.offset, to.offset, from.range};
  Batch& batch = open_batch();
  gpu_.CmdCopyBuffer(batch.commands, from.buffer, to.buffer, 1, &region);
  ++batch.command_count;
}

void Stream::start_clock() {
  barrier();
  gpu_.CmdResetQueryPool(open_batch().commands, clock_, 0, 2);
  read_clock(0);
}

void Stream::read_clock(uint32_t slot) {
  if (gpu_.timestamp_bits == 0) return;
  gpu_.CmdWriteTimestamp(open_batch().commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clock_, slot);
}

uint64_t Stream::stop_clock() {
  barrier();
  read_clock(1);
  finish();
  if (gpu_.timestamp_bits == 0) return 0;
  std::array<uint64_t, 2> ticks{};
  check(
      gpu_.GetQueryPoolResults(gpu_.device, clock_, 0, 2, sizeof ticks, ticks.data(),
                               sizeof ticks[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
      kStep);
  const auto elapsed = static_cast<double>((ticks[1] - ticks[0]) & low_bits(gpu_.timestamp_bits));
  return static_cast<uint64_t>(elapsed * gpu_.abilities.limits().timestampPeriod);
}

Stream::Batch& Stream::open_batch() {
  Batch& batch = batches_[submitted_ % kBatches];
  if (is_recording_) return batch;
  if (submitted_ - retired_ == kBatches) retire();
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                       VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(gpu_.BeginCommandBuffer(batch.commands, &begin), kStep);
  batch.staged_bytes = batch.command_count = 0;
  is_recording_ = true;
  return batch;
}

// Gives room in the open batch for the bytes, or for the first part of many.
VkDescriptorBufferInfo Stream::stage(uint64_t bytes) {
  bytes = std::min(bytes, kStagingBytes);
  if (const Batch& batch = open_batch();
      batch.staged_bytes + bytes > kStagingBytes || batch.command_count >= kCommandsInBatch) {
    submit();
  }
  Batch& batch = open_batch();
  const uint64_t offset = batch.staged_bytes;
  batch.staged_bytes += align_up(bytes, kStagingAlignment);
  return {batch.staging->handle, offset, bytes};
}

void Stream::submit() {
  if (!is_recording_) return;
  Batch& batch = open_batch();
  if (!batch.downloads.empty()) record_barrier(VK_PIPELINE_STAGE_HOST_BIT);
  is_recording_ = false;
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &batch.commands};
  VkResult result = gpu_.EndCommandBuffer(batch.commands);
  if (result == VK_SUCCESS) result = gpu_.QueueSubmit(gpu_.queue, 1, &info, batch.done);
  check_queue(result);
  ++submitted_;
}

void Stream::retire() {
  Batch& batch = batches_[retired_ % kBatches];
  check_queue(gpu_.WaitForFences(gpu_.device, 1, &batch.done, VK_TRUE, UINT64_MAX));
  check_queue(gpu_.ResetFences(gpu_.device, 1, &batch.done));
  ++retired_;
  for (const auto& [to, from] : batch.downloads) std::copy_n(from, to.size(), to.begin());
  batch.downloads.clear();
}

// Work that is lost cannot be made up for, so every later wait fails too.
void Stream::check_queue(VkResult result) {
  if (failure_ == VK_SUCCESS) failure_ = result;
  check(failure_, kStep);
}

void Stream::keep_busy() {
  while (retired_ < submitted_ &&
         gpu_.GetFenceStatus(gpu_.device, batches_[retired_ % kBatches].done) != VK_NOT_READY) {
    retire();
  }
  if (submitted_ - retired_ < 2 || open_batch().command_count >= kCommandsInBatch) submit();
}

void Stream::finish() {
  check_queue(VK_SUCCESS);
  submit();
  while (retired_ < submitted_) retire();
}

}  // namespace wk::device::vulkan
