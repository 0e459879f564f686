#include "ir/cfg.h"

#include <algorithm>

namespace wk::ir {

// A block in depth-first preorder. The other fields are preorder numbers.
struct Cfg::Visit {
  BlockId block;
  uint32_t parent;
  uint32_t ancestor;
  uint32_t semidominator;
  uint32_t least_on_path;
};

Cfg::Cfg(const Body& body) : nodes_(body.block_count()) {
  Table<BlockId, uint32_t> numbers(body.block_count(), kUnreached);
  std::vector<Visit> visits = search(body, numbers);
  find_predecessors(body);
  find_dominators(visits, numbers);
  number_tree();
}

std::vector<Cfg::Visit> Cfg::search(const Body& body, Table<BlockId, uint32_t>& numbers) {
  struct Frame {
    uint32_t number;
    std::span<const BlockId> successors;
  };
  std::vector<Visit> visits;
  std::vector<Frame> stack;
  visits.reserve(body.block_count());
  order_.reserve(body.block_count());
  const auto enter = [&](BlockId block, uint32_t parent) {
    const uint32_t number = numbers[block] = visits.size();
    visits.push_back({block, parent, parent, number, number});
    stack.push_back({number, body.successors(block)});
  };
  enter(Body::kEntry, 0);
  while (!stack.empty()) {
    Frame& frame = stack.back();
    if (frame.successors.empty()) {
      order_.push_back(visits[frame.number].block);
      stack.pop_back();
      continue;
    }
    // The last successor is searched first, so that the first comes first in the result.
    const BlockId successor = frame.successors.back();
    frame.successors = frame.successors.first(frame.successors.size() - 1);
    if (numbers[successor] == kUnreached) enter(successor, frame.number);
  }
  std::ranges::reverse(order_);
  for (uint32_t i = 0; i < order_.size(); ++i) nodes_[order_[i]].position = i;
  return visits;
}

void Cfg::find_predecessors(const Body& body) {
  std::vector<Groups<BlockId>::Entry> edges;
  edges.reserve(2 * order_.size());
  Table<BlockId, BlockId> latest_source(body.block_count());
  for (const BlockId block : order_) {
    for (const BlockId successor : body.successors(block)) {
      if (std::exchange(latest_source[successor], block) != block) {
        edges.push_back({successor.id, block});
      }
    }
  }
  predecessors_ = Groups<BlockId>(body.block_count(), edges);
}

// Semi-NCA (Georgiadis, 2005).
void Cfg::find_dominators(std::vector<Visit>& visits, const Table<BlockId, uint32_t>& numbers) {
  std::vector<uint32_t> path;
  for (uint32_t current = visits.size() - 1; current > 0; --current) {
    uint32_t least = visits[current].parent;
    for (const BlockId predecessor : predecessors(visits[current].block)) {
      uint32_t at = numbers[predecessor];
      if (at > current) {
        for (; visits[at].ancestor > current; at = visits[at].ancestor) path.push_back(at);
        for (; !path.empty(); path.pop_back()) {
          Visit& below = visits[path.back()];
          below.least_on_path = std::min(below.least_on_path, visits[at].least_on_path);
          below.ancestor = visits[at].ancestor;
          at = path.back();
        }
        at = visits[at].least_on_path;
      }
      least = std::min(least, at);
    }
    visits[current].semidominator = visits[current].least_on_path = least;
  }
  for (Visit& visit : std::span(visits).subspan(1)) {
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
