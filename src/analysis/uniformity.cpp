#include "analysis/uniformity.h"

#include <algorithm>
#include <queue>

#include "ir/builder.h"

namespace wk::analysis {

using ir::BlockId;
using ir::Op;
using ir::Value;

namespace {

// After this many sweeps every loop counts as divergent, which ends the iteration.
constexpr unsigned kMaxSweeps = 8;

bool is_source_of_divergence(const ir::Body& body, Value v) {
  switch (body.op(v)) {
    case Op::atomicrmw:
    case Op::cmpxchg:
    case Op::call:
    case Op::inline_asm: return true;
    case Op::load: {
      const AddressSpace space = body.type(body.operand(v, 0)).address_space();
      return space == AddressSpace::scratch || space == AddressSpace::flat;
    }
    default: return traits(body.op(v)).has(ir::Trait::divergent);
  }
}

// A phi reads its operand at the end of the block that it comes from.
BlockId place_of_use(const ir::Body& body, Value user, size_t operand) {
  return body.op(user) == Op::phi ? body.blocks(user)[operand] : body.block_of(user);
}

Groups<BlockId> find_exits(const ir::Body& body, const Loops& loops) {
  std::vector<Groups<BlockId>::Entry> exits;
  for (const BlockId block : loops.order()) {
    for (const BlockId successor : body.successors(block)) {
      for (BlockId loop = loops.loop_of(block); loop && !loops.contains(loop, successor);
           loop = loops.parent(loop)) {
        exits.push_back({loop.id, successor});
      }
    }
  }
  return {body.block_count(), exits};
}

}  // namespace

class Uniformity::Sweep {
 public:
  explicit Sweep(Uniformity& result)
      : result_(result),
        body_(result.body_),
        loops_(result.loops_),
        exits_(find_exits(body_, loops_)) {}

  // Returns whether it learned something about blocks that it had already passed.
  bool run(bool pessimistic) {
    pessimistic_ = pessimistic;
    changed_ = false;
    for (const BlockId block : loops_.order()) {
      enter(block);
      for (const Value v : body_.instructions(block)) {
        if (!result_.is_divergent(v) && is_divergent(v, block)) result_.divergent_[v] = 1;
      }
      leave(block);
    }
    return changed_;
  }

 private:
  BlockId first_waiting() const {
    return waiting_.empty() ? BlockId{} : loops_.order()[waiting_.top()];
  }

  void defer(BlockId block) {
    result_.blocks_[block].deferred = true;
    waiting_.push(loops_.position(block));
  }

  void enter(BlockId block) {
    while (first_waiting() == block) waiting_.pop();
    Block& state = result_.blocks_[block];
    state.waiting_at_entry = first_waiting();
    const BlockId outer = loops_.is_header(block) ? loops_.parent(block) : loops_.loop_of(block);
    if (outer) state.divergent_loop = result_.blocks_[outer].divergent_loop;
    if (state.is_divergent_loop || (pessimistic_ && loops_.is_header(block))) {
      state.is_divergent_loop = result_.has_divergent_loop_ = true;
      state.divergent_loop = block;
      for (const BlockId exit : exits_[block.id]) defer(exit);
    }
  }

  bool is_divergent(Value v, BlockId block) const {
    if (body_.op(v) == Op::phi) {
      if (result_.is_deferred(block) || (pessimistic_ && loops_.is_header(block))) return true;
    } else if (traits(body_.op(v)).has(ir::Trait::uniform)) {
      return false;
    }
    for (size_t i = 0; i < body_.operands(v).size(); ++i) {
      const Value operand = body_.operand(v, i);
      if (result_.is_divergent(operand) ||
          result_.leaves_divergent_loop(operand, place_of_use(body_, v, i)))
        return true;
    }
    return is_source_of_divergence(body_, v);
  }

  void leave(BlockId block) {
    const std::span<const BlockId> successors = body_.successors(block);
    const bool diverges = successors.size() == 2 && result_.is_divergent(body_.terminator(block));
    if (diverges) {
      defer(std::ranges::max(successors, {}, [&](BlockId b) { return loops_.position(b); }));
    }
    const BlockId waiting = result_.blocks_[block].waiting_at_exit = first_waiting();
    for (const BlockId successor : successors) {
      if (loops_.position(successor) <= loops_.position(block)) {
        recheck_phis(successor);
        continue;
      }
      if (waiting && loops_.position(waiting) < loops_.position(successor)) defer(successor);
      for (BlockId loop = loops_.loop_of(block); loop && !loops_.contains(loop, successor);
           loop = loops_.parent(loop)) {
        if (diverges || (waiting && loops_.contains(loop, waiting))) {
          changed_ |= !std::exchange(result_.blocks_[loop].is_divergent_loop, true);
        }
      }
    }
  }

  void recheck_phis(BlockId header) {
    for (Value phi = body_.first(header); body_.op(phi) == Op::phi; phi = body_.next(phi)) {
      changed_ |= !result_.is_divergent(phi) && is_divergent(phi, header);
    }
  }

  Uniformity& result_;
  const ir::Body& body_;
  const Loops& loops_;
  Groups<BlockId> exits_;
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> waiting_;  // Positions.
  bool pessimistic_ = false;
  bool changed_ = false;
};

Uniformity::Uniformity(ir::Body& body, const Loops& loops)
    : body_(body), loops_(loops), divergent_(body.value_count()), blocks_(body.block_count()) {
  for (uint32_t i = 0; i < body.argument_count(); ++i) divergent_[Value{i}] = 1;
  Sweep sweep(*this);
  for (unsigned count = 1; sweep.run(count > kMaxSweeps);) ++count;
  if (has_divergent_loop_) freeze_loop_results();
}

bool Uniformity::leaves_divergent_loop(Value value, BlockId user) const {
  if (!has_divergent_loop_ || !body_.block_of(value)) return false;
  const BlockId loop = blocks_[body_.block_of(value)].divergent_loop;
  return loop && !loops_.contains(loop, user);
}

void Uniformity::freeze_loop_results() {
  ir::Builder builder(body_);
  Table<Value, Value> frozen(body_.value_count());
  for (const BlockId block : loops_.order()) {
    for (const Value user : body_.instructions(block)) {
      const std::span<Value> operands = body_.operands(user);
      const bool is_phi = body_.op(user) == Op::phi;
      for (size_t i = 0; i < operands.size(); ++i) {
        const Value value = operands[i];
        const BlockId place = place_of_use(body_, user, i);
        if (value.id >= frozen.size() || !leaves_divergent_loop(value, place)) continue;
        // A lane mask is overwritten for all lanes at once, so it leaves as a number.
        const bool is_mask = body_.type(value) == ir::kI1;
        const Value zero = body_.constant(ir::kI32, 0);
        if (!frozen[value]) {
          builder.move_before(body_.terminator(body_.block_of(value)));
          const Value number = is_mask ? builder.emit(Op::select, ir::kI32,
                                                      {value, body_.constant(ir::kI32, 1), zero})
                                       : value;
          frozen[value] = builder.emit(Op::freeze, body_.type(number), {number});
          divergent_.resize(body_.value_count());
          divergent_[number] = divergent_[value];
          divergent_[frozen[value]] = 1;
        }
        operands[i] = frozen[value];
        if (is_mask) {
          builder.move_before(is_phi ? body_.terminator(place) : user);
          operands[i] = builder.emit(Op::icmp, ir::kI1, {frozen[value], zero},
                                     static_cast<uint64_t>(ir::Predicate::ne));
        }
        divergent_.resize(body_.value_count());
        divergent_[operands[i]] = 1;
      }
    }
  }
}

}  // namespace wk::analysis
