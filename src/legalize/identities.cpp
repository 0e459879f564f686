#include "legalize/identities.h"

#include <algorithm>

#include "ir/builtins.h"
#include "ir/fold.h"

namespace wk::legalize {
namespace {

using ir::kI1;
using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Predicate;
using ir::Type;

bool is_all_ones(Term x) { return x.is(low_bits(x.type().width())); }
bool is_not(Term x) { return x.op() == Op::bit_xor && is_all_ones(x.operand(1)); }

Term fold_constants(Op op, Type type, std::span<const Term> operands, uint64_t imm) {
  std::array<uint64_t, 3> bits{};
  if (operands.size() > bits.size() || type.is_vector()) return {};
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i].is_constant()) return {};
    bits[i] = operands[i].imm();
  }
  // Float arithmetic depends on the function's denormal mode, so it is left to the chip.
  if (operands[0].type().is_float() && op != Op::fneg && op != Op::fabs) return {};
  if (op == Op::shl || op == Op::lshr || op == Op::ashr) bits[1] &= type.width() - 1;
  if ((op == Op::ctlz || op == Op::cttz) && bits[0] == 0) return operands[0].like(-1);
  const auto result =
      ir::fold_scalar(op, type, operands[0].type(), {bits.data(), operands.size()}, imm);
  return result ? operands[0].folder->constant(type, *result) : Term{};
}

Term simplify_bitcast(Type type, Term x) {
  Folder& folder = *x.folder;
  switch (x.op()) {
    case Op::bitcast: return x.operand(0).as(type);
    case Op::undef: return folder.undef(type);
    case Op::build: return join(x.operand(0), x.operand(1), type);
    case Op::constant: return type.is_vector() ? Term{} : folder.constant(type, x.imm());
    default: return {};
  }
}

Term simplify_extract(Term x, unsigned index) {
  switch (x.op()) {
    case Op::build: return x.operand(index);
    case Op::bitcast: return x.operand(0).dword(index);
    case Op::undef: return x.folder->undef(kI32);
    case Op::constant: return x.folder->i32(x.imm() >> 32 * index);
    case Op::shl:
      return index == 0 && x.operand(1).is_constant() ? x.operand(0).low() << x.operand(1) : Term{};
    default: return {};
  }
}

Term simplify_pair(Type type, Term low, Term high) {
  if (low.is_constant() && high.is_constant() && !type.is_vector()) {
    return low.folder->constant(type, high.imm() << 32 | low.imm());
  }
  const auto is_dword = [](Term x, unsigned i) {
    return x.op() == Op::extractvalue && x.imm() == i;
  };
  if (is_dword(low, 0) && is_dword(high, 1) && low.operand(0).same(high.operand(0)) &&
      dword_count(low.operand(0).type()) == 2) {
    return low.operand(0).as(type);
  }
  return {};
}

Term simplify_add(Term a, Term b) {
  if (b.is(0)) return a;
  if (b.is_constant() && a.is_with_constant(Op::add)) return a.operand(0) + (a.operand(1) + b);
  if (b.op() == Op::sub && b.operand(0).is(0)) return a - b.operand(1);
  if (a.type() != kI64) return {};
  if (b.is_constant() ? b.low().is(0) : b.op() == Op::build && b.operand(0).is(0)) {
    return join(a.low(), a.high() + b.high());
  }
  const Term x = zext_source(a);
  const Term y = x ? zext_source(b) : Term{};
  if (y && uint64_t{x.known().possible} + y.known().possible <= low_bits(32)) return zext64(x + y);
  return {};
}

Term simplify_mul(Term a, Term b) {
  if (b.is(0)) return b;
  if (is_all_ones(b)) return -a;
  if (b.is_constant() && std::has_single_bit(b.imm())) return a << std::countr_zero(b.imm());
  if (a.type() != kI64) return {};
  const Term x = zext_source(a);
  const Term y = x ? zext_source(b) : Term{};
  if (y && uint64_t{x.known().possible} * y.known().possible <= low_bits(32)) return zext64(x * y);
  return {};
}

// c, if `x` is c ? ~0 : 0.
Term spread_flag(Term x) {
  return x.op() == Op::select && is_all_ones(x.operand(1)) && x.operand(2).is(0) ? x.operand(0)
                                                                                 : Term{};
}

