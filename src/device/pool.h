// Hands out a GPU's memory from large blocks, since a driver's allocations are slow and few.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "device/accelerator.h"

namespace wk::device {

class Pool {
 public:
  class Source {
   public:
    virtual ~Source() = default;
    // Aligned to Accelerator::kAlignment. Nothing if memory is short.
    virtual std::optional<Address> take_block(uint64_t bytes) = 0;
    // Work that was queued may still use it.
    virtual void return_block(Address block) = 0;
  };

  // The source frees the blocks that are left when the pool ends.
  explicit Pool(Source& source) : source_(source) {}

  // Fails, naming the device, if there is no room even after idle blocks are returned.
  Address allocate(uint64_t bytes, std::string_view device_name);
  void release(Address allocation);

 private:
  struct Range {
    Address block;
    uint64_t bytes;
  };
  using BySize = std::set<std::pair<uint64_t, Address>>;

  std::optional<Address> from_shared_block(uint64_t bytes);
  std::optional<Address> from_own_block(uint64_t bytes);
  std::optional<Address> take_block(uint64_t bytes);
  void return_idle_blocks();
  void add_gap(Address start, Range range);
  void remove_gap(std::map<Address, Range>::iterator gap);

  Source& source_;
  std::unordered_map<Address, Range> allocations_;  // One with a block of its own has block 0.
  std::map<Address, Range> gaps_;                   // In the shared blocks.
  BySize gaps_by_size_;
  BySize idle_blocks_;
  uint64_t held_bytes_ = 0;
  uint64_t used_bytes_ = 0;
  uint64_t most_used_bytes_ = 0;
};

}  // namespace wk::device
