// Natural loops, and an order of the blocks in which each loop and each dominated region is one
// range.
#pragma once

#include <span>
#include <vector>

#include "ir/cfg.h"

namespace wk::analysis {

bool has_cycle(const ir::Cfg& cfg);

// Whether every cycle is entered through one block.
bool is_reducible(const ir::Cfg& cfg);

// A loop is named by its header.
class Loops {
 public:
  // Needs a reducible graph.
  Loops(const ir::Body& body, const ir::Cfg& cfg);

  bool empty() const { return !has_loops_; }
  bool is_header(ir::BlockId block) const { return nodes_[block].loop == block; }
  // The innermost loop around a block, if there is one.
  ir::BlockId loop_of(ir::BlockId block) const { return nodes_[block].loop; }
  ir::BlockId parent(ir::BlockId loop) const { return nodes_[loop].parent; }
  unsigned depth(ir::BlockId block) const { return nodes_[block].depth; }
  bool contains(ir::BlockId loop, ir::BlockId block) const {
    return position(block) - position(loop) < nodes_[loop].loop_size;
  }

  // Every edge but a loop's back edge goes forward in this order.
  std::span<const ir::BlockId> order() const { return order_; }
  uint32_t position(ir::BlockId block) const { return nodes_[block].position; }
  std::span<const ir::BlockId> blocks(ir::BlockId loop) const {
    return order().subspan(position(loop), nodes_[loop].loop_size);
  }
  // The nearest strict dominator outside the loops that the block is not in.
  ir::BlockId anchor(ir::BlockId block) const { return nodes_[block].anchor; }

 private:
  struct Node {
    ir::BlockId loop;
    ir::BlockId parent;
    ir::BlockId anchor;
    uint32_t depth = 0;
    uint32_t loop_size = 0;
    uint32_t position = 0;
  };

  void find_loops(const ir::Cfg& cfg);
  void order_blocks(const ir::Cfg& cfg);

  Table<ir::BlockId, Node> nodes_;
  std::vector<ir::BlockId> order_;
  bool has_loops_ = false;
};

}  // namespace wk::analysis
