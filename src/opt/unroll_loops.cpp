// All but the last trip are copied in front of the loop, so what follows it needs no repair.
#include <algorithm>
#include <optional>
#include <ranges>

#include "analysis/loops.h"
#include "ir/fold.h"
#include "legalize/edges.h"
#include "opt/copier.h"
#include "opt/passes.h"

namespace wk::opt {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Value;

// In instructions, after unrolling.
constexpr unsigned kShortLoop = 300;
constexpr unsigned kShortLoopOverAlloca = 4000;
constexpr unsigned kLargestFunction = 1 << 19;
constexpr unsigned kMaxDepth = 5;  // Of the expressions that count the trips.

class Unroller {
 public:
  Unroller(ir::Body& body, const ir::Cfg& cfg, const analysis::Loops& loops)
      : body_(body), cfg_(cfg), loops_(loops) {}

  bool run() {
    // All are chosen before any changes. A loop waits for the next round if one inside it is
    // chosen.
    std::vector<Plan> plans;
    for (const BlockId header : loops_.order() | std::views::reverse) {
      if (!loops_.is_header(header) ||
          (!plans.empty() && loops_.contains(header, plans.back().blocks[0])))
        continue;
      if (const std::optional<Plan> found = plan(header)) plans.push_back(*found);
    }
    if (plans.empty()) return false;
    Copier copier(body_, body_);
    for (const Plan& chosen : plans) {
      if (body_.value_count() < kLargestFunction) unroll(chosen, copier);
    }
    return true;
  }

 private:
  struct Plan {
    std::span<const BlockId> blocks;
    BlockId entry;
    BlockId latch;
    BlockId exiting;
    size_t exit_side = 0;
    unsigned trips = 0;  // How often the exit is tested.
  };
  using Bindings = std::vector<std::pair<Value, uint64_t>>;

  Value input(Value phi, BlockId from) const {
    return body_.operand(phi,
                         std::ranges::find(body_.blocks(phi), from) - body_.blocks(phi).begin());
  }

  std::optional<uint64_t> evaluate(Value v, const Bindings& bindings, unsigned depth = 0) const {
    if (body_.op(v) == Op::constant && body_.type(v).is_integer()) return body_.imm(v);
    if (const auto bound = std::ranges::find(bindings, v, &Bindings::value_type::first);
        bound != bindings.end())
      return bound->second;
    const std::span<const Value> operands = body_.operands(v);
    // An alloca stands for an address far from the others, so that pointers into it can count too.
    if (body_.op(v) == Op::alloca) return (uint64_t{v.id} << 32) + (1U << 31);
    const auto is_small_scalar = [&](Value x) {
      const ir::Type type = body_.type(x);
      return !type.is_vector() && (type.is_pointer() || (type.is_integer() && type.width() <= 64));
    };
    if (depth == kMaxDepth || operands.empty() || operands.size() > 2 ||
        !traits(body_.op(v)).has(ir::Trait::pure) || !is_small_scalar(v) ||
        !is_small_scalar(operands[0]))
      return std::nullopt;
    std::array<uint64_t, 2> bits{};
    for (size_t i = 0; i < operands.size(); ++i) {
      const std::optional<uint64_t> operand = evaluate(operands[i], bindings, depth + 1);
      if (!operand) return std::nullopt;
      bits[i] = *operand;
    }
    const ir::Type from = body_.type(operands[0]);
    if (body_.op(v) == Op::ptr_add)
      return bits[0] + sign_extend(bits[1], body_.type(operands[1]).width()) * body_.imm(v);
    if (body_.op(v) == Op::addrspacecast) return bits[0];
    if (body_.type(v).is_pointer() ||
        (from.is_pointer() && (body_.op(v) != Op::icmp || (bits[0] ^ bits[1]) >> 32 != 0)))
      return std::nullopt;
    return ir::fold_scalar(body_.op(v), body_.type(v), from.is_pointer() ? ir::kI64 : from,
                           {bits.data(), operands.size()}, body_.imm(v));
  }

