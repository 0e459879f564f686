// The four SGPRs through which buffer instructions see memory.
#pragma once

#include <cstdint>

#include "sim/wave.h"

namespace wk::sim {

struct BufferDescriptor {
  static constexpr uint64_t kAddressMask = low_bits(48);
  static constexpr uint64_t kSwizzle = uint64_t{1} << 63;  // In the first two words.
  static constexpr uint32_t kAddLane = 1 << 23;            // In the last.

  BufferDescriptor(const Wave& wave, const isa::Operand& sgprs)
      : base(wave.sgpr_pair(sgprs.value) & kAddressMask),
        stride(wave.sgprs[sgprs.value + 1] >> 16 & low_bits(14)),
        records(wave.sgprs[sgprs.value + 2]),
        swizzles((wave.sgpr_pair(sgprs.value) & kSwizzle) != 0),
        adds_lane((wave.sgprs[sgprs.value + 3] & kAddLane) != 0),
        bounds_mode(wave.sgprs[sgprs.value + 3] >> 28 & 3) {}

  uint64_t base;
  uint32_t stride;
  uint32_t records;
  bool swizzles;
  bool adds_lane;
  unsigned bounds_mode;  // OOB_SELECT, from gfx10.
};

}  // namespace wk::sim
