#include "ir/lane_patterns.h"

namespace wk::ir {

// The control values are those of LLVM's DppCtrl.
std::optional<unsigned> dpp_source(uint64_t control, unsigned lane) {
  const unsigned column = lane % kRowLanes;
  const unsigned row = lane - column;
  const unsigned amount = control % kRowLanes;
  if (control < 0x100) return (lane & ~3U) | (control >> 2 * (lane & 3) & 3);
  switch (control - amount) {
    case 0x100: return column + amount < kRowLanes ? lane + amount : kNoLane;
    case 0x110: return column >= amount ? lane - amount : kNoLane;
    case 0x120: return row + (column - amount) % kRowLanes;
    case 0x150: return row + amount;
    case 0x160: return lane ^ amount;
    default: break;
  }
  switch (control) {
    case 0x130: return lane + 1;
    case 0x134: return (lane + 1) % kMaxLanes;
    case 0x138: return lane > 0 ? lane - 1 : kNoLane;
    case 0x13c: return (lane - 1) % kMaxLanes;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return row > 0 ? row - 1 : kNoLane;
    case 0x143: return lane > 31 ? 31 : kNoLane;
    default: return std::nullopt;
  }
}

// A pattern is a permutation of each four lanes, a rotation, or three masks for the lane's number.
std::optional<unsigned> swizzle_source(uint64_t pattern, unsigned lane) {
  pattern &= 0xffff;
  const unsigned half = lane & 32;
  const unsigned low = pattern & 31;
  const unsigned middle = pattern >> 5 & 31;
  if (pattern < 0x8000) return half | (((lane & low) | middle) ^ (pattern >> 10));
  if (pattern < 0xc000) return dpp_source(pattern & 0xff, lane);
  if (pattern >= 0xe000) return std::nullopt;
  const unsigned rotated = (pattern & 0x400) != 0 ? lane - middle : lane + middle;
  return half | (lane & low) | (rotated & ~low & 31);
}

}  // namespace wk::ir
