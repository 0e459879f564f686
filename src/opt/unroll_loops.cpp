// All but the last trip are copied in front of the loop, so what follows it needs repair only if a
// trip can leave early.
#include <algorithm>
#include <optional>
#include <ranges>

#include "analysis/loops.h"
#include "legalize/edges.h"
#include "opt/copier.h"
#include "opt/duplicate.h"
#include "opt/evaluate.h"
#include "opt/passes.h"

namespace wk::opt {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Value;
using legalize::phi_input;

// In instructions, after unrolling.
constexpr unsigned kShortLoop = 300;
constexpr unsigned kShortLoopOverAlloca = 4000;
constexpr unsigned kLongestLoop = 16000;  // Under a pragma.
constexpr unsigned kLargestFunction = 1 << 19;
constexpr size_t kMaxExits = 4;
constexpr unsigned kMaxPointerSteps = 5;

// Arithmetic on a vector takes an instruction for each lane.
unsigned extra_lanes_of(const ir::Body& body, Value v) {
  const Op op = body.op(v);
  const bool only_moves = op >= Op::build && op <= Op::phi;
  return only_moves ? 0 : body.type(v).lanes() - 1;
}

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
    repair_ssa(body_, duplicates_);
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
    bool has_other_exits = false;
  };
  // The counters' first values, after those of the loop around this one.
  Bindings first_trip(const Plan& plan, const Bindings& outer) const {
    constexpr size_t kMaxCounters = 8;
    Bindings bindings = outer;
    legalize::for_each_phi(body_, plan.blocks[0], [&](Value phi) {
      const std::optional<uint64_t> start =
          evaluate(body_, phi_input(body_, phi, plan.entry), outer);
      if (start && bindings.size() < outer.size() + kMaxCounters)
        bindings.emplace_back(phi, *start);
    });
    return bindings;
  }

  // Runs the loop's counters. Zero if they do not end it within `limit` trips.
  unsigned count_trips(const Plan& plan, const Bindings& outer, unsigned limit) const {
    Bindings bindings = first_trip(plan, outer);
    Bindings next;
    for (unsigned trips = 1; trips <= limit; ++trips) {
      const std::optional<uint64_t> condition =
          evaluate(body_, body_.operand(body_.terminator(plan.exiting), 0), bindings);
      if (!condition) break;
      if (*condition != plan.exit_side) return trips;
      next = outer;
      for (const auto& [phi, unused] : std::span(bindings).subspan(outer.size())) {
        if (const std::optional<uint64_t> bits =
                evaluate(body_, phi_input(body_, phi, plan.latch), bindings))
          next.emplace_back(phi, *bits);
      }
      std::swap(bindings, next);
    }
    return 0;
  }

  bool indexes_alloca(Value v) const {
    if (body_.op(v) != Op::ptr_add || body_.is_constant(body_.operand(v, 1))) return false;
    for (unsigned depth = 0; depth < kMaxPointerSteps &&
                             (body_.op(v) == Op::ptr_add || body_.op(v) == Op::addrspacecast);
         ++depth)
      v = body_.operand(v, 0);
    return body_.op(v) == Op::alloca;
  }

  // A plan with its trips counted, if there are at most `limit`.
  std::optional<Plan> count(BlockId header, const Bindings& outer, unsigned limit) const {
    const std::span<const BlockId> sources = cfg_.predecessors(header);
    if (sources.size() != 2) return std::nullopt;
    Plan plan{loops_.blocks(header), sources[0], sources[1]};
    std::vector<std::pair<BlockId, size_t>> exits;
    for (const BlockId block : plan.blocks) {
      const std::span<const BlockId> successors = body_.successors(block);
      for (size_t side = 0; side < successors.size(); ++side) {
        if (!loops_.contains(header, successors[side])) exits.emplace_back(block, side);
      }
    }
    plan.has_other_exits = exits.size() > 1;
    // Another loop's plan counts on its header's sources staying as they are.
    const auto enters_loop = [&](const auto& exit) {
      return loops_.is_header(body_.successors(exit.first)[exit.second]);
    };
    if (exits.size() > kMaxExits ||
        (plan.has_other_exits && std::ranges::any_of(exits, enters_loop)))
      return std::nullopt;
    for (const auto& [block, side] : exits) {
      if (body_.op(body_.terminator(block)) != Op::cond_br || loops_.loop_of(block) != header ||
          !cfg_.dominates(block, plan.latch))
        continue;
      plan.exiting = block;
      plan.exit_side = side;
      plan.trips = count_trips(plan, outer, limit);
      if (plan.trips != 0) return plan;
    }
    return std::nullopt;
  }

  std::optional<Plan> plan(BlockId header) const {
    const ir::Flags hints = body_.flags(body_.terminator(cfg_.predecessors(header).back()));

    if (hints.has(ir::Flag::no_unroll)) return std::nullopt;
    unsigned size = 0;
    unsigned extra_lanes = 0;
    bool has_barrier = false;
    std::vector<Value> indices;  // Into allocas.
    std::vector<BlockId> inner_loops;
    for (const BlockId block : loops_.blocks(header)) {
      if (loops_.is_header(block) && loops_.parent(block) == header) inner_loops.push_back(block);
      for (const Value v : body_.instructions(block)) {
        if (++size > kShortLoopOverAlloca) return std::nullopt;
        extra_lanes += extra_lanes_of(body_, v);
        has_barrier |= body_.op(v) == Op::barrier;
        if (indexes_alloca(v)) indices.push_back(body_.operand(v, 1));
      }
    }
    // Counting and branching take about four instructions, which fold away.
    size = std::max(size, 6U) - 4;
    const bool is_asked_for = hints.has(ir::Flag::unroll);
    const std::optional<Plan> found = count(header, {},
                                            (is_asked_for      ? kLongestLoop
                                             : indices.empty() ? kShortLoop
                                                               : kShortLoopOverAlloca) /
                                                    size +
                                                1);
    if (!found || is_asked_for || found->trips <= 2) return found;

    const Bindings counters = first_trip(*found, {});
    const auto becomes_constant = [&](Value index) {
      return evaluate(body_, index, counters).has_value();
    };
    const auto becomes_countable = [&](BlockId inner) {
      const std::optional<Plan> nested = count(inner, counters, kShortLoop / 8);
      return nested && !nested->has_other_exits;
    };
    if (!indices.empty() && std::ranges::all_of(indices, becomes_constant)) return found;
    if (!std::ranges::all_of(inner_loops, becomes_countable)) return std::nullopt;
    if (inner_loops.empty() ? std::ranges::any_of(indices, becomes_constant) : !indices.empty())
      return found;
    // Beside a barrier, counting costs next to nothing.
    return !has_barrier && (found->trips - 1) * (size + extra_lanes) <= kShortLoop ? found
                                                                                   : std::nullopt;
  }

  // The trip that was just copied may leave the loop early, with values of its own.
  void connect_exits(const Plan& plan, Copier& copier) {
    for (const BlockId block : plan.blocks) {
      for (const Value v : body_.instructions(block)) {
        if (!body_.type(v).is_void()) duplicates_.push_back({v, copier.copy_of(v)});
      }
      if (block == plan.exiting) continue;
      const std::span<const BlockId> successors = body_.successors(block);
      for (auto exit = successors.begin(); exit != successors.end(); ++exit) {
        if (loops_.contains(plan.blocks[0], *exit)) continue;
        if (std::find(successors.begin(), exit, *exit) == exit)
          legalize::replace_phi_source(body_, *exit, block, {block, copier.copy_of(block)});
      }
    }
  }

  void unroll(const Plan& plan, Copier& copier) {
    const BlockId header = plan.blocks[0];
    std::vector<Value> phis;
    std::vector<Value> inputs;
    legalize::for_each_phi(body_, header, [&](Value phi) {
      phis.push_back(phi);
      inputs.push_back(phi_input(body_, phi, plan.entry));
    });
    const std::span<const BlockId> ways = body_.successors(plan.exiting);
    const BlockId stays = ways[1 - plan.exit_side];
    const BlockId leaves = ways[plan.exit_side];
    BlockId before = plan.entry;
    for (unsigned trip = 1; trip < plan.trips; ++trip) {
      for (size_t i = 0; i < phis.size() && !plan.has_other_exits; ++i)
        copier.substitute(phis[i], inputs[i]);
      copier.copy(plan.blocks);
      if (plan.has_other_exits) {
        for (size_t i = 0; i < phis.size(); ++i) {
          body_.set_operands(copier.copy_of(phis[i]), {inputs[i]});
          body_.set_blocks(copier.copy_of(phis[i]), {before});
        }
        connect_exits(plan, copier);
      }
      legalize::branch_only_to(body_, copier.copy_of(plan.exiting), copier.copy_of(stays));
      std::ranges::replace(body_.blocks(body_.terminator(before)), header, copier.copy_of(header));
      before = copier.copy_of(plan.latch);
      std::ranges::replace(body_.blocks(body_.terminator(before)), copier.copy_of(header), header);
      for (size_t i = 0; i < phis.size(); ++i)
        inputs[i] = copier.copy_of(phi_input(body_, phis[i], plan.latch));
      copier.forget(plan.blocks);
    }
    for (size_t i = 0; i < phis.size(); ++i) {
      const Value again = phi_input(body_, phis[i], plan.latch);
      body_.set_operands(phis[i], {inputs[i], again});
      body_.set_blocks(phis[i], {before, plan.latch});
    }
    legalize::branch_only_to(body_, plan.exiting, leaves);
  }

  ir::Body& body_;
  const ir::Cfg& cfg_;
  const analysis::Loops& loops_;

  std::vector<Duplicate> duplicates_;
};

}  // namespace

bool unroll_loops(const ir::Module& /*module*/, ir::Function& function) {
  ir::Body& body = function.body;
  if (body.block_count() == 1) return false;
  const ir::Cfg cfg(body);
  if (!analysis::has_cycle(cfg) || !analysis::is_reducible(cfg)) return false;
  const analysis::Loops loops(body, cfg);
  return Unroller(body, cfg, loops).run();
}

}  // namespace wk::opt