// OpenCL's comparisons give masks, and its selects blend with them.
Term simplify_blend(Op op, Term a, Term b) {
  if (const Term flag = spread_flag(b)) {
    if (const Term other = spread_flag(a))
      return select(apply(op, other, flag), b.operand(1), b.operand(2));
    if (op == Op::bit_and) return select(flag, a, b.operand(2));
  }
  // (c ? x ^ a : 0) ^ a  ->  c ? x : a
  if (op != Op::bit_xor || b.op() != Op::select || !b.operand(2).is(0)) return {};
  const Term changes = b.operand(1);
  if (changes.same(a)) return select(b.operand(0), a.like(0), a);
  for (const unsigned side : {0, 1}) {
    if (changes.op() == Op::bit_xor && changes.operand(side).same(a))
      return select(b.operand(0), changes.operand(1 - side), a);
  }
  return {};
}

// The parts of a dword that was taken apart and put together again: (x & m) | (x & n)
Term join_masked(Term a, Term b) {
  if (!b.is_with_constant(Op::bit_and)) return {};
  const auto is_other_part = [&](Term x) {
    return x.is_with_constant(Op::bit_and) && x.operand(0).same(b.operand(0));
  };
  const auto both = [&](Term x) { return b.operand(0) & (x.operand(1) | b.operand(1)); };
  if (is_other_part(a)) return both(a);
  return a.op() == Op::bit_or && is_other_part(a.operand(1)) ? a.operand(0) | both(a.operand(1))
                                                             : Term{};
}

// (x | y) & mask, where the mask hides all of one side, or only bits that x has masked already
Term mask_union(Term x, Term y, Term mask) {
  const auto hidden = static_cast<uint32_t>(~mask.imm());
  if ((x.known().possible & ~hidden) == 0 && y.op() != Op::bit_or) return y & mask;
  if ((y.known().possible & ~hidden) == 0 && x.op() != Op::bit_or) return x & mask;
  const bool narrows_x = (y.known().possible & hidden) == 0 && x.is_with_constant(Op::bit_and) &&
                         x.operand(0).op() != Op::bit_or;
  return narrows_x ? (x & mask) | y : Term{};
}

Term simplify_logic(Op op, Term a, Term b) {
  if (a.type() == kI64) return join(apply(op, a.low(), b.low()), apply(op, a.high(), b.high()));
  if (a.same(b)) return op == Op::bit_xor ? a.like(0) : a;
  if (a.op() == Op::select || b.op() == Op::select) {
    if (const Term blended = simplify_blend(op, a, b)) return blended;
    if (const Term blended = simplify_blend(op, b, a)) return blended;
  }
  if (const Term joined = op == Op::bit_or ? join_masked(a, b) : Term{}) return joined;
  if (!b.is_constant()) return {};
  if (b.is(0)) return op == Op::bit_and ? b : a;
  if (is_all_ones(b) && op != Op::bit_xor) return op == Op::bit_and ? a : b;
  if (a.is_with_constant(op)) return apply(op, a.operand(0), apply(op, a.operand(1), b));
  if (op == Op::bit_xor && (a.op() == Op::icmp || a.op() == Op::fcmp)) {
    return compare(inverse(static_cast<Predicate>(a.imm())), a.operand(0), a.operand(1));
  }
  if (op == Op::bit_and && a.type() == kI32) {
    const uint32_t possible = a.known().possible;
    if ((possible & b.imm()) == 0) return a.like(0);
    if ((possible & ~b.imm()) == 0) return a;
    if (a.op() == Op::bit_or) return mask_union(a.operand(0), a.operand(1), b);
    if (a.op() == Op::pack16 && b.imm() <= 0xffff) return a.operand(0) & b;
    if (a.op() == Op::sbfe && a.operand(1).is(0) && a.operand(2).is_constant() &&
        b.imm() <= low_bits(a.operand(2).imm() & 31)) {
      return a.operand(0) & b;
    }
  }
  return {};
}

