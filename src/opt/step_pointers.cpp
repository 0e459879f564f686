// An address is affine if it is built from counters by sums, and by products with invariants. Its
// first value is then its own expression on the counters' first values, and its step is that
// expression's derivative. A narrow index is affine only where its flags say that it cannot wrap.
#include <algorithm>

#include <ranges>
#include "analysis/address.h"
#include "ir/builder.h"
#include "legalize/edges.h"
#include "opt/loop_form.h"

namespace wk::opt {
namespace {

using ir::BlockId;
using ir::Flag;
using ir::kI64;
using ir::Op;
using ir::Value;
using legalize::phi_input;

constexpr unsigned kMaxSteps = 40;  // In the expression of an address.
constexpr size_t kMaxPointers = 8;  // Each takes two registers.
constexpr size_t kMaxAccesses = 64;
constexpr size_t kSearchesPerValue = 8;  // For the first users of all counters.

// How a value is widened on its way into the address.
enum class Widening : uint8_t { none, sign, zero };

class PointerStepper {
 public:
  PointerStepper(const ir::Module& module, ir::Body& body, const LoopForm& form,
                 const Target& target)
      : layout_(module.layout),
        body_(body),
        form_(form),
        builder_(body),
        addresses_(module.layout, body),
        wide_add_cost_(target.has(Feature::packed_f32) ? 1 : 2) {}

  void run(BlockId loop) {
    loop_ = loop;
    if (find_accesses() && saved_cost() > wide_add_cost_ * pointers_.size()) rewrite();
    legalize::for_each_phi(body_, loop, [&](Value phi) {
      if (step_of_counter(phi)) step_last(phi);
    });
  }

 private:
  struct Access {
    Value instruction;
    size_t pointer;
    int64_t distance;
  };
  enum class Role : uint8_t { other, only_in_addresses, needed };

  bool varies(Value v) const {
    return body_.block_of(v) && form_.loops.contains(loop_, body_.block_of(v));
  }

  // The legalizer will move such arithmetic out of the loop.
  bool is_invariant(Value v, unsigned& steps) const {
    if (!varies(v)) return true;
    const Op op = body_.op(v);
    const bool may_trap = op >= Op::udiv && op <= Op::srem;
    ++steps;
    return steps < kMaxSteps && traits(op).has(ir::Trait::pure) && !may_trap &&
           std::ranges::all_of(body_.operands(v), [&](Value x) { return is_invariant(x, steps); });
  }
  bool is_invariant(Value v) const {
    unsigned steps = 0;
    return is_invariant(v, steps);
  }

  Value next_of(Value phi) const { return phi_input(body_, phi, form_.latch(loop_)); }

  // What each trip adds to a phi of the header, if that is always the same.
  Value step_of_counter(Value phi) const {
    if (body_.block_of(phi) != loop_) return {};
    const Value next = next_of(phi);
    if (body_.op(next) != Op::add && body_.op(next) != Op::ptr_add) return {};
    for (const unsigned side : {0, 1}) {
      if (body_.operand(next, side) == phi && is_invariant(body_.operand(next, 1 - side)))
        return body_.operand(next, 1 - side);
    }
    return {};
  }

  bool cannot_wrap(Value v, Widening widening) const {
    return widening == Widening::none ||
           body_.flags(v).has_any(
               {Flag::disjoint, widening == Widening::sign ? Flag::nsw : Flag::nuw});
  }

  Widening widening_of_operand(Value v, size_t index, Widening widening) const {
    switch (body_.op(v)) {
      case Op::ptr_add:
        return index == 1 && body_.type(body_.operand(v, 1)).width() < 64 ? Widening::sign
                                                                          : Widening::none;
      case Op::sext: return Widening::sign;
      case Op::zext:
        return body_.flags(v).has(Flag::nneg) && !cannot_wrap(body_.operand(v, 0), Widening::zero)
                   ? Widening::sign
                   : Widening::zero;
      default: return widening;
    }
  }

  bool is_affine(Value v, Widening widening, unsigned& steps) const {
    const ir::Type type = body_.type(v);
    if (++steps > kMaxSteps || type.is_vector() || layout_.scalar_bits(type) > 64) return false;
    if (is_invariant(v)) return true;
    const std::span<const Value> operands = body_.operands(v);
    const auto operand_is_affine = [&](size_t i) {
      return is_affine(operands[i], widening_of_operand(v, i, widening), steps);
    };
    switch (body_.op(v)) {
      case Op::phi:
        return step_of_counter(v) && cannot_wrap(next_of(v), widening) &&
               body_.type(step_of_counter(v)).width() <= 64;
      case Op::sext: return widening != Widening::zero && operand_is_affine(0);
      case Op::zext: return operand_is_affine(0);
      case Op::bit_or:
        if (!body_.flags(v).has(Flag::disjoint)) return false;
        [[fallthrough]];
      case Op::add:
      case Op::sub:
      case Op::ptr_add:
        return cannot_wrap(v, widening) && operand_is_affine(0) && operand_is_affine(1);
      case Op::shl:
        return body_.op(operands[1]) == Op::constant && body_.imm(operands[1]) < type.width() &&
               cannot_wrap(v, widening) && operand_is_affine(0);
      case Op::mul:
        return cannot_wrap(v, widening) &&
               (is_invariant(operands[1]) ? operand_is_affine(0)
                                          : is_invariant(operands[0]) && operand_is_affine(1));
      default: return false;
    }
  }

