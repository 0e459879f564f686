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

// Sends the edges from `sources` to `target` through one new block, and returns it.
ir::BlockId funnel_edges(ir::Body& body, ir::List<ir::BlockId> sources, ir::BlockId target);

// The phis of `target` take from each of `sources` what they took from `old_source`.
void replace_phi_source(ir::Body& body, ir::BlockId target, ir::BlockId old_source,
                        ir::List<ir::BlockId> sources);

}  // namespace wk::legalize
