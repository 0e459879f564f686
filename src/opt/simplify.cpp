#include <algorithm>

#include "analysis/loops.h"
#include "analysis/value_table.h"
#include "ir/builder.h"
#include "legalize/edges.h"
#include "opt/evaluate.h"
#include "opt/identities.h"
#include "opt/known_memory.h"
#include "opt/passes.h"

namespace wk::opt {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Value;

constexpr unsigned kMaxConditionDepth = 3;

class Simplifier {
 public:
  Simplifier(const ir::Module& module, ir::Function& function)
      : module_(module),
        body_(function.body),
        cfg_(body_),
        table_(body_, body_.value_count()),
        memory_(module, function, cfg_),
        is_reached_(body_.block_count()) {}

  bool run() {
    const bool is_reducible = analysis::is_reducible(cfg_);
    is_reached_[ir::Body::kEntry] = 1;
    for (const BlockId block : cfg_.order()) {
      // In a cycle with several entries, a later block may be the one that gets here.
      if (!is_reducible) is_reached_[block] = 1;
      if (is_reached_[block] == 0) continue;
      learn_from_edge(block);
      memory_.enter(block);
      for (const Value v : body_.instructions(block)) visit(v);
      memory_.leave(block);
      for (const BlockId successor : body_.successors(block)) is_reached_[successor] = 1;
    }
    if (changed_) body_.resolve_replacements();
    return changed_;
  }

 private:
  // For each value of a condition, the latest block that is entered only with it.
  using Outcomes = std::array<BlockId, 2>;

  void learn_from_edge(BlockId block) {
    const std::span<const BlockId> sources = cfg_.predecessors(block);
    if (sources.size() != 1) return;
    const Value branch = body_.terminator(sources[0]);
    if (body_.op(branch) == Op::cond_br && body_.blocks(branch)[0] != body_.blocks(branch)[1])
      learn(body_.operand(branch, 0), body_.blocks(branch)[0] == block, block, 0);
  }

  void learn(Value condition, bool holds, BlockId block, unsigned depth) {
    if (condition.id >= outcomes_.size()) outcomes_.resize(body_.value_count());
    outcomes_[condition][holds ? 1 : 0] = block;
    if (depth == kMaxConditionDepth) return;
    const std::span<const Value> operands = body_.operands(condition);
    if (body_.op(condition) == (holds ? Op::bit_and : Op::bit_or)) {
      for (const Value part : operands) learn(part, holds, block, depth + 1);
    } else if (body_.op(condition) == Op::select &&
               body_.is_constant(operands[holds ? 2 : 1], holds ? 0 : 1)) {
      for (const Value part : {operands[0], operands[holds ? 1 : 2]})
        learn(part, holds, block, depth + 1);
    }
  }

  void apply_outcome(Value user) {
    Value& condition = body_.operands(user)[0];
    if (condition.id >= outcomes_.size()) return;
    const Outcomes outcomes = outcomes_[condition];
    for (const unsigned value : {0, 1}) {
      if (outcomes[value] && cfg_.dominates(outcomes[value], body_.block_of(user)))
        condition = body_.constant(ir::kI1, value);
    }
  }

  void visit(Value v) {
    if (changed_) {
      for (Value& operand : body_.operands(v)) operand = body_.resolved(operand);
    }
    const Op op = body_.op(v);
    if (op == Op::cond_br || op == Op::select) apply_outcome(v);
    Value equal;
    if (op == Op::phi) {
      equal = sole_input(v);
    } else if (traits(op).has(ir::Trait::terminator)) {
      fold_branch(v);
    } else {
      equal = simpler_value(module_, body_, v);
      if (!equal) equal = traits(op).has(ir::Trait::pure) ? number(v) : memory_.visit(v);
    }
    if (!equal) return;
    // Only in a cycle that has just become unreachable can a value stand for itself.
    body_.replace(v, equal != v ? equal : body_.undef(body_.type(v)));
    changed_ = true;
  }

  bool dominates(Value v, BlockId block) const {
    return !body_.block_of(v) || cfg_.dominates(body_.block_of(v), block);
  }

