// Branches and phis. analysis::Uniformity says in which order the wave visits blocks and where
// lanes wait; this file keeps the masks of the waiting lanes.
//
// A phi is a variable that each predecessor writes just before it branches, and that the phi's
// block copies first thing. The variable is live nowhere else, so no edge needs to be split.
#include "amdgpu/codegen/selector.h"
#include "legalize/edges.h"
#include "legalize/folder.h"

namespace wk::amdgpu {

using IrOp = ir::Op;
using legalize::for_each_phi;

// Each has a mask, and those that leave the SGPRs must fit in the lanes of some VGPRs.
constexpr size_t kMaxWaitingBlocks = 2048;
constexpr uint32_t kMaxMasksInSgprs = 64;
// Each has values that live through all the inner ones, which costs the square of this.
constexpr uint32_t kMaxLoopDepth = 2048;

Selector::Entry Selector::choose_entry(BlockId block, bool takes_all_lanes) const {
  const Value first = body_.first(block);
  const bool only_ends =
      frame_.is_entry_point && body_.op(first) == IrOp::ret && body_.operands(first).size() == 1;
  if (only_ends) return Entry::direct;
  return takes_all_lanes ? Entry::restore : Entry::gathered;
}

void Selector::plan_blocks() {
  const analysis::Loops& loops = in_.loops;
  std::vector<Groups<BlockId>::Entry> anchored;
  std::vector<Groups<PhiInput>::Entry> phi_inputs;
  std::vector<Edge> open_edges;  // By positions. The top one, if still open, is the latest.
  for (const BlockId block : loops.order()) {
    const uint32_t position = loops.position(block);
    while (!open_edges.empty() && open_edges.back().to <= position) open_edges.pop_back();
    if (in_.uniformity.is_deferred(block)) {
      const BlockId anchor = loops.anchor(block);
      const bool takes_all_lanes =
          open_edges.empty() || open_edges.back().from < loops.position(anchor);
      plans_[block].entry = choose_entry(block, takes_all_lanes);
      plans_[anchor].saves_exec |= plans_[block].entry == Entry::restore;
      anchored.push_back({anchor.id, block});
    }
    for (const BlockId successor : body_.successors(block))
      open_edges.push_back({position, loops.position(successor)});
    for_each_phi(body_, block, [&](Value phi) {
      for (size_t i = 0; i < body_.operands(phi).size(); ++i) {
        phi_inputs.push_back({body_.blocks(phi)[i].id, {phi, input(phi, i)}});
      }
    });
  }
  anchored_ = Groups<BlockId>(body_.block_count(), anchored);
  phi_inputs_ = Groups<PhiInput>(body_.block_count(), phi_inputs);

  uint32_t label = 0;
  size_t waiting_blocks = 0;
  size_t most_waiting = 0;
  for (const BlockId block : loops.order()) {
    BlockPlan& plan = plans_[block];
    waiting_blocks += anchored_[block.id].size() - (in_.uniformity.is_deferred(block) ? 1 : 0);
    if (loops.depth(block) > kMaxLoopDepth)
      fail(body_.location(body_.terminator(block)), "loops nest more than {} deep here",
           kMaxLoopDepth);
    most_waiting = std::max(most_waiting, waiting_blocks);
    if (waiting_blocks > kMaxWaitingBlocks)
      fail(body_.location(body_.terminator(block)),
           "divergent branches nest more than {} deep here", kMaxWaitingBlocks);
    if (plan.entry == Entry::gathered) {
      const std::span<const BlockId> sources = in_.cfg.predecessors(block);
      if (sources.size() == 1 && sources[0] == loops.anchor(block) &&
          plans_[sources[0]].saves_exec && body_.successors(sources[0]).size() == 2) {
        plan.entry = Entry::other_side;
        plans_[sources[0]].has_other_side = true;
      }
    }
    // The test for an empty mask is a machine block of its own.
    plan.label = label;
    label += plan.entry >= Entry::other_side && in_.uniformity.waiting_at_entry(block) ? 2 : 1;
  }
  if (most_waiting > kMaxMasksInSgprs) plan_mask_slots();
}

// The masks around a deep nest would be spilled anyway, after liveness had followed each of them
// through every block. They go to their slots at once.
void Selector::plan_mask_slots() {
  struct Open {
    BlockId anchor;
    uint32_t height = 0;  // Of the nest inside it.
  };
  std::vector<Open> open;
  const auto for_each_anchor = [&](auto begin, auto end) {
    for (const BlockId block : in_.loops.order()) {
      if (!open.empty() && anchored_[open.back().anchor.id].back() == block) {
        const Open closed = open.back();
        open.pop_back();
        end(closed);
      }
      if (!plans_[block].saves_exec) continue;
      open.push_back({block});
      begin(plans_[block]);
    }
  };
  for_each_anchor([](BlockPlan&) {},
                  [&](const Open& closed) {
                    if (closed.height >= kMaxMasksInSgprs) plans_[closed.anchor].first_slot = 0;
                    if (!open.empty())
                      open.back().height = std::max(open.back().height, closed.height + 1);
                  });
  uint32_t taken = 0;
  for_each_anchor(
      [&](BlockPlan& plan) {
        if (!plan.first_slot) return;
        plan.first_slot = taken;
        taken += (plan.has_other_side ? 2 : 1) * target_.lane_mask_dwords();
        function_.mask_slots = std::max(function_.mask_slots, taken);
      },
      [&](const Open& closed) { taken = plans_[closed.anchor].first_slot.value_or(taken); });
}

// An anchor keeps its EXEC, and then its branch's condition.
Operand Selector::kept_mask(BlockId anchor, unsigned index) {
  const BlockPlan& plan = plans_[anchor];
  if (!plan.first_slot || anchor == block_)
    return index == 0 ? plan.saved_exec : mask(input(body_.terminator(anchor), 0));
  const Operand kept = out_.new_mask();
  out_.append({.op = Op::p_reload,
               .offset = static_cast<int32_t>(*plan.first_slot + index * kept.dwords),
               .dst = {kept}});
  return kept;
}

void Selector::put_masks_aside() {
  const BlockPlan& plan = plans_[block_];
  for (unsigned i = 0; plan.first_slot && i < (plan.has_other_side ? 2 : 1); ++i) {
    const Operand kept = out_.in_sgpr(kept_mask(block_, i));
    out_.append({.op = Op::p_spill,
                 .offset = static_cast<int32_t>(*plan.first_slot + i * target_.lane_mask_dwords()),
                 .src = {kept}});
  }
}

void Selector::begin_machine_block() {
  if (!function_.blocks.empty()) function_.blocks.back().end = out_.position();
  function_.blocks.push_back({out_.position(), 0, in_.loops.depth(block_)});
}

void Selector::jump(Op op, BlockId target) {
  out_.append({.op = op, .src = {Operand::label(plans_[target].label)}});
  function_.linear_edges.push_back(
      {static_cast<uint32_t>(function_.blocks.size() - 1), plans_[target].label});
}

void Selector::enter_block(BlockId block) {
  // Copies stay usable along a chain of blocks that each have the one before as their only source.
  const std::span<const BlockId> sources = in_.cfg.predecessors(block);
  const bool continues = sources.size() == 1 && sources[0] == block_ &&
                         in_.loops.loop_of(block) == in_.loops.loop_of(block_);
  if (!continues) out_.reuse_copies_from(out_.position());
  block_ = block;
  scc_value_ = {};
  local_accesses_.clear();
  begin_machine_block();

  const BlockPlan& plan = plans_[block];
  if (plan.entry == Entry::direct) return;
  const BlockId anchor = in_.loops.anchor(block);
  if (plan.entry == Entry::other_side) {
    const bool if_true = body_.successors(anchor)[0] == block;
    const Op op = if_true ? out_.mask_op(Op::s_and_b32, Op::s_and_b64)
                          : out_.mask_op(Op::s_and_not1_b32, Op::s_and_not1_b64);
    const Operand condition = kept_mask(anchor, 1);
    out_.emit_to(out_.exec(), op, kept_mask(anchor, 0), condition);
  } else {
    out_.copy(out_.exec(),
              plan.entry == Entry::restore ? kept_mask(anchor, 0) : plan.waiting_lanes);
  }
  if (const BlockId next = in_.uniformity.waiting_at_entry(block);
      next && plan.entry != Entry::restore) {
    jump(Op::s_cbranch_execz, next);
    function_.linear_edges.push_back({plan.label, plan.label + 1});
    function_.logical_edges.push_back({plan.label, plan.label + 1});
    begin_machine_block();
  }
}

// Until its block begins, a phi's entry holds its variable.
void Selector::select_phi(Value phi) {
  Selected& selected = values_[phi];
  const Operand variable = selected.dwords.low;
  const Operand value = out_.temps(bank_of(variable), variable.dwords);
  out_.copy(value, variable);
  selected.end = variable.value;
  selected.dwords = body_.type(phi) == ir::kI1 ? Pair{value} : Pair::of(value);
}

bool Selector::is_gathered_mask(Value phi) const {
  return body_.type(phi) == ir::kI1 && in_.uniformity.is_deferred(body_.block_of(phi));
}

void Selector::write_phi_input(PhiInput incoming) {
  const auto [phi, value] = incoming;
  Selected& selected = values_[phi];
  const ir::Type type = body_.type(phi);
  const bool is_mask = type == ir::kI1;
  const unsigned size = is_mask                          ? target_.lane_mask_dwords()
                        : in_.usage.needs_high_half(phi) ? legalize::dword_count(type)
                                                         : 1;
  if (!selected.dwords.low) {
    const bool is_scalar = is_mask || (!in_.uniformity.is_divergent(phi) && type.is_integer() &&
                                       pair(value).is_scalar());
    selected.dwords.low = out_.temps(is_scalar ? Bank::scalar : Bank::vector, size);
    selected.end = selected.dwords.low.value;
  }
  const Operand variable = Operand::make(selected.dwords.low.kind, selected.end, size);
  if (is_mask) return out_.copy(variable, body_.op(value) == IrOp::undef ? Operand{} : mask(value));
  for (unsigned i = 0; i < size; ++i) out_.copy(slice(variable, i), dword(value, i));
}

Operand Selector::lanes_of(Way& way) {
  if (way.lanes) return way.lanes;
  if (!way.condition) return out_.exec();
  const Operand condition = mask(way.condition);
  if (way.if_true && is_clean(way.condition)) return condition;
  const Op op = way.if_true ? out_.mask_op(Op::s_and_b32, Op::s_and_b64)
                            : out_.mask_op(Op::s_and_not1_b32, Op::s_and_not1_b64);
  return way.lanes = out_.emit(op, out_.exec(), condition);
}

// The destination's anchor starts the mask; it is the first block that could add to it.
void Selector::add_lanes(Operand& gathered, BlockId destination, Operand lanes) {
  if (in_.loops.anchor(destination) == block_) {
    out_.copy(gathered = out_.new_mask(), lanes);
  } else {
    out_.emit_to(gathered, out_.mask_op(Op::s_or_b32, Op::s_or_b64), gathered, lanes);
  }
}

void Selector::gather_lanes(std::span<const BlockId> successors, std::span<Way> ways) {
  const Operand no_lanes = out_.mask_constant(false);
  for (size_t i = 0; i < successors.size(); ++i) {
    BlockPlan& plan = plans_[successors[i]];
    if (plan.entry == Entry::gathered)
      add_lanes(plan.waiting_lanes, successors[i], lanes_of(ways[i]));
  }
  for (const auto [phi, value] : phi_inputs_[block_.id]) {
    if (!is_gathered_mask(phi) || mask(value) == no_lanes) continue;
    Way& way = ways[successors[0] == body_.block_of(phi) ? 0 : 1];
    Operand lanes = mask(value);
    if (body_.is_constant(value)) {
      lanes = lanes_of(way);
    } else if (way.condition || !is_clean(value)) {
      lanes = out_.emit(out_.mask_op(Op::s_and_b32, Op::s_and_b64), lanes, lanes_of(way));
    }
    add_lanes(values_[phi].dwords.low, body_.block_of(phi), lanes);
  }
  for (const BlockId block : anchored_[block_.id]) {
    const auto start = [&](Operand& gathered) {
      if (!gathered) add_lanes(gathered, block, no_lanes);
    };
    if (plans_[block].entry == Entry::gathered) start(plans_[block].waiting_lanes);
    for_each_phi(body_, block, [&](Value phi) {
      if (is_gathered_mask(phi)) start(values_[phi].dwords.low);
    });
  }
}

void Selector::narrow_exec(const Way& way, Operand save_to) {
  const Operand condition = mask(way.condition);
  const Op saving = way.if_true
                        ? out_.mask_op(Op::s_and_saveexec_b32, Op::s_and_saveexec_b64)
                        : out_.mask_op(Op::s_and_not0_saveexec_b32, Op::s_and_not0_saveexec_b64);
  if (save_to && out_.has(saving)) {
    out_.emit_to(save_to, saving, condition);
    return;
  }
  if (save_to) out_.copy(save_to, out_.exec());
  const Op op = way.if_true ? out_.mask_op(Op::s_and_b32, Op::s_and_b64)
                            : out_.mask_op(Op::s_and_not1_b32, Op::s_and_not1_b64);
  out_.emit_to(out_.exec(), op, out_.exec(), condition);
}

ir::BlockId Selector::next_on_way_to(BlockId successor) const {
  const BlockId waiting = in_.uniformity.waiting_at_exit(block_);
  return waiting && in_.loops.position(waiting) < in_.loops.position(successor) ? waiting
                                                                                : successor;
}

void Selector::select_branch(Value v) {
  const std::span<const BlockId> successors = body_.blocks(v);
  const Value condition = successors.size() == 2 ? input(v, 0) : Value{};
  std::array<Way, 2> ways{Way{condition, true}, Way{condition, false}};
  for (const BlockId successor : successors) {
    function_.logical_edges.push_back(
        {static_cast<uint32_t>(function_.blocks.size() - 1), plans_[successor].label});
  }
  gather_lanes(successors, ways);

  const size_t near =
      condition && in_.loops.position(successors[1]) < in_.loops.position(successors[0]) ? 1 : 0;
  const bool diverges = condition && in_.uniformity.is_divergent(condition);
  const bool follows_one_side = diverges && !in_.uniformity.is_deferred(successors[near]);
  if (condition && !diverges) set_scc(condition);
  for (const PhiInput incoming : phi_inputs_[block_.id]) {
    if (!is_gathered_mask(incoming.phi)) write_phi_input(incoming);
  }

  BlockPlan& plan = plans_[block_];
  if (plan.saves_exec) plan.saved_exec = out_.new_mask();
  if (follows_one_side) {
    narrow_exec(ways[near], plan.saved_exec);
    put_masks_aside();
    jump(Op::s_cbranch_execz, in_.uniformity.waiting_at_exit(block_));
  } else {
    if (plan.saves_exec) out_.copy(plan.saved_exec, out_.exec());
    put_masks_aside();
    const BlockId far = condition && !diverges ? next_on_way_to(successors[1 - near]) : BlockId{};
    if (far && far != next_on_way_to(successors[near]))
      jump(near == 0 ? Op::s_cbranch_scc0 : Op::s_cbranch_scc1, far);
  }
  jump(Op::s_branch, next_on_way_to(successors[near]));
}

}  // namespace wk::amdgpu