Term simplify_shift64(Op op, Term a, unsigned amount) {
  const Term zero = a.folder->i32(0);
  if (amount >= 32) {
    if (op == Op::shl) return join(zero, a.low() << (amount - 32));
    return op == Op::lshr ? zext64(a.high() >> (amount - 32)) : sext64(ashr(a.high(), amount - 32));
  }
  if (const Term x = zext_source(a)) {
    if (op != Op::shl) return zext64(x >> amount);
    if (x.known().fits_unsigned(32 - amount)) return zext64(x << amount);
  }
  if (const Term x = sext_source(a)) {
    if (op == Op::ashr) return sext64(ashr(x, amount));
    if (op == Op::shl && x.known().fits_signed(32 - amount)) return sext64(x << amount);
  }
  // (x << 32) >> n is how LLVM spells an extension followed by a left shift.
  if (op != Op::shl && a.op() == Op::build && a.operand(0).is(0)) {
    return (op == Op::ashr ? sext64(a.operand(1)) : zext64(a.operand(1))) << (32 - amount);
  }
  return {};
}

Term simplify_shift(Op op, Term a, Term b) {
  const unsigned width = a.type().width();
  if (a.is(0)) return a;
  if (b.is_with_constant(Op::bit_and) && (~b.operand(1).imm() & (width - 1)) == 0) {
    return apply(op, a, b.operand(0));
  }
  if (op == Op::ashr && width == 32 && a.known().is_non_negative()) return a >> b;
  if (!b.is_constant()) return {};
  const unsigned amount = b.imm() & (width - 1);
  if (amount == 0) return a;
  if (amount != b.imm()) return apply(op, a, b.like(amount));
  if (a.is_with_constant(op)) {
    const unsigned total = amount + a.operand(1).imm();
    if (total >= width && op != Op::ashr) return a.like(0);
    return apply(op, a.operand(0), b.like(std::min(total, width - 1)));
  }
  if (width == 64) return simplify_shift64(op, a, amount);
  if (op == Op::lshr && a.known().fits_unsigned(amount)) return a.like(0);
  if (op == Op::shl) {
    // Bits that go back to where they came from.
    const bool is_masked = a.is_with_constant(Op::bit_and);
    const Term moved = is_masked ? a.operand(0) : a;
    if (moved.op() == Op::lshr && moved.operand(1).same(b))
      return moved.operand(0) & (is_masked ? a.operand(1).imm() : ~uint64_t{0}) << amount;
  }
  if (op == Op::ashr && a.known().fits_signed(1)) return a;
  if (const Term flag = spread_flag(a))
    return select(flag, apply(op, a.operand(1), b), a.operand(2));
  if (op == Op::ashr && a.is_with_constant(Op::shl) && a.operand(1).imm() <= amount) {
    return sign_extend(a.operand(0) >> (amount - a.operand(1).imm()), 32 - amount);
  }
  return {};
}

// a < b ? a : b  ->  min(a, b)
Term select_as_extremum(Term condition, Term a, Term b) {
  const bool is_float = condition.op() == Op::fcmp;
  if (is_float
          ? !a.folder->body().flags(condition.value).has_all({ir::Flag::nnan, ir::Flag::nsz}) ||
                a.folder->rewrites()
          : condition.op() != Op::icmp || a.type() != kI32)
    return {};
  auto predicate = static_cast<Predicate>(condition.imm());
  if (condition.operand(0).same(b) && condition.operand(1).same(a)) {
    predicate = swapped(predicate);
  } else if (!condition.operand(0).same(a) || !condition.operand(1).same(b)) {
    return {};
  }
  switch (predicate) {
    case Predicate::slt:
    case Predicate::sle: return apply(Op::smin, a, b);
    case Predicate::sgt:
    case Predicate::sge: return apply(Op::smax, a, b);
    case Predicate::ult:
    case Predicate::ule: return apply(Op::umin, a, b);
    case Predicate::ugt:
    case Predicate::uge: return apply(Op::umax, a, b);
    case Predicate::f_olt:
    case Predicate::f_ole: return apply(Op::minnum, a, b);
    case Predicate::f_ogt:
    case Predicate::f_oge: return apply(Op::maxnum, a, b);
    default: return {};
  }
}

