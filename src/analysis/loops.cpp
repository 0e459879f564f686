#include "analysis/loops.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace wk::analysis {

using ir::BlockId;

bool has_cycle(const ir::Cfg& cfg) {
  return std::ranges::any_of(cfg.order().subspan(1), [&](BlockId block) {
    return cfg.position(cfg.predecessors(block).back()) >= cfg.position(block);
  });
}

bool is_reducible(const ir::Cfg& cfg) {
  for (const BlockId block : cfg.order()) {
    for (const BlockId source : cfg.predecessors(block) | std::views::reverse) {
      if (cfg.position(source) < cfg.position(block)) break;
      if (!cfg.dominates(block, source)) return false;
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
  if (!has_cycle(cfg)) return;
  Table<BlockId, BlockId> merged_into(nodes_.size());
  const auto outermost = [&](BlockId block) {
    BlockId root = block;
    while (merged_into[root]) root = merged_into[root];
    while (block != root) block = std::exchange(merged_into[block], root);
    return root;
  };
  std::vector<BlockId> work;
  work.reserve(cfg.order().size());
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
  struct Branch {
    BlockId parent;
    bool is_exit = false;
    std::array<uint32_t, 2>
        room{};  // What its other children and its exits take; then where they go.
  };
  Table<BlockId, Branch> tree(nodes_.size());
  for (const BlockId block : cfg.order().subspan(1)) {
    const unsigned outer_depth = depth(block) - (is_header(block) ? 1 : 0);
    const BlockId dominator = cfg.immediate_dominator(block);
    BlockId left;
    for (BlockId loop = loop_of(dominator); loop && depth(loop) > outer_depth;) {
      left = std::exchange(loop, parent(loop));
    }
    nodes_[block].anchor = left ? anchor(left) : dominator;
    tree[block].parent = left ? left : dominator;
    tree[block].is_exit = static_cast<bool>(left);
  }
  const auto size_of = [](const Branch& branch) { return 1 + branch.room[0] + branch.room[1]; };
  const auto room_for = [&](const Branch& branch) -> uint32_t& {
    return tree[branch.parent].room[branch.is_exit ? 1 : 0];
  };
  for (const BlockId block : cfg.order().subspan(1) | std::views::reverse)
    room_for(tree[block]) += size_of(tree[block]);

  order_.resize(cfg.order().size());
  for (const BlockId block : cfg.order()) {
    Branch& branch = tree[block];
    const uint32_t position =
        branch.parent ? std::exchange(room_for(branch), room_for(branch) + size_of(branch)) : 0;
    branch.room = {position + 1, position + 1 + branch.room[0]};
    nodes_[block].position = position;
    order_[position] = block;
  }
}

}  // namespace wk::analysis
