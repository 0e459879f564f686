// Small allocations share blocks, by best fit. A large one has its own block, which no small one
// can pin, and which waits for the next of about its size.
#include "device/pool.h"

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"

namespace wk::device {
namespace {

constexpr uint64_t kSharedBlockBytes = 32 << 20;
constexpr uint64_t kMostSharedBytes = kSharedBlockBytes / 4;
constexpr uint64_t kMostBytes = uint64_t{1} << 48;

}  // namespace

Address Pool::allocate(uint64_t bytes, std::string_view device_name) {
  const uint64_t padded =
      align_up(std::clamp<uint64_t>(bytes, 1, kMostBytes), Accelerator::kAlignment);
  std::optional<Address> address;
  if (padded <= kMostSharedBytes) address = from_shared_block(padded);
  if (!address) address = from_own_block(padded);
  if (!address) {
    fail({}, "'{}' is out of memory: {} bytes were asked for, with {} in use", device_name, bytes,
         used_bytes_);
  }
  used_bytes_ += allocations_[*address].bytes;
  most_used_bytes_ = std::max(most_used_bytes_, used_bytes_);
  return *address;
}

void Pool::release(Address allocation) {
  const auto entry = allocations_.extract(allocation);
  if (entry.empty()) bug("{:#x} is released, but it is no allocation", allocation);
  Range range = entry.mapped();
  used_bytes_ -= range.bytes;
  if (range.block == 0) {
    idle_blocks_.emplace(range.bytes, allocation);
    return;
  }
  if (const auto next = gaps_.find(allocation + range.bytes);
      next != gaps_.end() && next->second.block == range.block) {
    range.bytes += next->second.bytes;
    remove_gap(next);
  }
  if (auto before = gaps_.lower_bound(allocation); before != gaps_.begin()) {
    --before;
    if (before->second.block == range.block && before->first + before->second.bytes == allocation) {
      allocation = before->first;
      range.bytes += before->second.bytes;
      remove_gap(before);
    }
  }
  if (range.bytes == kSharedBlockBytes) {
    idle_blocks_.emplace(range.bytes, allocation);
  } else {
    add_gap(allocation, range);
  }
}

std::optional<Address> Pool::from_shared_block(uint64_t bytes) {
  Address start = 0;
  Range gap{0, kSharedBlockBytes};
  if (const auto fit = gaps_by_size_.lower_bound({bytes, 0}); fit != gaps_by_size_.end()) {
    start = fit->second;
    const auto entry = gaps_.find(start);
    gap = entry->second;
    remove_gap(entry);
  } else if (const auto idle = idle_blocks_.lower_bound({kSharedBlockBytes, 0});
             idle != idle_blocks_.end() && idle->first == kSharedBlockBytes) {
    start = gap.block = idle->second;
    idle_blocks_.erase(idle);
  } else {
    start = gap.block = take_block(kSharedBlockBytes).value_or(0);
    if (start == 0) return std::nullopt;
  }
  if (gap.bytes > bytes) add_gap(start + bytes, {gap.block, gap.bytes - bytes});
  allocations_[start] = {gap.block, bytes};
  return start;
}

std::optional<Address> Pool::from_own_block(uint64_t bytes) {
  std::optional<Address> block;
  if (const auto idle = idle_blocks_.lower_bound({bytes, 0});
      idle != idle_blocks_.end() && idle->first <= bytes + bytes / 8) {
    std::tie(bytes, block) = *idle;
    idle_blocks_.erase(idle);
  } else {
    block = take_block(bytes);
  }
  if (block) allocations_[*block] = {0, bytes};
  return block;
}

std::optional<Address> Pool::take_block(uint64_t bytes) {
  // Other programs need the memory too, and some drivers page rather than refuse.
  if (held_bytes_ + bytes > 2 * std::max(most_used_bytes_, used_bytes_ + bytes))
    return_idle_blocks();
  std::optional<Address> block = source_.take_block(bytes);
  if (!block && !idle_blocks_.empty()) {
    return_idle_blocks();
    block = source_.take_block(bytes);
  }
  if (block) held_bytes_ += bytes;
  return block;
}

void Pool::return_idle_blocks() {
  while (!idle_blocks_.empty()) {
    const auto [bytes, block] = idle_blocks_.extract(idle_blocks_.begin()).value();
    held_bytes_ -= bytes;
    source_.return_block(block);
  }
}

void Pool::add_gap(Address start, Range range) {
  gaps_.emplace(start, range);
  gaps_by_size_.emplace(range.bytes, start);
}

void Pool::remove_gap(std::map<Address, Range>::iterator gap) {
  gaps_by_size_.erase({gap->second.bytes, gap->first});
  gaps_.erase(gap);
}

}  // namespace wk::device
