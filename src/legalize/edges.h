// Edits to the control-flow graph that keep phis right.
#pragma once

#include "ir/body.h"

namespace wk::legalize {

template <class Visitor>
void for_each_phi(const ir::Body& body, ir::BlockId block, Visitor visit) {
  for (const ir::Value v : body.instructions(block)) {
    if (body.op(v) != ir::Op::phi) break;
    visit(v);
  }
}

inline ir::Value phi_input(const ir::Body& body, ir::Value phi, ir::BlockId from) {
  size_t index = 0;
  while (body.blocks(phi)[index] != from) ++index;
  return body.operand(phi, index);
}

// Drops the phis' inputs from the blocks that `is_gone` picks.
template <class Predicate>
void remove_phi_sources(ir::Body& body, ir::BlockId block, Predicate is_gone) {
  for_each_phi(body, block, [&](ir::Value phi) {
    const std::span<ir::Value> values = body.operands(phi);
    const std::span<ir::BlockId> sources = body.blocks(phi);
    size_t kept = 0;
    for (size_t i = 0; i < sources.size(); ++i) {
      if (is_gone(sources[i])) continue;
      values[kept] = values[i];
      sources[kept++] = sources[i];
    }
    body.shorten_phi(phi, kept);
  });
}

// The edges that left `old_source` now leave `source`, which has taken over its terminator.
void rename_phi_sources(ir::Body& body, ir::BlockId old_source, ir::BlockId source);

// Moves `first` and what follows it to a new block. The old one is left without a terminator.
ir::BlockId split_block_before(ir::Body& body, ir::Value first);

// Removes a block's edges to all its successors but `target`.
void branch_only_to(ir::Body& body, ir::BlockId block, ir::BlockId target);

// Sends the edges from `sources` to `target` through one new block, and returns it.
ir::BlockId funnel_edges(ir::Body& body, ir::List<ir::BlockId> sources, ir::BlockId target);

// The phis of `target` take from each of `sources` what they took from `old_source`.
void replace_phi_source(ir::Body& body, ir::BlockId target, ir::BlockId old_source,
                        ir::List<ir::BlockId> sources);

}  // namespace wk::legalize