Term simplify_select(Term condition, Term a, Term b) {
  if (condition.is_constant()) return condition.is(0) ? b : a;
  if (a.same(b) || b.op() == Op::undef) return a;
  if (a.op() == Op::undef) return b;
  if (is_not(condition)) return select(condition.operand(0), b, a);
  if (const Term extremum = select_as_extremum(condition, a, b)) return extremum;
  if (dword_count(a.type()) == 2) {
    return join(select(condition, a.low(), b.low()), select(condition, a.high(), b.high()),
                a.type());
  }
  if (a.type() != kI1) return {};
  if (a.is_constant()) return a.is(0) ? ~condition & b : condition | b;
  if (b.is_constant()) return b.is(0) ? condition & a : ~condition | a;
  return (condition & a) | (~condition & b);
}

Term simplify_icmp(Predicate predicate, Term a, Term b) {
  if (a.type() == kI64) {
    if (!is_signed(predicate) && zext_source(a) && zext_source(b)) {
      return compare(predicate, a.low(), b.low());
    }
    if (sext_source(a) && sext_source(b)) return compare(predicate, a.low(), b.low());
    if ((predicate == Predicate::slt && b.is(0)) ||
        (predicate == Predicate::sgt && is_all_ones(b))) {
      return compare(predicate, a.high(), b.high());
    }
    return {};
  }
  if (!b.is_constant()) return {};
  if (a.op() == Op::select && a.operand(1).is_constant() && a.operand(2).is_constant()) {
    return select(a.operand(0), compare(predicate, a.operand(1), b),
                  compare(predicate, a.operand(2), b));
  }
  if (a.known().possible < b.imm() && !is_signed(predicate))
    return compare(predicate, a.like(0), b);
  return {};
}

bool rounds_to_bfloat(Term x) {
  return x.op() == Op::builtin && static_cast<ir::Builtin>(x.imm()) == ir::Builtin::cvt_pk_bf16_f32;
}

Term simplify_pack16(Term low, Term high) {
  if (rounds_to_bfloat(low) && rounds_to_bfloat(high))
    return low.folder->emit(Op::builtin, kI32, {low.operand(0), high.operand(0)}, low.imm());
  if (high.op() == Op::undef) return low;
  if (low.op() == Op::undef || low.is(0)) return high << 16;
  if (high.is_constant())
    return low.is_constant() || high.is(0) ? (low & 0xffff) | high << 16 : Term{};
  if (high.op() == Op::lshr && high.operand(0).same(low) && high.operand(1).is(16)) return low;
  return {};
}

}  // namespace

Term simplify(Op op, Type type, std::span<const Term> operands, uint64_t imm) {
  const Term a = operands[0];
  const Term b = operands.size() > 1 ? operands[1] : Term{};
  switch (op) {
    case Op::bitcast: return simplify_bitcast(type, a);
    case Op::extractvalue: return simplify_extract(a, imm);
    case Op::build: return operands.size() == 2 ? simplify_pair(type, a, b) : Term{};
    case Op::select: return simplify_select(a, b, operands[2]);
    case Op::pack16: return simplify_pack16(a, b);
    case Op::ptr_add:
    case Op::builtin:
    case Op::mbcnt_lo:
    case Op::mbcnt_hi: return {};
    default: break;
  }
  if (a.is_constant()) {
    if (const Term folded = fold_constants(op, type, operands, imm)) return folded;
  }
  switch (op) {
    case Op::add: return simplify_add(a, b);
    case Op::sub: return b.is_constant() ? a + -b : a.same(b) ? a.like(0) : Term{};
    case Op::mul: return simplify_mul(a, b);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return simplify_logic(op, a, b);
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return simplify_shift(op, a, b);
    case Op::icmp: return simplify_icmp(static_cast<Predicate>(imm), a, b);
    case Op::umin: return b.is_constant() && a.known().possible <= b.imm() ? a : Term{};
    case Op::abs: return a.known().is_non_negative() ? a : Term{};
    case Op::fneg: return a.op() == Op::fneg ? a.operand(0) : Term{};
    case Op::fabs:
      return a.op() == Op::fneg || a.op() == Op::fabs ? apply(op, a.operand(0)) : Term{};
    default: return {};
  }
}

}  // namespace wk::legalize
