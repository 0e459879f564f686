// Where each temporary and each named register is live, as ranges of points in layout order.
//
// Instruction i of block b reads at point i + b and writes at the next, so that no two blocks share
// a point. Each range knows which value it holds: copies of one value may share a register.
#pragma once

#include "amdgpu/codegen/liveness.h"

namespace wk::amdgpu {

inline constexpr uint32_t kNoRange = ~uint32_t{0};

struct Range {
  uint32_t start;
  uint32_t end;
  uint32_t value;
  uint32_t next;  // Lists are in order and do not overlap.
};

struct RangeList {
  uint32_t first = kNoRange;
  // Where the last merge began. Copies are joined in program order, so the next begins near there.
  uint32_t cursor = kNoRange;
};

struct FixedRange {
  Operand named;
  uint32_t start;
  uint32_t end;
};

struct Intervals {
  Intervals(const MachineFunction& function, const Liveness& liveness, const Target& target);

  bool interfere(RangeList first, RangeList second) const;
  RangeList merge(RangeList a, RangeList b);  // They do not interfere.

  uint32_t point_count;
  std::vector<Range> ranges;
  std::vector<RangeList> lists;  // By temporary.
  std::vector<FixedRange> fixed;
  struct Call {
    uint32_t point;  // Just after it.
    uint32_t number;
  };
  std::vector<Call> calls;
};

// For each temporary, the first of a chain of copies that it always equals.
std::vector<uint32_t> find_values(const MachineFunction& function, const Liveness& liveness);

}  // namespace wk::amdgpu
