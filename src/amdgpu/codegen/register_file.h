// At which points each register of one bank is taken: a bit for each point.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/bits.h"

namespace wk::amdgpu {

class RegisterFile {
 public:
  RegisterFile(unsigned registers, uint32_t points)
      : registers_(registers), bits_(size_t{registers} * divide_up(points, 64)) {}

  unsigned size() const { return registers_; }

  bool is_free(unsigned number, uint32_t start, uint32_t end) const {
    const uint32_t first = start / 64;
    const uint32_t last = (end - 1) / 64;
    const auto word = [&](uint32_t index) { return bits_[size_t{index} * registers_ + number]; };
    if (first == last) return (word(first) & from(start) & up_to(end)) == 0;
    if (((word(first) & from(start)) | (word(last) & up_to(end))) != 0) return false;
    uint32_t& obstacle = obstacles_[number];
    if (obstacle > first && obstacle < last) return false;
    for (uint32_t index = first + 1; index < last; ++index) {
      if (word(index) == 0) continue;
      obstacle = index;
      return false;
    }
    return true;
  }
  void take(unsigned number, uint32_t start, uint32_t end) {
    uint64_t* word = &bits_[size_t{start / 64} * registers_ + number];
    uint64_t wanted = from(start);
    for (uint32_t more = (end - 1) / 64 - start / 64; more > 0; --more, word += registers_)
      *word |= std::exchange(wanted, ~uint64_t{0});
    *word |= wanted & up_to(end);
  }

  // The first of `number`, `number + step`... that is free at both ends of the range; a quick
  // filter, since the registers' words for one stretch of code are adjacent.
  unsigned skip_taken(unsigned number, unsigned step, unsigned limit, uint32_t start,
                      uint32_t end) const {
    const uint64_t* first = &bits_[size_t{start / 64} * registers_];
    const uint64_t* last = &bits_[size_t{(end - 1) / 64} * registers_];
    const uint64_t at_start = from(start) & (first == last ? up_to(end) : ~uint64_t{0});
    const uint64_t at_end = first == last ? at_start : up_to(end);
    size_t i = number;
    while (i < limit && ((first[i] & at_start) != 0 || (last[i] & at_end) != 0)) i += step;
    return i;
  }

 private:
  // Within the word of the first point, and of the last.
  static uint64_t from(uint32_t start) { return ~uint64_t{0} << start % 64; }
  static uint64_t up_to(uint32_t end) { return ~uint64_t{0} >> -end % 64; }

  unsigned registers_;
  std::vector<uint64_t> bits_;
  // A word that was last found taken. Of many long ranges, each would search its way to it again.
  mutable std::array<uint32_t, 256> obstacles_{};
};

}  // namespace wk::amdgpu
