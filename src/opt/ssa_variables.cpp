#include "opt/ssa_variables.h"

#include <algorithm>

#include "ir/builder.h"

namespace wk::opt {

using ir::BlockId;
using ir::Value;

constexpr size_t kUsualVariables = 32;

uint32_t SsaVariables::add(ir::Type type) {
  if (variables_.empty()) {
    variables_.reserve(kUsualVariables);
    writes_.reserve(2 * kUsualVariables);
  }
  variables_.push_back({type});
  return variables_.size() - 1;
}

void SsaVariables::note_read(uint32_t variable, BlockId block) {
  variables_[variable].crosses_blocks |= variables_[variable].last_written_in != block;
}

void SsaVariables::note_write(uint32_t variable, BlockId block) {
  if (std::exchange(variables_[variable].last_written_in, block) != block)
    writes_.push_back({variable, block});
}

Groups<BlockId> SsaVariables::find_frontiers() const {
  std::vector<Groups<BlockId>::Entry> entries;
  entries.reserve(size_t{2} * body_.block_count());
  Table<BlockId, BlockId> latest(body_.block_count());
  for (const BlockId join : cfg_.order()) {
    for (BlockId at : cfg_.predecessors(join)) {
      for (; at != cfg_.immediate_dominator(join) && std::exchange(latest[at], join) != join;
           at = cfg_.immediate_dominator(at)) {
        entries.push_back({at.id, join});
      }
    }
  }
  return {body_.block_count(), entries};
}

void SsaVariables::place_phis() {
  const Groups<BlockId> frontiers = find_frontiers();
  const Groups<BlockId> writes(variables_.size(), writes_);
  Table<BlockId, uint32_t> has_phi_for(body_.block_count(), ~uint32_t{0});
  std::vector<Groups<Phi>::Entry> phis;
  std::vector<BlockId> work;
  std::vector<Value> inputs;
  phis.reserve(writes_.size());
  work.reserve(body_.block_count());
  scopes_.reserve(body_.block_count());
  overwritten_.reserve(2 * writes_.size());
  ir::Builder builder(body_);
  for (uint32_t variable = 0; variable < variables_.size(); ++variable) {
    if (!variables_[variable].crosses_blocks) continue;
    for (work.assign(writes[variable].begin(), writes[variable].end()); !work.empty();) {
      const BlockId block = work.back();
      work.pop_back();
      for (const BlockId join : frontiers[block.id]) {
        if (std::exchange(has_phi_for[join], variable) == variable) continue;
        inputs.assign(cfg_.predecessors(join).size(), body_.undef(type(variable)));
        builder.move_before(body_.first(join));
        phis.push_back({join.id,
                        {variable, builder.emit_with_blocks(ir::Op::phi, type(variable), inputs,
                                                            cfg_.predecessors(join))}});
        work.push_back(join);
      }
    }
  }
  phis_ = Groups<Phi>(body_.block_count(), phis);
}

std::vector<BlockId> SsaVariables::order() const {
  std::vector<BlockId> blocks(cfg_.order().size());
  for (const BlockId block : cfg_.order()) blocks[cfg_.preorder(block)] = block;
  return blocks;
}

void SsaVariables::enter(BlockId block) {
  for (; !scopes_.empty() && !cfg_.dominates(scopes_.back().first, block); scopes_.pop_back()) {
    for (; overwritten_.size() > scopes_.back().second; overwritten_.pop_back()) {
      variables_[overwritten_.back().variable].current = overwritten_.back().value;
    }
  }
  scopes_.emplace_back(block, overwritten_.size());
  for (const Phi& phi : phis_[block.id]) write(phi.variable, phi.value);
}

Value SsaVariables::read(uint32_t variable) {
  return variables_[variable].current ? variables_[variable].current : body_.undef(type(variable));
}

void SsaVariables::write(uint32_t variable, Value value) {
  overwritten_.push_back({variable, std::exchange(variables_[variable].current, value)});
}

void SsaVariables::leave(BlockId block) {
  for (const BlockId successor : body_.successors(block)) {
    const std::span<const BlockId> sources = cfg_.predecessors(successor);
    const size_t index = std::ranges::lower_bound(sources, cfg_.position(block), {},
                                                  [&](BlockId b) { return cfg_.position(b); }) -
                         sources.begin();
    for (const Phi& phi : phis_[successor.id])
      body_.operands(phi.value)[index] = read(phi.variable);
  }
}

}  // namespace wk::opt
