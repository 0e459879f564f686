// Where a block's branch is decided by the constants that one of its sources gives to its phis,
// that source gets a copy of the block, which goes straight on.
#include <algorithm>

#include "legalize/edges.h"
#include "opt/duplicate.h"
#include "opt/evaluate.h"
#include "opt/passes.h"

namespace wk::opt {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Value;

constexpr unsigned kMaxCopied = 4;
constexpr size_t kMaxEdges = 16;  // Into the block, and out of it.
constexpr size_t kMaxPhis = 64;

bool is_candidate(const ir::Body& body, BlockId block) {
  const Value first = body.first(block);
  if (!first || body.op(first) != Op::phi || body.operands(first).size() > kMaxEdges) return false;
  const size_t ways = body.successors(block).size();
  return ways >= 2 && ways <= kMaxEdges &&
         body.type(body.operand(body.terminator(block), 0)).width() <= 64 &&
         can_duplicate(body, block, kMaxCopied);
}

// Where lanes from `source` go after `block`, if that is known.
BlockId next_block(const ir::Body& body, BlockId block, BlockId source) {
  Bindings bindings;
  legalize::for_each_phi(body, block, [&](Value phi) {
    const Value input = legalize::phi_input(body, phi, source);
    if (body.op(input) == Op::constant && body.type(input).is_integer() &&
        bindings.size() < kMaxPhis)
      bindings.emplace_back(phi, body.imm(input));
  });
  if (bindings.empty()) return {};
  const Value branch = body.terminator(block);
  const std::optional<uint64_t> bits = evaluate(body, body.operand(branch, 0), bindings);
  return bits ? target_for(body, branch, *bits) : BlockId{};
}

}  // namespace

bool thread_jumps(const ir::Module& /*module*/, ir::Function& function) {
  ir::Body& body = function.body;
  std::vector<BlockId> candidates;
  for (BlockId block{0}; block.id < body.block_count(); ++block.id) {
    if (is_candidate(body, block) &&
        std::ranges::any_of(body.blocks(body.first(block)), [&](BlockId source) {
          return static_cast<bool>(next_block(body, block, source));
        }))
      candidates.push_back(block);
  }
  if (candidates.empty()) return false;

  // Threading through a loop's header would give the loop a second entry.
  const ir::Cfg cfg(body);
  std::erase_if(candidates, [&](BlockId block) {
    return !cfg.is_reachable(block) ||
           cfg.position(cfg.predecessors(block).back()) >= cfg.position(block);
  });
  std::ranges::sort(candidates, {}, [&](BlockId block) { return cfg.position(block); });

  std::vector<Duplicate> duplicates;
  std::vector<BlockId> sources;
  for (const BlockId block : candidates) {
    const std::span<const BlockId> listed = body.blocks(body.first(block));
    sources.assign(listed.begin(), listed.end());
    for (const BlockId source : sources) {
      if (const BlockId next = next_block(body, block, source))
        legalize::branch_only_to(body, duplicate_block(body, block, source, duplicates), next);
    }
  }
  repair_ssa(body, duplicates);
  return !duplicates.empty();
}

}  // namespace wk::opt
