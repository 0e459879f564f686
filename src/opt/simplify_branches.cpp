#include <algorithm>
#include <ranges>

#include "ir/builder.h"
#include "ir/cfg.h"
#include "legalize/edges.h"
#include "opt/duplicate.h"
#include "opt/passes.h"

namespace wk::opt {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Value;
using legalize::for_each_phi;

// A divergent branch costs about this many instructions, so as many may run needlessly instead.
constexpr unsigned kMaxSpeculation = 6;
constexpr unsigned kTooCostly = 1000;
constexpr size_t kMaxSources = 64;  // Of a block whose phis are searched.

unsigned speculation_cost(const ir::Body& body, Value v) {
  switch (body.op(v)) {
    case Op::br:
    case Op::cond_br:
    case Op::bitcast:
    case Op::trunc:
    case Op::fneg:
    case Op::fabs:
    case Op::freeze:
    case Op::extractvalue: return 0;
    case Op::extractelement:
    case Op::insertelement: return body.is_constant(body.operands(v).back()) ? 0 : kTooCostly;
    case Op::shufflevector:
    case Op::build: return 0;
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::shl:
    case Op::lshr:
    case Op::ashr:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::fadd:
    case Op::fsub:
    case Op::fmul:
    case Op::fma:
    case Op::fmuladd:
    case Op::icmp:
    case Op::fcmp:
    case Op::select:
    case Op::zext:
    case Op::sext:
    case Op::ptr_add:
    case Op::smin:
    case Op::smax:
    case Op::umin:
    case Op::umax:
    case Op::minnum:
    case Op::maxnum: return body.type(v).is_aggregate() ? kTooCostly : body.type(v).lanes();
    default: return kTooCostly;
  }
}

class BranchSimplifier {
 public:
  explicit BranchSimplifier(ir::Body& body)
      : body_(body), builder_(body), cfg_(body), source_counts_(body.block_count()) {}

  bool run() {
    const bool has_lost_input = remove_unreachable_blocks(body_, cfg_);
    for (const BlockId block : cfg_.order())
      source_counts_[block] = cfg_.predecessors(block).size();
    for (const BlockId block : cfg_.order() | std::views::reverse) bypass(block);
    join_chains();
    // Inner conditions come later, and must go first.
    bool reshaped = false;
    for (const BlockId block : cfg_.order() | std::views::reverse) {
      if (!body_.terminator(block)) continue;
      while (body_.op(body_.terminator(block)) == Op::cond_br &&
             (flatten_arms(block) || merge_conditions(block) || skip_empty_arm(block))) {
        reshaped = true;
        if (const BlockId next = sole_successor(block); next && cost_of(next) <= kMaxSpeculation)
          absorb(block, next);
      }
    }
    if (reshaped) join_chains();
    if (has_replaced_phi_) body_.resolve_replacements();
    return has_lost_input || has_replaced_phi_ || reshaped;
  }

 private:
  // Sends the sources of a block that only passes values on straight to its successor.
  void bypass(BlockId block) {
    const Value end = body_.terminator(block);
    if (body_.op(end) != Op::br ||
        (body_.previous(end) && body_.op(body_.previous(end)) != Op::phi))
      return;
    const BlockId next = body_.blocks(end)[0];
    const std::span<const BlockId> sources = cfg_.predecessors(block);
    // As `next` is a join and no header, only its phis can use those of `block`.
    if (sources.size() < 2 || source_counts_[next] < 2 ||
        source_counts_[next] + sources.size() > kMaxSources || is_header(block) || is_header(next))
      return;
    for (const BlockId source : sources) {
      const std::span<const BlockId> ways = body_.successors(source);
      if (ways.size() > kMaxSources || std::ranges::count(ways, next) != 0) return;
    }
    legalize::replace_phi_source(body_, next, block, sources);
    for (const BlockId source : sources) {
      for_each_phi(body_, next, [&](Value phi) {
        Value& passed = input(phi, source);
        if (body_.block_of(passed) == block) passed = input(passed, source);
      });
      std::ranges::replace(body_.blocks(body_.terminator(source)), block, next);
    }
    source_counts_[next] += sources.size() - 1;
    for (const Value v : body_.instructions(block)) body_.remove(v);
  }

  bool is_header(BlockId block) const {
    return cfg_.position(cfg_.predecessors(block).back()) >= cfg_.position(block);
  }

  // The block that follows this one and no other.
  BlockId sole_successor(BlockId block) const {
    const std::span<const BlockId> successors = body_.successors(block);
    return successors.size() == 1 && source_counts_[successors[0]] == 1 ? successors[0] : BlockId{};
  }

  // Moves all but the terminator to the end of `to`.
  void move_code(BlockId from, BlockId to) {
    for (const Value v : body_.instructions(from)) {
      if (body_.op(v) == Op::phi) {
        body_.replace(v, body_.operand(v, 0));
        has_replaced_phi_ = true;
      } else if (v != body_.terminator(from)) {
        body_.remove(v);
        body_.insert(v, to, body_.terminator(to));
      }
    }
  }

  void absorb(BlockId block, BlockId next) {
    move_code(next, block);
    const Value end = body_.terminator(next);
    body_.remove(body_.terminator(block));
    body_.remove(end);
    body_.insert(end, block);
    legalize::rename_phi_sources(body_, next, block);
  }

  void join_chains() {
    for (const BlockId block : cfg_.order()) {
      if (!body_.terminator(block)) continue;
      while (const BlockId next = sole_successor(block)) absorb(block, next);
    }
  }

