// The reachable blocks of a body: their order, predecessors and dominators.
#pragma once

#include <span>
#include <vector>

#include "ir/body.h"
#include "support/groups.h"

namespace wk::ir {

class Cfg {
 public:
  // Every reachable block ends in a terminator. Near-linear, and free of recursion.
  explicit Cfg(const Body& body);

  std::span<const BlockId> order() const { return order_; }  // Reverse post-order.
  bool is_reachable(BlockId block) const { return nodes_[block].position != kUnreached; }
  uint32_t position(BlockId block) const { return nodes_[block].position; }
  // The reachable ones, each once, in reverse post-order.
  std::span<const BlockId> predecessors(BlockId block) const {
    return {predecessors_.data() + nodes_[block].first_predecessor,
            nodes_[block].predecessor_count};
  }

  BlockId immediate_dominator(BlockId block) const { return nodes_[block].dominator; }
  // The block's place in a preorder of the dominator tree.
  uint32_t preorder(BlockId block) const { return nodes_[block].tree_start; }
  // A block dominates itself. Both are reachable.
  bool dominates(BlockId a, BlockId b) const {
    return nodes_[b].tree_start - nodes_[a].tree_start < nodes_[a].tree_size;
  }

 private:
  static constexpr uint32_t kUnreached = ~uint32_t{0};

  struct Node {
    uint32_t position = kUnreached;
    BlockId dominator;
    uint32_t tree_start = 0;  // The dominated blocks are a range of the tree's preorder.
    uint32_t tree_size = 1;
    uint32_t first_predecessor = 0;
    uint32_t predecessor_count = 0;
  };

  struct Visit;
  class Successors;
  void search(const Successors& successors, Visit* visits);
  void find_predecessors(const Successors& successors);
  void find_dominators(std::span<Visit> visits);
  void number_tree();

  Table<BlockId, Node> nodes_;
  std::vector<BlockId> order_;
  std::vector<BlockId> predecessors_;
};

}  // namespace wk::ir
