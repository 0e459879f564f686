// Takes out of loops the accesses whose addresses do not change. Only an access that every trip
// makes can move, so nothing is touched that the loop would have left alone.
#include <algorithm>

#include "analysis/alias.h"
#include "ir/builder.h"
#include "legalize/edges.h"
#include "opt/loop_form.h"
#include "opt/merge_accesses.h"

namespace wk::opt {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Value;

constexpr size_t kMaxAccesses = 48;  // Of one kind, that an access is compared with.
constexpr unsigned kMaxLevels = 4;
constexpr unsigned kMaxSteps = 48;  // In the expression of an address.
// Each takes a register for the whole loop.
constexpr unsigned kMaxMovedDwords = 32;

class LoopMemory {
 public:
  LoopMemory(const ir::Module& module, ir::Function& function, const LoopForm& form)
      : layout_(module.layout),
        body_(function.body),
        form_(form),
        loops_(form.loops),
        aliases_(module, function),
        summaries_(body_.block_count()) {
    for (const BlockId block : loops_.order()) {
      if (loops_.loop_of(block)) summarize(block);
    }
  }

  bool hoist_loads() {
    bool changed = false;
    for (const Value load : loads_) {
      for (unsigned level = 0; level < kMaxLevels && hoist(load); ++level) changed = true;
    }
    return changed;
  }

  bool sink_stores() {
    std::vector<Sunk> chosen;
    for (const BlockId loop : loops_.order()) {
      Summary& summary = summaries_[loop];
      if (!loops_.is_header(loop) || summary.is_opaque || summary.has_unlisted_loads ||
          summary.exits.size() != 1)
        continue;
      // One loop of a nest at a time, since two may share their exit.
      if (!chosen.empty() && loops_.contains(chosen.back().loop, loop)) continue;
      for (const Value store : summary.stores) {
        if (loops_.loop_of(body_.block_of(store)) == loop) try_to_sink(loop, store, chosen);
      }
    }
    // The graph changes last, since the analyses do not follow it.
    BlockId after;
    for (size_t i = 0; i < chosen.size(); ++i) {
      const auto [from, to] = summaries_[chosen[i].loop].exits[0];
      if (i == 0 || chosen[i].loop != chosen[i - 1].loop)
        after = legalize::funnel_edges(body_, {from}, to);
      ir::Builder builder(body_);
      builder.move_before(body_.terminator(after));
      const Value last = builder.emit(Op::load, chosen[i].type, {chosen[i].slot}, chosen[i].access);
      builder.emit(Op::store, ir::kVoid, {chosen[i].pointer, last}, chosen[i].access);
    }
    return !chosen.empty();
  }

 private:
  struct Summary {
    bool is_opaque = false;  // It may write anything.
    bool may_stop = false;   // Other than by an exit.
    bool has_unlisted_loads = false;
    bool is_given_up = false;
    unsigned moved_dwords = 0;
    std::vector<Value> loads;
    std::vector<Value> stores;
    std::vector<std::pair<BlockId, BlockId>> exits;
  };
  struct Sunk {
    BlockId loop;
    Value pointer;
    Value slot;
    ir::Type type;
    uint64_t access;
  };

  // Loops further out are given up, which keeps a deep nest linear.
  template <class Visitor>
  void for_each_loop_around(BlockId block, Visitor visit) {
    BlockId loop = loops_.loop_of(block);
    for (unsigned level = 0; loop && level < kMaxLevels; ++level, loop = loops_.parent(loop))
      visit(loop, summaries_[loop]);
    for (; loop && !std::exchange(summaries_[loop].is_given_up, true); loop = loops_.parent(loop))
      summaries_[loop].is_opaque = summaries_[loop].may_stop = true;
  }

  void summarize(BlockId block) {
    for (const Value v : body_.instructions(block)) {
      const Op op = body_.op(v);
      if (!traits(op).has_any({ir::Trait::reads_memory, ir::Trait::writes_memory})) continue;
      const bool is_simple = (op == Op::load || op == Op::store) && body_.access(v).is_simple();
      if (is_simple && op == Op::load) loads_.push_back(v);
      for_each_loop_around(block, [&](BlockId, Summary& summary) {
        std::vector<Value>& list = op == Op::load ? summary.loads : summary.stores;
        if (is_simple && list.size() < kMaxAccesses) return list.push_back(v);
        (body_.has_effects(v) ? summary.is_opaque : summary.has_unlisted_loads) = true;
        summary.may_stop |=
            op == Op::call || op == Op::inline_asm || op == Op::trap || op == Op::endpgm;
      });
    }
    for_each_loop_around(block, [&](BlockId loop, Summary& summary) {
      for (const BlockId next : body_.successors(block)) {
        if (loops_.contains(loop, next)) continue;
        summary.may_stop |= summary.exits.size() == kMaxAccesses;
        if (!summary.may_stop) summary.exits.emplace_back(block, next);
      }
    });
  }

