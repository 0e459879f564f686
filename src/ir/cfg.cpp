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
  uint32_t below_on_path;     // While a path is being shortened.
  const BlockId* successors;  // The rest are those that the search has yet to follow.
  const BlockId* successors_end;
};

// Until number_tree(), a node's `tree_start` is its place among the visits.
Cfg::Cfg(const Body& body) : nodes_(body.block_count()) {
  const auto storage = std::make_unique_for_overwrite<Visit[]>(body.block_count());
  search(body, storage.get());
  find_predecessors(body);
  find_dominators({storage.get(), order_.size()});
  number_tree();
}

void Cfg::search(const Body& body, Visit* visits) {
  order_.reserve(body.block_count());
  uint32_t count = 0;
  const auto enter = [&](BlockId block, uint32_t parent) {
    const std::span<const BlockId> next = body.successors(block);
    nodes_[block].position = 0;
    nodes_[block].tree_start = count;
    visits[count] = {block, parent, parent,      count,
                     count, 0,      next.data(), next.data() + next.size()};
    return count++;
  };
  for (uint32_t at = enter(Body::kEntry, 0); order_.size() < count;) {
    Visit& visit = visits[at];
    if (visit.successors == visit.successors_end) {
      order_.push_back(visit.block);
      at = visit.parent;
      // The last successor is searched first, so that the first comes first in the result.
    } else if (const BlockId successor = *--visit.successors_end; !is_reachable(successor)) {
      at = enter(successor, at);
    }
  }
  std::ranges::reverse(order_);
  for (uint32_t i = 0; i < order_.size(); ++i) nodes_[order_[i]].position = i;
}

void Cfg::find_predecessors(const Body& body) {
  uint32_t edges = 0;
  for (const BlockId block : order_) {
    for (const BlockId successor : body.successors(block)) ++nodes_[successor].first_predecessor;
  }
  for (Node& node : nodes_) edges += std::exchange(node.first_predecessor, edges);
  predecessors_.resize(edges);
  for (const BlockId block : order_) {
    for (const BlockId successor : body.successors(block)) {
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