  unsigned cost_of(BlockId block) const {
    unsigned cost = 0;
    for (const Value v : body_.instructions(block)) {
      cost += body_.op(v) == Op::phi ? 0 : speculation_cost(body_, v);
      if (cost > kMaxSpeculation) break;
    }
    return cost;
  }

  Value& input(Value phi, BlockId from) {
    return body_.operands(
        phi)[std::ranges::find(body_.blocks(phi), from) - body_.blocks(phi).begin()];
  }

  // The selects that it takes to merge two edges into `join`.
  unsigned cost_of_merging(BlockId join, BlockId a, BlockId b) {
    unsigned cost = source_counts_[join] > kMaxSources ? kTooCostly : 0;
    for (Value phi = body_.first(join); body_.op(phi) == Op::phi && cost <= kMaxSpeculation;
         phi = body_.next(phi)) {
      if (input(phi, a) != input(phi, b))
        cost += body_.type(phi).is_aggregate() ? kTooCostly : body_.type(phi).lanes();
    }
    return cost;
  }

  // The edges from `if_true` and `if_false` become one from `block`, which may be either of them.
  void merge_edges(BlockId block, BlockId join, BlockId if_true, BlockId if_false) {
    builder_.move_before(body_.terminator(block));
    const Value condition = body_.operand(body_.terminator(block), 0);
    for_each_phi(body_, join, [&](Value phi) {
      Value& kept = input(phi, if_true);
      const Value other = input(phi, if_false);
      if (kept != other)
        kept = builder_.emit(Op::select, body_.type(phi), {condition, kept, other});
    });
    legalize::remove_phi_sources(body_, join, [&](BlockId from) { return from == if_false; });
    legalize::replace_phi_source(body_, join, if_true, {block});
    --source_counts_[join];
  }

  bool is_arm(BlockId block) const {
    return source_counts_[block] == 1 && body_.op(body_.terminator(block)) == Op::br;
  }

  // if (c) x = a; else x = b;  ->  x = c ? a : b
  bool flatten_arms(BlockId block) {
    const Value branch = body_.terminator(block);
    const std::array targets{body_.blocks(branch)[0], body_.blocks(branch)[1]};
    const auto leads_to = [&](BlockId target) {
      return is_arm(target) ? body_.successors(target)[0] : target;
    };
    const BlockId join = leads_to(targets[0]);
    if (targets[0] == targets[1] || join != leads_to(targets[1])) return false;
    std::array<BlockId, 2> sources;
    unsigned cost = 0;
    for (const size_t side : {0, 1}) {
      sources[side] = targets[side] == join ? block : targets[side];
      if (targets[side] != join) cost += cost_of(targets[side]);
    }
    if (cost > kMaxSpeculation ||
        cost + cost_of_merging(join, sources[0], sources[1]) > kMaxSpeculation)
      return false;
    for (const BlockId arm : sources) {
      if (arm == block) continue;
      move_code(arm, block);
      body_.remove(body_.terminator(arm));
    }
    merge_edges(block, join, sources[0], sources[1]);
    builder_.br(join);
    body_.remove(branch);
    return true;
  }

  // if (a) { if (b) X; }  ->  if (a && b) X, and its mirror images
  bool merge_conditions(BlockId block) {
    const Value branch = body_.terminator(block);
    for (const size_t side : {0, 1}) {
      const BlockId inner = body_.blocks(branch)[side];
      const BlockId shared = body_.blocks(branch)[1 - side];
      const Value test = body_.terminator(inner);
      if (inner == shared || source_counts_[inner] != 1 || body_.op(test) != Op::cond_br) continue;
      const std::span<const BlockId> targets = body_.blocks(test);
      if (std::ranges::count(targets, shared) != 1 || cost_of(inner) > kMaxSpeculation / 2 ||
          cost_of_merging(shared, block, inner) > 0)
        continue;

      move_code(inner, block);
      merge_edges(block, shared, block, inner);
      // A select keeps the inner condition's poison out where it was never tested.
      const Value to_shared = body_.constant(ir::kI1, targets[0] == shared ? 1 : 0);
      const Value second = body_.operand(test, 0);
      body_.operands(test)[0] =
          builder_.emit(Op::select, ir::kI1,
                        {body_.operand(branch, 0), side == 0 ? second : to_shared,
                         side == 0 ? to_shared : second});
      absorb(block, inner);
      return true;
    }
    return false;
  }

  bool skip_empty_arm(BlockId block) {
    const std::span<BlockId> targets = body_.blocks(body_.terminator(block));
    for (const size_t side : {0, 1}) {
      const BlockId arm = targets[side];
      if (!is_arm(arm) || body_.op(body_.first(arm)) != Op::br || arm == targets[1 - side])
        continue;
      const BlockId next = body_.successors(arm)[0];
      if (next == targets[1 - side]) continue;
      targets[side] = next;
      legalize::replace_phi_source(body_, next, arm, {block});
      body_.remove(body_.terminator(arm));
      return true;
    }
    return false;
  }

  ir::Body& body_;
  ir::Builder builder_;
  ir::Cfg cfg_;
  Table<BlockId, uint32_t> source_counts_;
  bool has_replaced_phi_ = false;
};

}  // namespace

bool simplify_branches(const ir::Module& /*module*/, ir::Function& function) {
  return function.body.block_count() > 1 && BranchSimplifier(function.body).run();
}

}  // namespace wk::opt
