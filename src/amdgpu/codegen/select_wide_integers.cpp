// 64-bit arithmetic and shifts. The legalizer has split the rest into halves.
#include "amdgpu/codegen/selector.h"

namespace wk::amdgpu {

using enum isa::Op;
using IrOp = ir::Op;

// The two 32-bit numbers whose full product `v` is. A shift by a constant counts.
std::optional<Selector::Factors> Selector::narrow_factors(Value v) const {
  const bool is_shift = has_constant(v, IrOp::shl) && body_.imm(input(v, 1)) < 31;
  if (!is_shift && body_.op(v) != IrOp::mul) return std::nullopt;
  for (const bool is_signed : {false, true}) {
    const auto is_narrow = [&](Value x) {
      if (!is_signed) return is_literal(pair(x).high, 0);
      if (is_constant(x)) return fits_signed(static_cast<int64_t>(body_.imm(x)), 32);
      return body_.op(x) == IrOp::build && in_.legal.known.extends_sign(input(x, 0), input(x, 1));
    };
    if (is_narrow(input(v, 0)) && (is_shift || is_narrow(input(v, 1)))) {
      return Factors{source(v, 0), is_shift ? literal(1U << body_.imm(input(v, 1))) : source(v, 1),
                     is_signed};
    }
  }
  return std::nullopt;
}

Pair Selector::multiply_add(const Factors& factors, Pair addend) {
  const auto [a, b, is_signed] = factors;
  const bool adds = !is_literal(addend.low, 0) || !is_literal(addend.high, 0);
  const bool is_scalar = !is_vgpr(a) && !is_vgpr(b) && out_.has(s_mul_hi_u32);
  if (!is_scalar && out_.has(v_mad_u64_u32)) {
    return Pair::of(out_.emit(is_signed ? v_mad_i64_i32 : v_mad_u64_u32, a, b, out_.wide(addend)));
  }
  const Pair product{out_.either(s_mul_i32, v_mul_lo_u32, a, b),
                     is_signed ? out_.either(s_mul_hi_i32, v_mul_hi_i32, a, b)
                               : out_.either(s_mul_hi_u32, v_mul_hi_u32, a, b)};
  return adds ? out_.add(product, addend) : product;
}

Pair Selector::select_wide_add(Value v) {
  for (const unsigned side : {1, 0}) {
    const Value x = input(v, side);
    const Pair other = pair(input(v, 1 - side));
    if (pair(x).is_scalar()) continue;
    const bool is_shift = has_constant(x, IrOp::shl);
    const bool has_shift_add = is_shift && body_.imm(input(x, 1)) <= 4 && out_.has(v_lshl_add_u64);
    // x * y + z  ->  v_mad_u64_u32. It also does an index's extension, scaling and addition.
    const std::optional<Factors> factors =
        out_.has(v_mad_u64_u32) ? narrow_factors(x) : std::nullopt;
    const bool is_near =
        in_.loops.depth(body_.block_of(x) ? body_.block_of(x) : block_) >= in_.loops.depth(block_);
    if (factors && is_near &&
        (is_shift ? !has_shift_add || in_.usage.has_one_use(x) : in_.usage.has_one_use(x))) {
      return multiply_add(*factors, other);
    }
    if (has_shift_add) {
      return Pair::of(
          out_.emit(v_lshl_add_u64, out_.wide(pair(input(x, 0))), source(x, 1), out_.wide(other)));
    }
  }
  return out_.add(pair(input(v, 0)), pair(input(v, 1)));
}

Pair Selector::select_wide_multiply(Value v) {
  if (const std::optional<Factors> factors = narrow_factors(v))
    return multiply_add(*factors, Pair::constant(0));
  const Pair a = pair(input(v, 0));
  const Pair b = pair(input(v, 1));
  Pair product = multiply_add({a.low, b.low, false}, Pair::constant(0));
  std::array<Operand, 2> crossed;
  size_t count = 0;
  for (const auto& [x, y] : {std::pair{a.low, b.high}, {a.high, b.low}}) {
    if (!is_literal(x, 0) && !is_literal(y, 0))
      crossed[count++] = out_.either(s_mul_i32, v_mul_lo_u32, x, y);
  }
  if (count == 2 && is_vgpr(product.high)) {
    if (const Operand high = fuse(v_add3_u32, product.high, crossed[0], crossed[1]))
      return {product.low, high};
  }
  for (size_t i = 0; i < count; ++i) product.high = out_.add(product.high, crossed[i]);
  return product;
}

Pair Selector::select_wide_shift(Value v) {
  struct Forms {
    IrOp op;
    Op scalar, reversed, plain;
  };
  constexpr Forms kForms[] = {
      {IrOp::shl, s_lshl_b64, v_lshlrev_b64, v_lshl_b64},
      {IrOp::lshr, s_lshr_b64, v_lshrrev_b64, v_lshr_b64},
      {IrOp::ashr, s_ashr_i64, v_ashrrev_i64, v_ashr_i64},
  };
  const Forms& forms = *std::ranges::find(kForms, body_.op(v), &Forms::op);
  const Pair x = pair(input(v, 0));
  const Operand amount = source(v, 1);
  if (x.is_scalar() && !is_vgpr(amount))
    return Pair::of(out_.emit(forms.scalar, out_.wide(x), amount));
  if (forms.op != IrOp::shl && is_literal(amount) && !in_.usage.needs_high_half(v)) {
    return {out_.emit(v_alignbit_b32, x.high, x.low, amount)};
  }
  return Pair::of(out_.has(forms.reversed) ? out_.emit(forms.reversed, amount, out_.wide(x))
                                           : out_.emit(forms.plain, out_.wide(x), amount));
}

Pair Selector::select_wide_integer(Value v) {
  const IrOp op = body_.op(v);
  const bool is_low_only =
      op == IrOp::add || op == IrOp::sub || op == IrOp::mul || has_constant(v, IrOp::shl);
  if (is_low_only && !in_.usage.needs_high_half(v)) {
    const Operand a = source(v, 0);
    const Operand b = source(v, 1);
    return {op == IrOp::add   ? out_.add(a, b)
            : op == IrOp::sub ? out_.subtract(a, b)
            : op == IrOp::mul ? out_.either(s_mul_i32, v_mul_lo_u32, a, b)
                              : out_.shift(s_lshl_b32, v_lshlrev_b32, a, b)};
  }
  switch (op) {
    case IrOp::add: return select_wide_add(v);
    case IrOp::sub: return out_.subtract(pair(input(v, 0)), pair(input(v, 1)));
    case IrOp::mul: return select_wide_multiply(v);
    default: return select_wide_shift(v);
  }
}

}  // namespace wk::amdgpu
