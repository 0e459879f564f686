// Collects instructions to insert into a function, and then inserts them all in one sweep.
#pragma once

#include <span>
#include <vector>

#include "amdgpu/object/program.h"

namespace wk::amdgpu {

// An instruction to go in front of the one at `index`, but after its label. Between an s_getpc_b64
// and the additions to its result, it must be one word long.
struct Insertion {
  uint32_t index;
  isa::Instruction instruction;
};

// An empty list, whose storage this thread's passes share.
std::vector<Insertion>& fresh_insertions();

// Whether p_wait and p_barrier are now replaced by what was inserted before them.
enum class Pseudos : uint8_t { keep, drop };

// `insertions` are sorted by index. Labels and PC-relative references keep their meaning.
void insert_all(std::span<const Insertion> insertions, Code& code, Pseudos pseudos = Pseudos::keep);

}  // namespace wk::amdgpu
