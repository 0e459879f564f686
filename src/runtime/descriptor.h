// Flang's descriptors, and ranges of the host's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>

namespace wk::runtime {

struct Range {
  uintptr_t start = 0;
  uintptr_t end = 0;

  static Range at(const void* address, uint64_t bytes) {
    const auto start = reinterpret_cast<uintptr_t>(address);
    return {start, start + bytes};
  }
  bool empty() const { return start >= end; }
  uint64_t size() const { return end - start; }
  bool overlaps(Range other) const { return start < other.end && other.start < end; }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::span<uint8_t> bytes() const { return {reinterpret_cast<uint8_t*>(start), size()}; }
};

struct Descriptor {
  struct Dimension {
    int64_t lower;
    int64_t extent;  // -1 for an assumed size.
    int64_t stride;  // In bytes.
  };
  static constexpr unsigned kMaxRank = 15;
  static constexpr size_t kHeaderBytes = 24;

  uintptr_t base;
  uint64_t element_bytes;
  int32_t version;
  uint8_t rank;
  int8_t type;
  uint8_t attribute;
  uint8_t extra;
  Dimension all_dimensions[kMaxRank];  // Only `rank` of them exist.

  std::span<const Dimension> dimensions() const {
    return {all_dimensions, rank <= kMaxRank ? rank : 0U};
  }
  // From its lowest byte to its highest. An assumed size reaches the end of memory.
  Range data() const {
    if (base == 0) return {};
    Range range{base, base + element_bytes};
    for (const Dimension& dimension : dimensions()) {
      if (dimension.extent < 0) return {range.start, UINTPTR_MAX};
      if (dimension.extent == 0) return {};
      (dimension.stride < 0 ? range.start : range.end) +=
          static_cast<uint64_t>(dimension.extent - 1) * dimension.stride;
    }
    return range;
  }

  bool needs_allocating_like(const Descriptor& other) const {
    constexpr uint8_t kAllocatable = 2;
    return base == 0 && attribute == kAllocatable && extra == 0 && rank == other.rank &&
           type == other.type && element_bytes == other.element_bytes;
  }
  // As an assignment would. It stays unallocated if there is no room.
  void allocate_like(const Descriptor& other) {
    auto stride = static_cast<int64_t>(element_bytes);
    for (unsigned i = 0; i < rank; ++i) {
      all_dimensions[i] = other.all_dimensions[i];
      all_dimensions[i].stride = stride;
      stride *= all_dimensions[i].extent;
    }
    base = reinterpret_cast<uintptr_t>(std::malloc(stride));
  }
};

}  // namespace wk::runtime
