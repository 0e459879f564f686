// Brings any control flow into the shape that the back ends need.
#pragma once

#include "analysis/loops.h"
#include "ir/body.h"

namespace wk::legalize {

// Afterwards, among the reachable blocks:
//   - the graph is reducible, and branches have one successor or two different ones;
//   - at most one block returns, and none ends in `unreachable`;
//   - a loop header has two predecessors: one latch, and a preheader that branches nowhere else.
// No block is duplicated, so neither is a barrier.
void canonicalize_control_flow(ir::Body& body, ir::Type result);

// The step of it that gives each loop one preheader and one latch. Returns whether any was missing.
bool add_preheaders_and_latches(ir::Body& body, const ir::Cfg& cfg, const analysis::Loops& loops);

}  // namespace wk::legalize
