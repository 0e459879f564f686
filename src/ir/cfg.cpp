#include "ir/cfg.h"

#include <algorithm>
#include <memory>

namespace wk::ir {

// A block in depth-first preorder. The other fields are preorder numbers.
struct Cfg::Visit {
  BlockId block;
  uint32_t parent;
  uint32_t ancestor;
  uint32_t semidominator;
  uint32_t least_on_path;
  uint32_t below_on_path;  // While a path is being shortened.
  uint32_t unfollowed;     // How many of its successors the search has yet to follow.
};

// Copied in the order of the blocks' numbers, where no load waits for another. A search that went
// through the body would miss the cache twice at each step of a long function.
class Cfg::Successors {
 public:
  explicit Successors(const Body& body) {
    words_.reserve(size_t{3} * body.block_count() + 1);
    words_.resize(body.block_count() + 1);
    for (BlockId block{0}; block.id < body.block_count(); ++block.id) {
      words_[block.id].id = words_.size();
      const Value last = body.terminator(block);
      if (!last || !traits(body.op(last)).has(Trait::terminator)) continue;
      for (const BlockId successor : body.blocks(last)) words_.push_back(successor);
    }
    words_[body.block_count()].id = words_.size();
  }

  std::span<const BlockId> of(BlockId block) const {
    return {words_.data() + words_[block.id].id, words_.data() + words_[block.id + 1].id};
  }

 private:
  std::vector<BlockId> words_;  // Where each list starts, then the lists.
};

// Until number_tree(), a node's `tree_start` is its place among the visits.
Cfg::Cfg(const Body& body) : nodes_(body.block_count()) {
  const Successors successors(body);
  const auto storage = std::make_unique_for_overwrite<Visit[]>(body.block_count());
  search(successors, storage.get());
  find_predecessors(successors);
  find_dominators({storage.get(), order_.size()});
  number_tree();
}

void Cfg::search(const Successors& successors, Visit* visits) {
  order_.reserve(nodes_.size());
  uint32_t count = 0;
  const auto enter = [&](BlockId block, uint32_t parent) {
    nodes_[block].position = 0;
    nodes_[block].tree_start = count;
    visits[count] = {
        block, parent, parent, count, count, 0, static_cast<uint32_t>(successors.of(block).size())};
    return count++;
  };
  for (uint32_t at = enter(Body::kEntry, 0); order_.size() < count;) {
    Visit& visit = visits[at];
    if (visit.unfollowed == 0) {
      order_.push_back(visit.block);
      at = visit.parent;
      continue;
    }
    // The last successor is searched first, so that the first comes first in the result.
    const BlockId successor = successors.of(visit.block)[--visit.unfollowed];
    ++nodes_[successor].first_predecessor;
    if (!is_reachable(successor)) at = enter(successor, at);
  }
  std::ranges::reverse(order_);
}

// The search has counted the edges into each block.
void Cfg::find_predecessors(const Successors& successors) {
  uint32_t edges = 0;
  for (Node& node : nodes_) edges += std::exchange(node.first_predecessor, edges);
  predecessors_.resize(edges);
  for (uint32_t position = 0; const BlockId block : order_) {
    nodes_[block].position = position++;
    for (const BlockId successor : successors.of(block)) {
      Node& node = nodes_[successor];
      BlockId* const end = predecessors_.data() + node.first_predecessor + node.predecessor_count;
      if (node.predecessor_count != 0 && end[-1] == block) continue;
      *end = block;
      ++node.predecessor_count;
    }
  }
}

// Semi-NCA (Georgiadis, 2005).
void Cfg::find_dominators(std::span<Visit> visits) {
  for (uint32_t current = visits.size() - 1; current > 0; --current) {
    uint32_t least = visits[current].parent;
    for (const BlockId predecessor : predecessors(visits[current].block)) {
      uint32_t at = nodes_[predecessor].tree_start;
      if (at > current) {
        const uint32_t start = at;
        while (visits[at].ancestor > current) {
          visits[visits[at].ancestor].below_on_path = at;
          at = visits[at].ancestor;
        }
        for (; at != start; at = visits[at].below_on_path) {
          Visit& below = visits[visits[at].below_on_path];
          below.least_on_path = std::min(below.least_on_path, visits[at].least_on_path);
          below.ancestor = visits[at].ancestor;
        }
        at = visits[at].least_on_path;
      }
      least = std::min(least, at);
    }
    visits[current].semidominator = visits[current].least_on_path = least;
  }
  for (Visit& visit : visits.subspan(1)) {
    while (visit.parent > visit.semidominator) visit.parent = visits[visit.parent].parent;
    nodes_[visit.block].dominator = visits[visit.parent].block;
  }
}

void Cfg::number_tree() {
  // Sizes are summed from the back, and each child is placed after those already counted.
  for (size_t i = order_.size() - 1; i > 0; --i) {
    Node& node = nodes_[order_[i]];
    node.tree_start = nodes_[node.dominator].tree_size;
    nodes_[node.dominator].tree_size += node.tree_size;
  }
  for (const BlockId block : order().subspan(1)) {
    nodes_[block].tree_start += nodes_[nodes_[block].dominator].tree_start;
  }
}

}  // namespace wk::ir
