// At which points each register of one bank is taken: a bit for each point.
#pragma once

#include <cstdint>
#include <vector>

#include "support/bits.h"

namespace wk::amdgpu {

class RegisterFile {
 public:
  RegisterFile(unsigned registers, uint32_t points)
      : registers_(registers), bits_(size_t{registers} * divide_up(points, 64)) {}

  unsigned size() const { return registers_; }

  bool is_free(unsigned number, uint32_t start, uint32_t end) const {
    for (uint32_t word = start / 64; word <= (end - 1) / 64; ++word) {
      if ((bits_[size_t{word} * registers_ + number] & mask(word, start, end)) != 0) return false;
    }
    return true;
  }

  void take(unsigned number, uint32_t start, uint32_t end) {
    for (uint32_t word = start / 64; word <= (end - 1) / 64; ++word) {
      bits_[size_t{word} * registers_ + number] |= mask(word, start, end);
    }
  }

  // The first of `number`, `number + step`... that is free in the first word of the range; a quick
  // filter, since the registers' words for one stretch of code are adjacent.
  unsigned skip_taken(unsigned number, unsigned step, unsigned limit, uint32_t start,
                      uint32_t end) const {
    const uint64_t* words = &bits_[size_t{start / 64} * registers_];
    const uint64_t wanted = mask(start / 64, start, end);
    while (number < limit && (words[number] & wanted) != 0) number += step;
    return number;
  }

 private:
  static uint64_t mask(uint32_t word, uint32_t start, uint32_t end) {
    const uint64_t from_start = word == start / 64 ? ~uint64_t{0} << start % 64 : ~uint64_t{0};
    return from_start & low_bits(end - 64 * word);
  }

  unsigned registers_;
  std::vector<uint64_t> bits_;
};

}  // namespace wk::amdgpu
