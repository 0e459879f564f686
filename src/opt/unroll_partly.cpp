// A loop of one block that only reads gets several trips into one, so that their loads can merge
// and wait together. Unless the trips divide evenly, that happens in a new loop in front, which
// leaves the last few trips to the original. What follows the loop then needs no repair.
#include <algorithm>

#include "ir/builder.h"
#include "legalize/edges.h"
#include "opt/loop_form.h"

namespace wk::opt {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Predicate;
using ir::Value;
using legalize::phi_input;

constexpr unsigned kMaxTrips = 8;
constexpr unsigned kTripsWithRemainder = 4;
// In instructions, after unrolling.
constexpr unsigned kLargestEven = 400;
constexpr unsigned kLargestWithRemainder = 120;

bool takes_instruction(Op op) {
  switch (op) {
    case Op::phi:
    case Op::extractelement:
    case Op::insertelement:
    case Op::shufflevector:
    case Op::build:
    case Op::bitcast:
    case Op::trunc:
    case Op::sext:
    case Op::zext: return false;
    default: return true;
  }
}

class PartialUnroller {
 public:
  explicit PartialUnroller(ir::Body& body) : body_(body), builder_(body) {}

  bool run(BlockId loop, BlockId preheader) {
    loop_ = loop;
    preheader_ = preheader;
    const unsigned size = measure();
    if (size == 0 || !find_counter()) return false;
    copies_.resize(body_.value_count());
    const std::optional<uint64_t> trips = constant_trips();
    for (unsigned together = kMaxTrips; trips && together > 1; together /= 2) {
      if (*trips % together != 0 || together * size > kLargestEven) continue;
      unroll_evenly(together);
      return true;
    }
    if (kTripsWithRemainder * size > kLargestWithRemainder ||
        (trips && *trips < 4 * kTripsWithRemainder))
      return false;
    unroll_in_front();
    return true;
  }

 private:
  // Zero for a loop of another kind.
  unsigned measure() {
    const Value branch = body_.terminator(loop_);
    if (body_.op(branch) != Op::cond_br ||
        body_.flags(branch).has_any({ir::Flag::no_unroll, ir::Flag::no_partial_unroll}))
      return 0;
    phis_.clear();
    steps_.clear();
    unsigned size = 0;
    bool loads = false;
    for (const Value v : body_.instructions(loop_)) {
      const Op op = body_.op(v);
      if (v == branch) break;
      if (op != Op::phi && !traits(op).has(ir::Trait::pure) &&
          (op != Op::load || body_.has_effects(v)))
        return 0;
      (op == Op::phi ? phis_ : steps_).push_back(v);
      loads |= op == Op::load;
      size += takes_instruction(op) ? 1 : 0;
    }
    return loads && steps_.size() <= kLargestEven ? size : 0;
  }

  // The loop goes on while `counter_ + step_` has not reached `limit_`.
  bool find_counter() {
    const Value branch = body_.terminator(loop_);
    const Value test = body_.operand(branch, 0);
    if (body_.op(test) != Op::icmp) return false;
    goes_on_ =
        body_.blocks(branch)[0] == loop_ ? body_.predicate(test) : inverse(body_.predicate(test));
    const Value next = body_.operand(test, 0);
    limit_ = body_.operand(test, 1);
    if (body_.block_of(limit_) == loop_ ||
        (body_.op(next) != Op::add && body_.op(next) != Op::sub) ||
        body_.op(body_.operand(next, 1)) != Op::constant)
      return false;
    counter_ = body_.operand(next, 0);
    if (std::ranges::count(phis_, counter_) == 0 || phi_input(body_, counter_, loop_) != next ||
        width() < 32)
      return false;
    const int64_t amount = sign_extend(body_.imm(body_.operand(next, 1)), width());
    if (amount == 0 || !fits_signed(amount, 16)) return false;
    step_ = body_.op(next) == Op::add ? amount : -amount;
    switch (goes_on_) {
      case Predicate::ne: return true;
      case Predicate::slt:
      case Predicate::sle:
      case Predicate::ult:
      case Predicate::ule: return step_ > 0;
      case Predicate::eq: return false;
      default: return step_ < 0;
    }
  }

  unsigned width() const { return body_.type(counter_).width(); }

  std::optional<uint64_t> constant_trips() const {
    const Value start = phi_input(body_, counter_, preheader_);
    const auto is_small = [&](Value x) {
      return body_.op(x) == Op::constant && body_.imm(x) < uint64_t{1} << 30;
    };
    const bool stops_at_limit = goes_on_ == Predicate::ne || goes_on_ == Predicate::slt ||
                                goes_on_ == Predicate::ult || goes_on_ == Predicate::sgt ||
                                goes_on_ == Predicate::ugt;
    if (!is_small(start) || !is_small(limit_) || !stops_at_limit) return std::nullopt;
    const auto distance = static_cast<int64_t>(body_.imm(limit_) - body_.imm(start));
    return distance % step_ == 0 && distance / step_ > 0 ? std::optional<uint64_t>(distance / step_)
                                                         : std::nullopt;
  }