  // Runs the loop's counters. Zero if they do not end it within `limit` trips.
  unsigned count_trips(const Plan& plan, unsigned limit) const {
    constexpr size_t kMaxCounters = 8;
    Bindings bindings;
    legalize::for_each_phi(body_, plan.blocks[0], [&](Value phi) {
      const std::optional<uint64_t> start = evaluate(input(phi, plan.entry), {});
      if (start && bindings.size() < kMaxCounters) bindings.emplace_back(phi, *start);
    });
    Bindings next;
    for (unsigned trips = 1; trips <= limit; ++trips) {
      const std::optional<uint64_t> condition =
          evaluate(body_.operand(body_.terminator(plan.exiting), 0), bindings);
      if (!condition) break;
      if (*condition != plan.exit_side) return trips;
      next.clear();
      for (const auto& [phi, unused] : bindings) {
        if (const std::optional<uint64_t> bits = evaluate(input(phi, plan.latch), bindings))
          next.emplace_back(phi, *bits);
      }
      std::swap(bindings, next);
    }
    return 0;
  }

  bool indexes_alloca(Value v) const {
    if (body_.op(v) != Op::ptr_add || body_.is_constant(body_.operand(v, 1))) return false;
    for (unsigned depth = 0;
         depth < kMaxDepth && (body_.op(v) == Op::ptr_add || body_.op(v) == Op::addrspacecast);
         ++depth)
      v = body_.operand(v, 0);
    return body_.op(v) == Op::alloca;
  }

  std::optional<Plan> plan(BlockId header) const {
    const std::span<const BlockId> sources = cfg_.predecessors(header);
    if (sources.size() != 2) return std::nullopt;
    Plan plan{loops_.blocks(header), sources[0], sources[1]};
    unsigned size = 0;
    unsigned limit = kShortLoop;
    for (const BlockId block : plan.blocks) {
      for (const Value v : body_.instructions(block)) {
        if (++size > kShortLoopOverAlloca) return std::nullopt;
        if (indexes_alloca(v)) limit = kShortLoopOverAlloca;
      }
      const std::span<const BlockId> successors = body_.successors(block);
      for (size_t side = 0; side < successors.size(); ++side) {
        if (loops_.contains(header, successors[side])) continue;
        if (std::exchange(plan.exiting, block)) return std::nullopt;
        plan.exit_side = side;
      }
    }
    if (!plan.exiting || body_.op(body_.terminator(plan.exiting)) != Op::cond_br ||
        loops_.loop_of(plan.exiting) != header || !cfg_.dominates(plan.exiting, plan.latch)) {
      return std::nullopt;
    }
    // Counting and branching take about four instructions, which fold away.
    plan.trips = count_trips(plan, limit / (std::max(size, 6U) - 4) + 1);
    return plan.trips != 0 ? std::optional(plan) : std::nullopt;
  }

  void unroll(const Plan& plan, Copier& copier) {
    const BlockId header = plan.blocks[0];
    std::vector<Value> phis;
    std::vector<Value> inputs;
    legalize::for_each_phi(body_, header, [&](Value phi) {
      phis.push_back(phi);
      inputs.push_back(input(phi, plan.entry));
    });
    const std::span<const BlockId> ways = body_.successors(plan.exiting);
    const BlockId stays = ways[1 - plan.exit_side];
    const BlockId leaves = ways[plan.exit_side];
    BlockId before = plan.entry;
    for (unsigned trip = 1; trip < plan.trips; ++trip) {
      for (size_t i = 0; i < phis.size(); ++i) copier.substitute(phis[i], inputs[i]);
      copier.copy(plan.blocks);
      legalize::branch_only_to(body_, copier.copy_of(plan.exiting), copier.copy_of(stays));
      std::ranges::replace(body_.blocks(body_.terminator(before)), header, copier.copy_of(header));
      before = copier.copy_of(plan.latch);
      std::ranges::replace(body_.blocks(body_.terminator(before)), copier.copy_of(header), header);
      for (size_t i = 0; i < phis.size(); ++i)
        inputs[i] = copier.copy_of(input(phis[i], plan.latch));
      copier.forget(plan.blocks);
    }
    for (size_t i = 0; i < phis.size(); ++i) {
      const Value again = input(phis[i], plan.latch);
      body_.set_operands(phis[i], {inputs[i], again});
      body_.set_blocks(phis[i], {before, plan.latch});
    }
    legalize::branch_only_to(body_, plan.exiting, leaves);
  }

  ir::Body& body_;
  const ir::Cfg& cfg_;
  const analysis::Loops& loops_;
};

}  // namespace

bool unroll_loops(const ir::Module& /*module*/, ir::Function& function) {
  ir::Body& body = function.body;
  if (body.block_count() == 1) return false;
  const ir::Cfg cfg(body);
  if (!analysis::is_reducible(body, cfg)) return false;
  const analysis::Loops loops(body, cfg);
  return !loops.empty() && Unroller(body, cfg, loops).run();
}

}  // namespace wk::opt
