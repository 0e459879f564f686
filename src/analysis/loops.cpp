#include "analysis/loops.h"

#include <algorithm>
#include <ranges>

namespace wk::analysis {

using ir::BlockId;

bool has_cycle(const ir::Cfg& cfg) {
  return std::ranges::any_of(cfg.order().subspan(1), [&](BlockId block) {
    return cfg.position(cfg.predecessors(block).back()) >= cfg.position(block);
  });
}

bool is_reducible(const ir::Body& body, const ir::Cfg& cfg) {
  for (const BlockId block : cfg.order()) {
    for (const BlockId successor : body.successors(block)) {
      if (cfg.position(successor) <= cfg.position(block) && !cfg.dominates(successor, block)) {
        return false;
      }
    }
  }
  return true;
}

Loops::Loops(const ir::Body& body, const ir::Cfg& cfg) : nodes_(body.block_count()) {
  find_loops(cfg);
  order_blocks(cfg);
}

// Inner loops are found first, and each is then skipped as a whole.
void Loops::find_loops(const ir::Cfg& cfg) {
  Table<BlockId, BlockId> merged_into(nodes_.size());
  const auto outermost = [&](BlockId block) {
    BlockId root = block;
    while (merged_into[root]) root = merged_into[root];
    while (block != root) block = std::exchange(merged_into[block], root);
    return root;
  };
  std::vector<BlockId> work;
  for (const BlockId header : cfg.order() | std::views::reverse) {
    for (const BlockId latch : cfg.predecessors(header)) {
      if (cfg.dominates(header, latch)) work.push_back(latch);
    }
    if (work.empty()) continue;
    has_loops_ = true;
    nodes_[header].loop = header;
    nodes_[header].loop_size = 1;
    while (!work.empty()) {
      const BlockId block = outermost(work.back());
      work.pop_back();
      if (block == header) continue;
      merged_into[block] = header;
      (is_header(block) ? nodes_[block].parent : nodes_[block].loop) = header;
      nodes_[header].loop_size += is_header(block) ? nodes_[block].loop_size : 1;
      const auto predecessors = cfg.predecessors(block);
      work.insert(work.end(), predecessors.begin(), predecessors.end());
    }
  }
  for (const BlockId block : cfg.order()) {
    const BlockId outer = is_header(block) ? parent(block) : loop_of(block);
    nodes_[block].depth = (outer ? depth(outer) : 0) + (is_header(block) ? 1 : 0);
  }
}

// A preorder of the dominator tree, but a loop's exits hang from its header, after its body.
void Loops::order_blocks(const ir::Cfg& cfg) {
  std::vector<Groups<BlockId>::Entry> edges;
  edges.reserve(cfg.order().size());
  for (const BlockId block : cfg.order().subspan(1)) {
    const unsigned outer_depth = depth(block) - (is_header(block) ? 1 : 0);
    const BlockId dominator = cfg.immediate_dominator(block);
    BlockId left;
    for (BlockId loop = loop_of(dominator); loop && depth(loop) > outer_depth;) {
      left = std::exchange(loop, parent(loop));
    }
    nodes_[block].anchor = left ? anchor(left) : dominator;
    edges.push_back({left ? 2 * left.id + 1 : 2 * dominator.id, block});
  }
  const Groups<BlockId> children(2 * nodes_.size(), edges);

  order_.reserve(cfg.order().size());
  for (std::vector<BlockId> stack{ir::Body::kEntry}; !stack.empty();) {
    const BlockId block = stack.back();
    stack.pop_back();
    nodes_[block].position = order_.size();
    order_.push_back(block);
    for (const uint32_t key : {2 * block.id + 1, 2 * block.id}) {
      stack.insert(stack.end(), children[key].rbegin(), children[key].rend());
    }
  }
}

}  // namespace wk::analysis
