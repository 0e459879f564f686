#include "spirv/codegen/structure.h"

#include <utility>

namespace wk::spirv {
namespace {

using ir::BlockId;
using enum Step::Kind;

// SPIR-V allows 1,023 levels, but lavapipe ignores the conditions and loops beyond its 80th.
constexpr unsigned kMaxDepth = 48;
constexpr unsigned kMaxLoopDepth = 64;

}  // namespace

Structure::Structure(const ir::Body& body, const ir::Cfg& cfg, const analysis::Loops& loops)
    : body_(body), cfg_(cfg), loops_(loops) {
  for (const bool is_flat : {false, true}) {
    is_flat_ = is_flat;
    is_too_deep_ = has_guards_ = false;
    steps_.clear();
    find_children();
    place(ir::Body::kEntry, 0);
    if (!is_too_deep_) return;
  }
}

bool Structure::still_dominates(BlockId definer, BlockId user) const {
  if (is_flat_) return definer == user || definer == ir::Body::kEntry;
  const BlockId loop = loops_.loop_of(definer);
  return !loop || loops_.contains(loop, user);
}

uint32_t Structure::arrivals(BlockId block) const {
  return loops_.is_header(block) ? 1 : cfg_.predecessors(block).size();
}

void Structure::find_children() {
  std::vector<Groups<BlockId>::Entry> entries;
  for (const BlockId block : loops_.order().subspan(1)) {
    if (loops_.depth(block) > kMaxLoopDepth) {
      fail(body_.location(body_.terminator(block)),
           "loops nest more deeply here than the limit of {} for Vulkan", kMaxLoopDepth);
    }
    const BlockId outer = loops_.is_header(block) ? loops_.parent(block) : loops_.loop_of(block);
    if (is_flat_) {
      entries.push_back({outer ? 2 * outer.id : 0, block});
      continue;
    }
    const BlockId dominator = cfg_.immediate_dominator(block);
    BlockId left;
    for (BlockId loop = loops_.loop_of(dominator); loop != outer; loop = loops_.parent(loop)) {
      left = loop;
    }
    if (left || arrivals(block) > 1) {
      entries.push_back({left ? 2 * left.id + 1 : 2 * dominator.id, block});
    }
  }
  children_ = {2 * body_.block_count(), entries};
}

Step::Kind Structure::kind_of_edge(BlockId from, BlockId to) const {
  const BlockId loop = loops_.loop_of(from);
  if (to == loop) return edge_repeat;
  if (loop && !loops_.contains(loop, to)) return edge_break;
  return is_flat_ || arrivals(to) > 1 ? edge_fall : edge_inline;
}

// Each place* function returns how many edges fall out of what it placed. Those with `next` leave
// a block there for the caller to place, so that only nesting recurses.
uint32_t Structure::place_edge(BlockId from, BlockId to, BlockId& next) {
  const Step::Kind kind = kind_of_edge(from, to);
  steps_.push_back({kind, from, to});
  if (kind == edge_inline) next = to;
  if (kind == edge_break) ++breaks_;
  return kind == edge_fall ? 1 : 0;
}

uint32_t Structure::place_branch(BlockId block, unsigned depth, BlockId& next) {
  const std::span<const BlockId> targets = body_.successors(block);
  if (targets.size() < 2) return targets.empty() ? 0 : place_edge(block, targets[0], next);
  // What follows a break need not nest in an else.
  for (const size_t arm : {0, 1}) {
    if (kind_of_edge(block, targets[arm]) != edge_break) continue;
    add(arm == 0 ? if_true : if_false, block);
    place_edge(block, targets[arm], next);
    add(end_if);
    return place_edge(block, targets[1 - arm], next);
  }
  uint32_t falling = 0;
  for (const size_t arm : {0, 1}) {
    add(arm == 0 ? if_true : otherwise, block);
    BlockId inside;
    falling += place_edge(block, targets[arm], inside);
    if (inside) falling += place(inside, depth + 1);
  }
  add(end_if);
  return falling;
}

uint32_t Structure::place_loop(BlockId header, unsigned depth) {
  const uint32_t outer_breaks = std::exchange(breaks_, 0);
  add(loop, header);
  const uint32_t falling = place(header, depth + 1, true);
  add(end_loop, header);
  return falling + std::exchange(breaks_, outer_breaks);
}

uint32_t Structure::place(BlockId block, unsigned depth, bool is_inside_its_loop) {
  is_too_deep_ |= !is_flat_ && depth > kMaxDepth;
  uint32_t falling = 0;
  while (block && !is_too_deep_) {
    const bool opens_loop = loops_.is_header(block) && !std::exchange(is_inside_its_loop, false);
    BlockId next;
    if (!opens_loop) add(code, block);
    falling = opens_loop ? place_loop(block, depth) : place_branch(block, depth, next);
    const std::span<const BlockId> children = children_[2 * block.id + (opens_loop ? 1 : 0)];
    for (const BlockId child : children) {
      falling -= arrivals(child);
      if (falling == 0 && child == children.back()) {
        next = child;
        break;
      }
      const bool is_guarded = falling != 0;
      has_guards_ |= is_guarded;
      if (is_guarded) add(if_noted, child);
      falling += place(child, depth + 1);
      if (is_guarded) add(end_if);
    }
    block = next;
  }
  return falling;
}

}  // namespace wk::spirv
