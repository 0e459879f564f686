#include "opt/duplicate.h"

#include <algorithm>

#include "ir/builder.h"
#include "legalize/edges.h"
#include "opt/ssa_variables.h"

namespace wk::opt {

using ir::BlockId;
using ir::Op;
using ir::Value;

bool can_duplicate(const ir::Body& body, BlockId block, unsigned limit) {
  for (const Value v : body.instructions(block)) {
    const Op op = body.op(v);
    if (op == Op::phi || v == body.terminator(block)) continue;
    if (limit-- == 0 ||
        (!traits(op).has(ir::Trait::pure) && (op != Op::load || body.has_effects(v))))
      return false;
  }
  return true;
}

BlockId duplicate_block(ir::Body& body, BlockId block, BlockId source,
                        std::vector<Duplicate>& duplicates) {
  const BlockId copy = body.add_block();
  ir::Builder builder(body);
  builder.move_to_end(copy);
  for (const Value v : body.instructions(block)) {
    builder.set_location(body.location(v));
    if (v == body.terminator(block)) {
      builder.emit_with_blocks(body.op(v), ir::kVoid, body.operands(v), body.blocks(v));
    } else if (body.op(v) == Op::phi) {
      duplicates.push_back(
          {v, builder.emit_with_blocks(Op::phi, body.type(v),
                                       {legalize::phi_input(body, v, source)}, {source})});
    } else {
      duplicates.push_back({v, builder.emit(body.op(v), body.type(v), body.operands(v), body.imm(v),
                                            body.flags(v))});
    }
  }
  legalize::remove_phi_sources(body, block, [&](BlockId from) { return from == source; });
  std::ranges::replace(body.blocks(body.terminator(source)), block, copy);
  const std::span<const BlockId> successors = body.successors(block);
  for (auto next = successors.begin(); next != successors.end(); ++next) {
    if (std::find(successors.begin(), next, *next) == next)
      legalize::replace_phi_source(body, *next, block, {block, copy});
  }
  return copy;
}

bool remove_unreachable_blocks(ir::Body& body, const ir::Cfg& cfg) {
  if (cfg.order().size() == body.block_count()) return false;
  bool has_lost_input = false;
  for (BlockId block{0}; block.id < body.block_count(); ++block.id) {
    if (cfg.is_reachable(block)) {
      legalize::remove_phi_sources(body, block, [&](BlockId from) {
        has_lost_input |= !cfg.is_reachable(from);
        return !cfg.is_reachable(from);
      });
    } else {
      for (const Value v : body.instructions(block)) body.remove(v);
    }
  }
  return has_lost_input;
}

void repair_ssa(ir::Body& body, std::span<const Duplicate> duplicates) {
  if (duplicates.empty()) return;
  const ir::Cfg cfg(body);
  remove_unreachable_blocks(body, cfg);

  constexpr uint32_t kNone = ~uint32_t{0};
  struct Role {
    uint32_t variable = kNone;
    bool is_original = false;
  };
  SsaVariables variables(body, cfg);
  Table<Value, Role> roles(body.value_count());
  for (const auto [original, copy] : duplicates) {
    if (!roles[original].is_original) roles[original] = {variables.add(body.type(original)), true};
    roles[copy].variable = roles[original].variable;
  }

  std::vector<Groups<Value*>::Entry> phi_inputs;
  for (const BlockId block : cfg.order()) {
    for (const Value v : body.instructions(block)) {
      const std::span<Value> operands = body.operands(v);
      for (size_t i = 0; i < operands.size(); ++i) {
        const Role role = roles[operands[i]];
        if (!role.is_original) continue;
        if (body.op(v) == Op::phi) {
          variables.note_read_anywhere(role.variable);
          phi_inputs.push_back({body.blocks(v)[i].id, &operands[i]});
        } else {
          variables.note_read(role.variable, block);
        }
      }
      if (roles[v].variable != kNone) variables.note_write(roles[v].variable, block);
    }
  }
  const Groups<Value*> read_at_end(body.block_count(), phi_inputs);

  variables.place_phis();
  for (const BlockId block : variables.order()) {
    variables.enter(block);
    for (const Value v : body.instructions(block)) {
      if (v.id >= roles.size()) continue;
      for (Value& operand : body.operands(v)) {
        if (body.op(v) != Op::phi && roles[operand].is_original)
          operand = variables.read(roles[operand].variable);
      }
      if (roles[v].variable != kNone) variables.write(roles[v].variable, v);
    }
    for (Value* input : read_at_end[block.id]) *input = variables.read(roles[*input].variable);
    variables.leave(block);
  }
}

}  // namespace wk::opt
