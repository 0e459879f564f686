// Nests any reducible graph into SPIR-V's selections and loops, and duplicates no block.
//
// Blocks nest as they do in the dominator tree. An edge to a block with several predecessors notes
// its target and falls out of the constructs around it, and each block on the way is guarded by a
// test of that note. A guard is left out where nothing else can fall, so the ifs and loops of a
// structured source come back as they were. If that nests too deeply, only the loops nest.
//
// Needs: control flow in the form of legalize::canonicalize_control_flow().
// Cost:  linear.
#pragma once

#include <vector>

#include "analysis/loops.h"

namespace wk::spirv {

struct Step {
  enum class Kind : uint8_t {
    code,      // The instructions of `block`, without its branch.
    if_true,   // On the condition of `block`'s branch.
    if_false,  // Likewise.
    if_noted,  // If `block` is the noted target.
    otherwise,
    end_if,
    loop,
    end_loop,     // What falls to here leaves the loop.
    edge_inline,  // From `block` to `target`, whose code follows.
    edge_fall,
    edge_break,
    edge_repeat,
  };

  Kind kind;
  ir::BlockId block;
  ir::BlockId target;
};

class Structure {
 public:
  Structure(const ir::Body& body, const ir::Cfg& cfg, const analysis::Loops& loops);

  std::span<const Step> steps() const { return steps_; }
  bool has_guards() const { return has_guards_; }
  // Whether a block that dominated another one still does. If not, its values go through memory.
  bool still_dominates(ir::BlockId definer, ir::BlockId user) const;

 private:
  void find_children();
  uint32_t place(ir::BlockId block, unsigned depth, bool is_inside_its_loop = false);
  uint32_t place_loop(ir::BlockId header, unsigned depth);
  uint32_t place_branch(ir::BlockId block, unsigned depth, ir::BlockId& next);
  uint32_t place_edge(ir::BlockId from, ir::BlockId to, ir::BlockId& next);
  Step::Kind kind_of_edge(ir::BlockId from, ir::BlockId to) const;
  uint32_t arrivals(ir::BlockId block) const;
  void add(Step::Kind kind, ir::BlockId block = {}) { steps_.push_back({kind, block}); }

  const ir::Body& body_;
  const ir::Cfg& cfg_;
  const analysis::Loops& loops_;
  // At 2b, the blocks that follow b's branch; at 2b + 1, those that follow the loop that it heads.
  Groups<ir::BlockId> children_;
  std::vector<Step> steps_;
  uint32_t breaks_ = 0;  // Out of the innermost open loop.
  bool is_flat_ = false;
  bool is_too_deep_ = false;
  bool has_guards_ = false;
};

}  // namespace wk::spirv