  bool find_accesses() {
    accesses_.clear();
    pointers_.clear();
    for (const BlockId block : form_.loops.blocks(loop_)) {
      if (!form_.cfg.dominates(block, form_.latch(loop_))) continue;
      for (const Value v : body_.instructions(block)) {
        if (body_.op(v) != Op::load && body_.op(v) != Op::store) continue;
        const Value pointer = body_.operand(v, 0);
        unsigned steps = 0;
        if (layout_.scalar_bits(body_.type(pointer)) != 64 || is_invariant(pointer) ||
            !is_affine(pointer, Widening::none, steps))
          continue;
        add_access(v, pointer);
        if (pointers_.size() > kMaxPointers || accesses_.size() > kMaxAccesses) return false;
      }
    }
    return !accesses_.empty();
  }

  // Addresses that an access's offset can reach share a pointer.
  void add_access(Value v, Value pointer) {
    constexpr int64_t kReach = 2048;
    const analysis::Address address = addresses_.of(pointer);
    for (size_t i = 0; i < pointers_.size(); ++i) {
      if (body_.type(pointers_[i]) != body_.type(pointer)) continue;
      const std::optional<int64_t> distance =
          addresses_.distance(addresses_.of(pointers_[i]), address);
      if (distance && *distance >= -kReach && *distance < kReach)
        return accesses_.push_back({v, i, *distance});
    }
    accesses_.push_back({v, pointers_.size(), 0});
    pointers_.push_back(pointer);
  }

  void mark(Value v, Role role) {
    if (!varies(v) || roles_[v] == role || (role == Role::needed && roles_[v] == Role::other))
      return;
    if (body_.op(v) == Op::phi || is_invariant(v)) return;
    roles_[v] = role;
    for (const Value operand : body_.operands(v)) mark(operand, role);
  }

  unsigned cost_of(Value v) const {
    const bool is_wide = body_.type(v).is_pointer() || body_.type(v).width() > 32;
    const Value last = body_.operands(v).back();
    switch (body_.op(v)) {
      case Op::sext:
      case Op::zext: return 0;
      case Op::mul: return is_wide ? 4 : 1;
      case Op::shl: return 1;
      case Op::ptr_add:
        if (body_.is_constant(last)) return 0;
        if (body_.op(last) == Op::sext || body_.op(last) == Op::zext || body_.type(last) != kI64)
          return 1;
        return wide_add_cost_ == 1 ? 1 : 3;
      // An access absorbs most constants.
      default: return body_.is_constant(last) ? 0 : is_wide ? wide_add_cost_ : 1;
    }
  }

  // Of the arithmetic that nothing but the addresses needs.
  unsigned saved_cost() {
    roles_.resize(body_.value_count());
    for (const Access& access : accesses_)
      mark(body_.operand(access.instruction, 0), Role::only_in_addresses);
    const auto for_each_instruction = [&](auto visit) {
      for (const BlockId block : form_.loops.blocks(loop_)) {
        for (const Value v : body_.instructions(block)) visit(v);
      }
    };
    for_each_instruction([&](Value v) {
      if (roles_[v] != Role::other) return;
      const bool is_access = body_.op(v) == Op::load || body_.op(v) == Op::store;
      const bool is_stepped =
          is_access && std::ranges::count(accesses_, v, &Access::instruction) != 0;
      for (const Value operand : body_.operands(v).subspan(is_stepped ? 1 : 0))
        mark(operand, Role::needed);
    });
    unsigned cost = 0;
    for_each_instruction(
        [&](Value v) { cost += roles_[v] == Role::only_in_addresses ? cost_of(v) : 0; });
    return cost;
  }

  Value first_value(Value v) {
    if (!varies(v)) return v;
    if (body_.op(v) == Op::phi) return phi_input(body_, v, form_.preheader(loop_));
    std::vector<Value> operands(body_.operands(v).begin(), body_.operands(v).end());
    for (Value& operand : operands) operand = first_value(operand);
    return builder_.emit(body_.op(v), body_.type(v), operands, body_.imm(v), body_.flags(v));
  }

  Value widened(Value invariant, Widening widening) {
    const Value x = first_value(invariant);
    return body_.type(x) == kI64
               ? x
               : builder_.emit(widening == Widening::zero ? Op::zext : Op::sext, kI64, {x});
  }

