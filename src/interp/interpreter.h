// The reference interpreter: runs a kernel's IR as it stands, with no compiler in between.
//
// Groups run one after another. In a group, each work-item runs alone until it reaches a barrier
// or a cross-lane operation, or its turn ends, so spinning on another work-item's store works.
// Memory is sequentially consistent.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "interp/program.h"

namespace wk::interp {

using Extent = std::array<uint32_t, 3>;

// Where a kernel's arguments lie in its kernarg segment.
struct ArgumentLayout {
  struct Field {
    uint64_t offset;
    uint64_t size;
  };

  std::vector<Field> fields;
  uint64_t hidden_offset = 0;  // Of the hidden arguments, which follow.
};

ArgumentLayout argument_layout(const ir::Module& module, ir::GlobalId kernel);

struct Dispatch {
  ir::GlobalId kernel;
  unsigned wave_size = 64;
  Extent grid{1, 1, 1};  // In work-items.
  Extent block{1, 1, 1};
  // In the program's global memory.
  uint64_t kernarg_address = 0;
  uint64_t hidden_address = 0;
  uint64_t packet_address = 0;
  uint64_t queue_address = 0;
};

// Gives the number of groups. A fault names the work-item, and has the instruction's location.
uint64_t run(Program& program, const Dispatch& dispatch);

}  // namespace wk::interp
