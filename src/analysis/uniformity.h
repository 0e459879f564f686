// Which values and branches are the same in all active lanes, and how a wave walks the blocks.
//
// A wave visits blocks in Loops::order(). At a divergent branch it follows the earlier successor
// and the other lanes wait at theirs. The wave never passes a block where lanes may be waiting;
// such a block is "deferred" (partial linearization: Moll and Hack, 2018). Lanes reach a deferred
// block at different times, so its phis are divergent. The two questions depend on each other and
// are answered together.
//
// Needs: control flow in the form of legalize::canonicalize_control_flow().
// Cost:  a few sweeps, each O(instructions + blocks log blocks).
#pragma once

#include "analysis/loops.h"

namespace wk::analysis {

class Uniformity {
 public:
  // Lanes leave a divergent loop in different iterations, each with that iteration's values. Uses
  // after such a loop are rewritten to go through a divergent `freeze` inside it.
  Uniformity(ir::Body& body, const Loops& loops);

  bool is_divergent(ir::Value value) const { return divergent_[value] != 0; }
  bool is_deferred(ir::BlockId block) const { return blocks_[block].deferred; }
  // The first later block where lanes may be waiting, as the wave enters or leaves this one.
  ir::BlockId waiting_at_entry(ir::BlockId block) const { return blocks_[block].waiting_at_entry; }
  ir::BlockId waiting_at_exit(ir::BlockId block) const { return blocks_[block].waiting_at_exit; }

 private:
  struct Block {
    bool deferred = false;
    bool is_divergent_loop = false;
    ir::BlockId divergent_loop;  // The innermost around this block.
    ir::BlockId waiting_at_entry;
    ir::BlockId waiting_at_exit;
  };
  class Sweep;

  bool leaves_divergent_loop(ir::Value value, ir::BlockId user) const;
  void freeze_loop_results();

  ir::Body& body_;
  const Loops& loops_;
  Table<ir::Value, uint8_t> divergent_;
  Table<ir::BlockId, Block> blocks_;
  bool has_divergent_loop_ = false;
};

}  // namespace wk::analysis