  Value step_of(Value v, Widening widening) {
    const auto number = [&](uint64_t bits) { return body_.constant(kI64, bits); };
    const auto apply = [&](Op op, Value a, Value b) { return builder_.emit(op, kI64, {a, b}); };
    const auto of_operand = [&](size_t i) {
      return step_of(body_.operand(v, i), widening_of_operand(v, i, widening));
    };
    if (is_invariant(v)) return number(0);
    switch (body_.op(v)) {
      case Op::phi: {
        const Value step = widened(step_of_counter(v), widening);
        return body_.type(v).is_pointer() ? apply(Op::mul, step, number(body_.imm(next_of(v))))
                                          : step;
      }
      case Op::sext:
      case Op::zext: return of_operand(0);
      case Op::shl: return apply(Op::shl, of_operand(0), number(body_.imm(body_.operand(v, 1))));
      case Op::mul: {
        const unsigned side = is_invariant(body_.operand(v, 1)) ? 0 : 1;
        const Value step = of_operand(side);
        return apply(Op::mul, step, widened(body_.operand(v, 1 - side), widening));
      }
      default: {
        const Value first = of_operand(0);
        const Value second = of_operand(1);
        if (body_.op(v) == Op::ptr_add)
          return apply(Op::add, first, apply(Op::mul, second, number(body_.imm(v))));
        return apply(body_.op(v) == Op::sub ? Op::sub : Op::add, first, second);
      }
    }
  }

  // The loop's test stays last, so that the branch finds its result in SCC.
  Value end_of_trip() const {
    const Value branch = body_.terminator(form_.latch(loop_));
    const Value test = body_.previous(branch);
    return body_.op(branch) == Op::cond_br && test == body_.operand(branch, 0) &&
                   body_.op(test) == Op::icmp
               ? test
               : branch;
  }

  void rewrite() {
    for (Value& pointer : pointers_) {
      const ir::Type type = body_.type(pointer);
      builder_.move_before(body_.terminator(form_.preheader(loop_)));
      const Value start = first_value(pointer);
      const Value step = step_of(pointer, Widening::none);
      builder_.move_before(body_.first(loop_));
      pointer = builder_.emit_with_blocks(Op::phi, type, {start, start},
                                          {form_.preheader(loop_), form_.latch(loop_)});
      builder_.move_before(end_of_trip());
      const Value next = builder_.emit(Op::ptr_add, type, {pointer, step}, 1);
      body_.operands(pointer)[1] = next;
    }
    for (const auto& [access, index, distance] : accesses_) {
      builder_.move_before(access);
      const Value pointer = pointers_[index];
      body_.operands(access)[0] = distance == 0
                                      ? pointer
                                      : builder_.emit(Op::ptr_add, body_.type(pointer),
                                                      {pointer, body_.constant(kI64, distance)}, 1,
                                                      {Flag::inbounds, Flag::nsw});
    }
  }

  // The counter and its next value are then not live at once, which would take a copy.
  void step_last(Value phi) {
    const Value next = next_of(phi);
    const BlockId latch = form_.latch(loop_);
    if (body_.block_of(next) != latch) return;
    Value limit = end_of_trip();

    for (Value at = body_.next(next); at != limit; at = body_.next(at)) {
      if (++steps_searched_ > kSearchesPerValue * body_.value_count()) return;
      if (std::ranges::count(body_.operands(at), next) != 0) limit = at;
      if (at == limit) break;
    }
    body_.remove(next);
    body_.insert(next, latch, limit);

    // i == n  ->  i + step == n + step
    if (body_.op(limit) != Op::icmp || body_.predicate(limit) > ir::Predicate::ne ||
        body_.op(next) != Op::add)
      return;
    const std::span<Value> sides = body_.operands(limit);
    if (sides[1] == phi) std::swap(sides[0], sides[1]);
    if (sides[0] != phi || !is_invariant(sides[1])) return;
    builder_.move_before(body_.terminator(form_.preheader(loop_)));
    sides[1] = builder_.emit(Op::add, body_.type(phi),
                             {first_value(sides[1]), first_value(step_of_counter(phi))});
    sides[0] = next;
    body_.set_flags(next, {});
  }

  const ir::Layout& layout_;
  ir::Body& body_;
  const LoopForm& form_;
  ir::Builder builder_;
  analysis::Addresses addresses_;
  unsigned wide_add_cost_;
  Table<Value, Role> roles_;
  size_t steps_searched_ = 0;
  BlockId loop_;
  std::vector<Access> accesses_;
  std::vector<Value> pointers_;
};

}  // namespace

void step_pointers(const ir::Module& module, ir::Function& function, const LoopForm& form,
                   const Target& target) {
  PointerStepper stepper(module, function.body, form, target);
  // A loop's blocks follow its header, so it is innermost if the next header is outside it.
  BlockId later;
  for (const BlockId block : form.loops.order() | std::views::reverse) {
    if (!form.loops.is_header(block)) continue;
    if (!later || !form.loops.contains(block, later)) stepper.run(block);
    later = block;
  }
}

}  // namespace wk::opt
