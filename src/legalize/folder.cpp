#include "legalize/folder.h"

#include <algorithm>

#include "legalize/identities.h"
#include "support/small_floats.h"

namespace wk::legalize {

using ir::Op;
using ir::Value;

Folder::Folder(ir::Body& body, analysis::KnownBitsTable& known, const ir::Cfg& cfg,
               size_t expected_values, Rewrite rewrite)
    : builder_(body),
      known_(known),
      cfg_(cfg),
      rewrite_(rewrite),
      numbered_(body, expected_values * 3 / 2) {}

Term Folder::emit(Op op, ir::Type type, ir::List<Term> operands, uint64_t imm, ir::Flags flags) {
  const ir::Traits traits = ir::traits(op);
  if (traits.has(ir::Trait::pure) && !operands.empty()) {
    if (traits.has(ir::Trait::commutative) && operands[0].is_constant() &&
        !operands[1].is_constant()) {
      std::array<Term, 3> swapped{operands[1], operands[0], operands.back()};
      return emit(op, type, {swapped.data(), operands.size()}, imm, flags);
    }
    if (const Term simpler = simplify(op, type, operands, imm)) return simpler;
    if (const Term own = rewrites() ? rewrite_(*this, op, type, operands, imm) : Term{}) return own;
    if (type.is_float() || op == Op::fcmp) flags |= fast_math_;
  }
  if (operands_.size() < operands.size()) operands_.resize(operands.size());
  const std::span<Value> values(operands_.data(), operands.size());
  std::ranges::transform(operands, values.begin(), &Term::value);
  if (traits.has(ir::Trait::pure)) return number(op, type, values, imm, flags);
  return term(builder_.emit(op, type, values, imm, flags));
}

// No operation of legal form can trap, so any may run where it would not have.
ir::BlockId Folder::outermost_place(std::span<const Value> operands) const {
  ir::BlockId place = builder_.block();
  if (loops_ == nullptr) return place;
  for (ir::BlockId loop = loops_->loop_of(place); loop; loop = loops_->parent(loop)) {
    for (const Value operand : operands) {
      if (const ir::BlockId block = body().block_of(operand);
          block && loops_->contains(loop, block))
        return place;
    }
    place = cfg_.immediate_dominator(loop);
  }
  return place;
}

Term Folder::number(Op op, ir::Type type, std::span<const Value> operands, uint64_t imm,
                    ir::Flags flags) {
  ir::Body& values = body();
  Value& slot = numbered_.slot(op, type, operands, imm);
  if (slot && cfg_.dominates(values.block_of(slot), builder_.block())) {
    values.set_flags(slot, values.flags(slot) & flags);
    return term(slot);
  }
  if (const ir::BlockId place = outermost_place(operands); place != builder_.block()) {
    slot = values.create(op, type, operands, imm, flags, location());
    values.insert(slot, place, values.terminator(place));
  } else {
    slot = builder_.emit(op, type, operands, imm, flags);
  }
  if (type == ir::kI32) known_.set(slot, known_.infer(op, operands));
  return term(slot);
}

Term Term::like(double number) const {
  switch (type().kind()) {
    case ir::TypeKind::half: return with_bits(to_half(number));
    case ir::TypeKind::f32: return with_bits(std::bit_cast<uint32_t>(static_cast<float>(number)));
    default: return with_bits(std::bit_cast<uint64_t>(number));
  }
}

Term Term::as(ir::Type to) const { return type() == to ? *this : convert(Op::bitcast, *this, to); }

Term Term::dword(unsigned index) const {
  if (dword_count(type()) == 1) return as(ir::kI32);
  return folder->emit(Op::extractvalue, ir::kI32, {*this}, index);
}

Term operator+(Term a, Term b) { return apply(a.type().is_float() ? Op::fadd : Op::add, a, b); }
Term operator-(Term a, Term b) { return apply(a.type().is_float() ? Op::fsub : Op::sub, a, b); }
Term operator*(Term a, Term b) { return apply(a.type().is_float() ? Op::fmul : Op::mul, a, b); }
Term operator-(Term a) { return a.type().is_float() ? apply(Op::fneg, a) : a.like(0) - a; }

Term compare(ir::Predicate predicate, Term a, Term b) {
  if (a.is_constant() && !b.is_constant()) return compare(swapped(predicate), b, a);
  return a.folder->emit(a.type().is_float() ? Op::fcmp : Op::icmp, ir::kI1, {a, b},
                        static_cast<uint64_t>(predicate));
}

Term zext_source(Term x) {
  if (x.is_constant()) return x.imm() >> 32 == 0 ? x.low() : Term{};
  return x.op() == Op::build && x.operand(1).is(0) ? x.operand(0) : Term{};
}

Term sext_source(Term x) {
  if (x.is_constant()) return fits_signed(static_cast<int64_t>(x.imm()), 32) ? x.low() : Term{};
  if (x.op() != Op::build) return {};
  return x.folder->known().extends_sign(x.operand(0).value, x.operand(1).value) ? x.operand(0)
                                                                                : Term{};
}

Term sign_extend(Term x, unsigned width) {
  if (width >= x.type().width()) return x;
  if (x.type() == ir::kI64) {
    return width > 32 ? join(x.low(), sign_extend(x.high(), width - 32))
                      : sext64(sign_extend(x.low(), width));
  }
  if (x.known().fits_signed(width)) return x;
  if (x.is_constant()) return x.like(wk::sign_extend(x.imm(), width));
  if (x.op() == Op::zext && x.operand(0).type().width() == width) {
    return convert(Op::sext, x.operand(0), ir::kI32);
  }
  if (x.is_with_constant(Op::lshr) && x.operand(1).imm() + width <= 32) {
    if (x.operand(1).imm() + width == 32) return ashr(x.operand(0), x.operand(1));
    return apply(Op::sbfe, x.operand(0), x.operand(1), x.like(width));
  }
  return apply(Op::sbfe, x, x.like(0), x.like(width));
}

}  // namespace wk::legalize
