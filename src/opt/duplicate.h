// Gives a block a second copy, and brings the result back into SSA form.
#pragma once

#include <vector>

#include "ir/body.h"
#include "ir/cfg.h"

namespace wk::opt {

// Two definitions of what was one value.
struct Duplicate {
  ir::Value original;
  ir::Value copy;
};

// Whether the block has at most `limit` instructions besides its phis and its branch, and all of
// them may run in two places.
bool can_duplicate(const ir::Body& body, ir::BlockId block, unsigned limit);

// `source` now goes to a copy of `block`, which is returned. The copy still uses the original's
// values until repair_ssa().
ir::BlockId duplicate_block(ir::Body& body, ir::BlockId block, ir::BlockId source,
                            std::vector<Duplicate>& duplicates);

// Each use of an original gets whichever definition reaches it. Unreachable blocks are removed.
void repair_ssa(ir::Body& body, std::span<const Duplicate> duplicates);

// Returns whether a phi lost an input.
bool remove_unreachable_blocks(ir::Body& body, const ir::Cfg& cfg);

}  // namespace wk::opt