  Value number(Value v) {
    Value& earlier = table_.slot(body_.op(v), body_.type(v), body_.operands(v), body_.imm(v));
    if (!earlier || !dominates(earlier, body_.block_of(v))) {
      earlier = v;
      return {};
    }
    body_.set_flags(earlier, body_.flags(earlier) & body_.flags(v));
    return earlier;
  }

  Value sole_input(Value phi) const {
    const BlockId block = body_.block_of(phi);
    Value sole;
    Value undefined;
    for (size_t i = 0; i < body_.operands(phi).size(); ++i) {
      const Value input = body_.operand(phi, i);
      const BlockId from = body_.blocks(phi)[i];
      const bool is_dead = !cfg_.is_reachable(from) ||
                           (cfg_.position(from) < cfg_.position(block) && is_reached_[from] == 0);
      if (is_dead || input == phi || input == sole) continue;
      if (body_.op(input) == Op::undef) {
        undefined = input;
      } else if (std::exchange(sole, input)) {
        return {};
      }
    }
    if (!sole) return undefined;
    // A value that only some paths define cannot stand for the others too.
    return !undefined || (body_.block_of(sole) != block && dominates(sole, block)) ? sole : Value{};
  }

  bool is_dead_end(BlockId block) const { return body_.op(body_.first(block)) == Op::unreachable; }

  void make_conditional(Value branch, Value condition, BlockId if_true, BlockId if_false) {
    const BlockId block = body_.block_of(branch);
    for (const BlockId target : body_.blocks(branch)) {
      if (target != if_true && target != if_false)
        legalize::remove_phi_sources(body_, target, [&](BlockId from) { return from == block; });
    }
    body_.set_op(branch, Op::cond_br);
    body_.set_operands(branch, {condition});
    body_.set_blocks(branch, {if_true, if_false});
    changed_ = true;
  }

  // A switch that has only two ways to go.
  void narrow_switch(Value branch) {
    const std::span<BlockId> targets = body_.blocks(branch);
    const Value selector = body_.operand(branch, 0);
    if (body_.op(selector) == Op::select && body_.op(body_.operand(selector, 1)) == Op::constant &&
        body_.op(body_.operand(selector, 2)) == Op::constant) {
      const auto target = [&](unsigned side) {
        return target_for(body_, branch, body_.imm(body_.operand(selector, side)));
      };
      return make_conditional(branch, body_.operand(selector, 0), target(1), target(2));
    }
    if (is_dead_end(targets[0])) targets[0] = targets.back();
    const auto is_special = [&](BlockId target) { return target != targets[0]; };
    if (std::ranges::count_if(targets, is_special) != 1) return;
    const size_t index = std::ranges::find_if(targets, is_special) - targets.begin();
    ir::Builder builder(body_);
    builder.move_before(branch);
    make_conditional(branch,
                     builder.emit(Op::icmp, ir::kI1, {selector, body_.operand(branch, index)},
                                  static_cast<uint64_t>(ir::Predicate::eq)),
                     targets[index], targets[0]);
  }

  void fold_branch(Value branch) {
    if (body_.blocks(branch).size() < 2) return;
    const Value selector = body_.operand(branch, 0);
    BlockId taken;
    if (body_.op(selector) == Op::constant) {
      taken = target_for(body_, branch, body_.imm(selector));
    } else {
      if (body_.op(branch) == Op::switch_br) narrow_switch(branch);
      for (const BlockId target : body_.blocks(branch)) {
        if (target == taken || is_dead_end(target)) continue;
        if (std::exchange(taken, target)) return;
      }
      if (!taken) taken = body_.blocks(branch)[0];
    }
    legalize::branch_only_to(body_, body_.block_of(branch), taken);
    changed_ = true;
  }

  const ir::Module& module_;
  ir::Body& body_;
  ir::Cfg cfg_;
  analysis::ValueTable table_;
  KnownMemory memory_;
  Table<BlockId, uint8_t> is_reached_;
  Table<Value, Outcomes> outcomes_;
  bool changed_ = false;
};

}  // namespace

bool simplify(const ir::Module& module, ir::Function& function) {
  return Simplifier(module, function).run();
}

}  // namespace wk::opt
