#include "legalize/edges.h"

#include <algorithm>

#include "ir/builder.h"

namespace wk::legalize {

using ir::BlockId;
using ir::Value;

void rename_phi_sources(ir::Body& body, BlockId old_source, BlockId source) {
  for (const BlockId successor : body.successors(source)) {
    for_each_phi(body, successor,
                 [&](Value phi) { std::ranges::replace(body.blocks(phi), old_source, source); });
  }
}

BlockId split_block_before(ir::Body& body, Value first) {
  const BlockId before = body.block_of(first);
  const BlockId after = body.add_block();
  for (const Value v : ir::Body::Instructions(body, first)) {
    body.remove(v);
    body.insert(v, after);
  }
  rename_phi_sources(body, before, after);
  return after;
}

void branch_only_to(ir::Body& body, BlockId block, BlockId target) {
  const Value branch = body.terminator(block);
  for (const BlockId successor : body.blocks(branch)) {
    if (successor != target)
      remove_phi_sources(body, successor, [&](BlockId from) { return from == block; });
  }
  body.set_op(branch, ir::Op::br);
  body.set_operands(branch, {});
  body.set_blocks(branch, {target});
}

BlockId funnel_edges(ir::Body& body, ir::List<BlockId> sources, BlockId target) {
  const BlockId funnel = body.add_block();
  std::vector<uint32_t> sorted;
  for (const BlockId source : sources) {
    std::ranges::replace(body.blocks(body.terminator(source)), target, funnel);
    sorted.push_back(source.id);
  }
  std::ranges::sort(sorted);

  ir::Builder builder(body);
  builder.move_to_end(funnel);
  struct Inputs {
    std::vector<Value> values;
    std::vector<BlockId> blocks;
  } kept, moved;
  for_each_phi(body, target, [&](Value phi) {
    for (Inputs* side : {&kept, &moved}) {
      side->values.clear();
      side->blocks.clear();
    }
    for (size_t i = 0; i < body.operands(phi).size(); ++i) {
      auto& side = std::ranges::binary_search(sorted, body.blocks(phi)[i].id) ? moved : kept;
      side.values.push_back(body.operand(phi, i));
      side.blocks.push_back(body.blocks(phi)[i]);
    }
    kept.values.push_back(
        builder.emit_with_blocks(ir::Op::phi, body.type(phi), moved.values, moved.blocks));
    kept.blocks.push_back(funnel);
    body.set_operands(phi, kept.values);
    body.set_blocks(phi, kept.blocks);
  });
  builder.br(target);
  return funnel;
}

void replace_phi_source(ir::Body& body, BlockId target, BlockId old_source,
                        ir::List<BlockId> sources) {
  for_each_phi(body, target, [&](Value phi) {
    const std::span<BlockId> old_blocks = body.blocks(phi);
    const size_t index = std::ranges::find(old_blocks, old_source) - old_blocks.begin();
    old_blocks[index] = sources[0];
    if (sources.size() == 1) return;
    std::vector<Value> values(body.operands(phi).begin(), body.operands(phi).end());
    std::vector<BlockId> blocks(old_blocks.begin(), old_blocks.end());
    blocks.insert(blocks.end(), sources.begin() + 1, sources.end());
    values.resize(blocks.size(), body.operand(phi, index));
    body.set_operands(phi, values);
    body.set_blocks(phi, blocks);
  });
}

}  // namespace wk::legalize
