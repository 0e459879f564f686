// A wave's private memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "sim/global_memory.h"

namespace wk::sim {

class Scratch {
 public:
  Scratch(uint32_t bytes_per_lane, unsigned lanes) : size_(bytes_per_lane), lanes_(lanes) {}

  uint32_t size() const { return size_; }
  // The lane's memory, of which the first `used` bytes are about to be touched. A stack may be
  // huge, so junk goes in only as far as it is used.
  uint8_t* of_lane(unsigned lane, uint64_t used) {
    if (used > filled_) fill(used);
    return &bytes_[size_t{lane} * size_];
  }

 private:
  void fill(uint64_t used);

  uint32_t size_;
  unsigned lanes_;
  uint64_t filled_ = 0;
  std::unique_ptr<uint8_t[]> bytes_;  // NOLINT(*-avoid-c-arrays): a vector would touch every page.
};

}  // namespace wk::sim
