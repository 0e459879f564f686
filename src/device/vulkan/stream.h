// A Vulkan device's memory, and the work on it, which takes effect in order.
//
// Commands gather in batches, each with its own staging memory. The host fills one while the device
// works through the others.
#pragma once

#include <array>
#include <map>
#include <span>

#include "device/device.h"
#include "device/pool.h"
#include "device/vulkan/buffer.h"

namespace wk::device::vulkan {

struct Pipeline {
  VkPipeline handle;
  VkPipelineLayout layout;
  std::span<const VkDescriptorSet> sets;
};

class Stream final : private Pool::Source {
 public:
  explicit Stream(const Gpu& gpu);
  ~Stream() override { drain(); }

  const Gpu& gpu() const { return gpu_; }

  Address allocate(uint64_t bytes);
  void release(Address allocation) { pool_.release(allocation); }
  VkDescriptorBufferInfo range_at(Address address, uint64_t bytes) const;

  void upload(Address to, std::span<const uint8_t> from);
  // Runs beside the work since the last barrier, which must not touch these bytes.
  void upload_beside(Address to, std::span<const uint8_t> from);
  void download(std::span<uint8_t> to, Address from);  // The bytes have arrived after finish().
  void copy(Address to, Address from, uint64_t bytes);
  // A barrier comes before it.
  void dispatch(const Pipeline& pipeline, Extent groups, std::span<const uint8_t> push_constants);
  void barrier();

  void start_clock();
  uint64_t stop_clock();  // Waits. Gives nanoseconds, or zero if the device has no clock.

  void keep_busy();  // Submits what has gathered, unless the device has enough to do.
  void finish();
  // Waits for what was submitted, and cannot fail. It comes before an object in use is destroyed.
  void drain() const { gpu_.QueueWaitIdle(gpu_.queue); }

 private:
  static constexpr unsigned kBatches = 4;

  struct Batch {
    VkCommandBuffer commands = nullptr;
    VkFence done = nullptr;
    std::unique_ptr<Buffer> staging;
    uint64_t staged_bytes = 0;
    unsigned command_count = 0;
    std::vector<std::pair<std::span<uint8_t>, const uint8_t*>> downloads;  // To, from.
  };
  // What has been recorded since the last barrier.
  enum class Pending : uint8_t { nothing, uploads, downloads, anything };

  std::optional<Address> take_block(uint64_t bytes) override;
  void return_block(Address block) override;

  Batch& open_batch();
  VkDescriptorBufferInfo stage(uint64_t bytes);
  void record_barrier(VkPipelineStageFlags before);
  void record_copy(const VkDescriptorBufferInfo& to, const VkDescriptorBufferInfo& from);
  void read_clock(uint32_t slot);
  void submit();
  void retire();
  void check_queue(VkResult result);

  const Gpu& gpu_;
  Pool pool_{*this};
  std::map<Address, std::unique_ptr<Buffer>> blocks_;
  Address next_invented_address_ = Accelerator::kAlignment;  // For a device that has none.
  std::array<Batch, kBatches> batches_;
  uint64_t submitted_ = 0;  // Counts of batches.
  uint64_t retired_ = 0;
  bool is_recording_ = false;
  VkResult failure_ = VK_SUCCESS;
  Pending pending_ = Pending::nothing;
  Address uploaded_from_ = 0;  // The bounds of the pending uploads.
  Address uploaded_to_ = 0;
  VkQueryPool clock_ = nullptr;
  Cleanup cleanup_;
};

}  // namespace wk::device::vulkan