  Value copy_of(Value v) const {
    return body_.block_of(v) == loop_ && v.id < copies_.size() ? copies_[v] : v;
  }

  // Takes the phis' values from before a trip to after it.
  void emit_trip(std::vector<Value>& values) {
    for (size_t i = 0; i < phis_.size(); ++i) copies_[phis_[i]] = values[i];
    for (const Value v : steps_) {
      builder_.set_location(body_.location(v));
      copies_[v] = builder_.emit(body_.op(v), body_.type(v), body_.operands(v), body_.imm(v),
                                 body_.flags(v));
      for (Value& operand : body_.operands(copies_[v])) operand = copy_of(operand);
    }
    for (size_t i = 0; i < phis_.size(); ++i)
      values[i] = copy_of(phi_input(body_, phis_[i], loop_));
  }

  // New phis at the builder's place, which start as the loop's own do.
  std::vector<Value> emit_phis(BlockId entry, BlockId latch) {
    std::vector<Value> phis;
    phis.reserve(phis_.size());
    for (const Value phi : phis_) {
      phis.push_back(builder_.emit_with_blocks(
          Op::phi, body_.type(phi),
          {phi_input(body_, phi, preheader_), phi_input(body_, phi, loop_)}, {entry, latch}));
    }
    return phis;
  }

  // The new trips go at the top, and the original code is the last.
  void unroll_evenly(unsigned together) {
    builder_.move_before(steps_[0]);
    std::vector<Value> values = emit_phis(preheader_, loop_);
    for (unsigned trip = 1; trip < together; ++trip) emit_trip(values);
    for (size_t i = 0; i < phis_.size(); ++i) {
      body_.replace(phis_[i], values[i]);
    }
  }

  // Whether more trips are left than one of the new loop takes.
  Value has_room(Value counter, bool is_before_limit) {
    const ir::Type type = body_.type(counter);
    const auto compare = [&](Predicate predicate, Value a, Value b) {
      return builder_.emit(Op::icmp, ir::kI1, {a, b}, static_cast<uint64_t>(predicate));
    };
    const Value distance =
        builder_.emit(Op::sub, type, {step_ > 0 ? limit_ : counter, step_ > 0 ? counter : limit_});
    const Value is_far = compare(Predicate::ugt, distance,
                                 body_.constant(type, kTripsWithRemainder * std::abs(step_)));
    return is_before_limit
               ? is_far
               : builder_.emit(Op::bit_and, ir::kI1, {compare(goes_on_, counter, limit_), is_far});
  }

  void unroll_in_front() {
    const BlockId front = body_.add_block();
    const BlockId between = body_.add_block();
    const Value entry = body_.terminator(preheader_);
    builder_.move_before(entry);
    builder_.cond_br(has_room(phi_input(body_, counter_, preheader_), false), front, between);
    body_.remove(entry);

    builder_.move_to_end(front);
    const std::vector<Value> phis = emit_phis(preheader_, front);
    std::vector<Value> values = phis;
    for (unsigned trip = 0; trip < kTripsWithRemainder; ++trip) emit_trip(values);
    builder_.cond_br(has_room(values[std::ranges::find(phis_, counter_) - phis_.begin()], true),
                     front, between);

    builder_.move_to_end(between);
    const std::vector<Value> merged = emit_phis(preheader_, front);
    builder_.br(loop_);
    for (size_t i = 0; i < phis_.size(); ++i) {
      body_.operands(phis[i])[1] = body_.operands(merged[i])[1] = values[i];
      body_.set_operands(phis_[i], {merged[i], phi_input(body_, phis_[i], loop_)});
      body_.set_blocks(phis_[i], {between, loop_});
    }
  }

  ir::Body& body_;
  ir::Builder builder_;
  Table<Value, Value> copies_;
  BlockId loop_;
  BlockId preheader_;
  std::vector<Value> phis_;
  std::vector<Value> steps_;
  Value counter_;
  Value limit_;
  int64_t step_ = 0;
  Predicate goes_on_ = Predicate::ne;
};

}  // namespace

bool unroll_partly(const ir::Module& /*module*/, ir::Function& function, const LoopForm& form) {
  PartialUnroller unroller(function.body);
  bool changed = false;
  for (const BlockId block : form.loops.order()) {
    if (form.loops.is_header(block) && form.latch(block) == block)
      changed |= unroller.run(block, form.preheader(block));
  }
  if (changed) function.body.resolve_replacements();
  return changed;
}

}  // namespace wk::opt
