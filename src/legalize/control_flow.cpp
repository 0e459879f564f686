#include "legalize/control_flow.h"

#include <optional>

#include "analysis/loops.h"
#include "ir/builder.h"
#include "legalize/edges.h"
#include "legalize/irreducible.h"
#include "legalize/switches.h"

namespace wk::legalize {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Value;

void lower_branches(ir::Body& body) {
  for (BlockId block{0}; block.id < body.block_count(); ++block.id) {
    const Value branch = body.terminator(block);
    if (!branch) continue;
    if (body.op(branch) == Op::switch_br) {
      lower_switch(body, branch);
    } else if (body.op(branch) == Op::cond_br && body.blocks(branch)[0] == body.blocks(branch)[1]) {
      branch_only_to(body, block, body.blocks(branch)[0]);
    }
  }
}

// No lane arrives at `unreachable`, so it may as well return.
void merge_returns(ir::Body& body, ir::Type result) {
  std::vector<BlockId> ends;
  for (BlockId block{0}; block.id < body.block_count(); ++block.id) {
    if (body.terminator(block) && body.successors(block).empty()) ends.push_back(block);
  }
  if (ends.empty() || (ends.size() == 1 && body.op(body.terminator(ends[0])) == Op::ret)) return;

  ir::Builder builder(body);
  const BlockId exit = body.add_block();
  std::vector<Value> values;
  for (const BlockId block : ends) {
    const Value end = body.terminator(block);
    if (!result.is_void()) {
      values.push_back(body.op(end) == Op::ret ? body.operand(end, 0) : body.undef(result));
    }
    builder.move_before(end);
    builder.br(exit);
    body.remove(end);
  }
  builder.move_to_end(exit);
  if (!values.empty()) values = {builder.emit_with_blocks(Op::phi, result, values, ends)};
  builder.emit(Op::ret, ir::kVoid, values);
}

}  // namespace

bool add_preheaders_and_latches(ir::Body& body, const ir::Cfg& cfg, const analysis::Loops& loops) {
  const uint32_t blocks_before = body.block_count();
  std::vector<BlockId> entries;
  std::vector<BlockId> latches;
  for (const BlockId header : cfg.order()) {
    if (!loops.is_header(header)) continue;
    entries.clear();
    latches.clear();
    for (const BlockId source : cfg.predecessors(header)) {
      (cfg.dominates(header, source) ? latches : entries).push_back(source);
    }
    if (entries.size() > 1 || body.successors(entries[0]).size() > 1) {
      funnel_edges(body, entries, header);
    }
    // A latch inside an inner loop would leave that loop and repeat this one in a single edge.
    if (latches.size() > 1 || loops.loop_of(latches[0]) != header) {
      funnel_edges(body, latches, header);
    }
  }
  return body.block_count() != blocks_before;
}

void canonicalize_control_flow(ir::Body& body, ir::Type result) {
  lower_branches(body);
  merge_returns(body, result);
  if (body.block_count() == 1) return;
  std::optional<ir::Cfg> cfg(body);
  while (!analysis::is_reducible(*cfg)) {
    merge_cycle_entries(body, *cfg);
    lower_branches(body);
    cfg.emplace(body);
  }
  if (analysis::has_cycle(*cfg))
    add_preheaders_and_latches(body, *cfg, analysis::Loops(body, *cfg));
}

}  // namespace wk::legalize