  bool is_in(BlockId loop, Value v) const {
    return body_.block_of(v) && loops_.contains(loop, body_.block_of(v));
  }

  bool is_sure_to_run(BlockId loop, Value v) const {
    const auto precedes = [&](BlockId block) {
      return form_.cfg.dominates(body_.block_of(v), block);
    };
    return !summaries_[loop].may_stop && precedes(form_.latch(loop)) &&
           std::ranges::all_of(summaries_[loop].exits, precedes,
                               &std::pair<BlockId, BlockId>::first);
  }

  bool is_invariant(BlockId loop, Value v, unsigned& steps) const {
    if (!is_in(loop, v)) return true;
    ++steps;
    return steps < kMaxSteps && traits(body_.op(v)).has(ir::Trait::pure) &&
           std::ranges::all_of(
               body_.operands(v), [&](Value x) { return is_invariant(loop, x, steps); });
  }
  bool has_invariant_address(BlockId loop, Value access) const {
    unsigned steps = 0;
    return is_invariant(loop, body_.operand(access, 0), steps);
  }

  void move_out(BlockId loop, Value v) {
    if (!is_in(loop, v)) return;
    for (const Value operand : body_.operands(v)) move_out(loop, operand);
    body_.remove(v);
    body_.insert(v, form_.preheader(loop), body_.terminator(form_.preheader(loop)));
  }

  bool take_registers(BlockId loop, ir::Type type) {
    const uint64_t dwords = summaries_[loop].moved_dwords + divide_up(layout_.store_size(type), 4);
    if (dwords <= kMaxMovedDwords) summaries_[loop].moved_dwords = dwords;
    return dwords <= kMaxMovedDwords;
  }

  // `fixed` has an invariant address.
  bool may_meet(BlockId loop, Value fixed, Value other) {
    return aliases_.may_ever_overlap(fixed, other) &&
           (!has_invariant_address(loop, other) || aliases_.may_overlap(fixed, other));
  }

  bool hoist(Value load) {
    const BlockId loop = loops_.loop_of(body_.block_of(load));
    if (!loop || !is_sure_to_run(loop, load) || !has_invariant_address(loop, load)) return false;
    const Summary& summary = summaries_[loop];
    const bool is_constant =
        body_.type(body_.operand(load, 0)).address_space() == AddressSpace::constant ||
        body_.access(load).flags.has(ir::AccessFlag::invariant);
    if (!is_constant && (summary.is_opaque || std::ranges::any_of(summary.stores, [&](Value store) {
                           return may_meet(loop, load, store);
                         })))
      return false;
    if (!take_registers(loop, body_.type(load))) return false;
    move_out(loop, load);
    return true;
  }

  void try_to_sink(BlockId loop, Value store, std::vector<Sunk>& chosen) {
    const Value pointer = body_.operand(store, 0);
    const ir::Type type = body_.type(body_.operand(store, 1));
    if (type.is_aggregate() || type.is_pointer() || body_.op(pointer) == Op::alloca ||
        !is_sure_to_run(loop, store) || !has_invariant_address(loop, store))
      return;
    std::vector<Value> accesses;
    for (const std::vector<Value>* list : {&summaries_[loop].loads, &summaries_[loop].stores}) {
      for (const Value other : *list) {
        if (!is_in(loop, other)) continue;
        if (body_.operand(other, 0) == pointer && accessed_type(body_, other) == type) {
          accesses.push_back(other);
        } else if (may_meet(loop, store, other)) {
          return;
        }
      }
    }
    if (!take_registers(loop, type)) return;

    move_out(loop, pointer);
    ir::Builder builder(body_);
    builder.move_before(body_.first(ir::Body::kEntry));
    const ir::Allocation allocation{layout_.alloc_size(type), body_.access(store).align_log2};
    const Value slot =
        builder.emit(Op::alloca, ir::Type::pointer(layout_.stack_space()),
                     {body_.constant(ir::kI32, 1)}, std::bit_cast<uint64_t>(allocation));
    builder.move_before(body_.terminator(form_.preheader(loop)));
    const uint64_t access = body_.imm(store);
    builder.emit(Op::store, ir::kVoid, {slot, builder.emit(Op::load, type, {pointer}, access)},
                 access);
    for (const Value other : accesses) body_.operands(other)[0] = slot;
    chosen.push_back({loop, pointer, slot, type, access});
  }

  const ir::Layout& layout_;
  ir::Body& body_;
  const LoopForm& form_;
  const analysis::Loops& loops_;
  analysis::Aliases aliases_;
  Table<BlockId, Summary> summaries_;
  std::vector<Value> loads_;
};

}  // namespace

bool hoist_accesses(const ir::Module& module, ir::Function& function, const LoopForm& form) {
  LoopMemory memory(module, function, form);
  const bool has_hoisted = memory.hoist_loads();
  return memory.sink_stores() || has_hoisted;
}

}  // namespace wk::opt
