// 32-bit integer operations, and the three-operand forms that do two of them at once.
#include "amdgpu/codegen/memory_ops.h"
#include "amdgpu/codegen/selector.h"

namespace wk::amdgpu {

using enum isa::Op;
using IrOp = ir::Op;

// x, if `v` is ~x.
ir::Value Selector::complemented(Value v) const {
  const bool is_not = body_.op(v) == IrOp::bit_xor &&
                      body_.is_constant(input(v, 1), low_bits(body_.type(v).width()));
  return is_not ? input(v, 0) : Value{};
}

// Gives nothing if the target lacks the form, or if it would need a copy to get round the bus.
Operand Selector::fuse(Op op, Operand a, Operand b, Operand c) {
  return out_.has(op) && out_.fit_constant_bus(a, b, c) ? out_.emit(op, a, b, c) : Operand{};
}

// outer(inner(x, y), z)  ->  fused x, y, z
Operand Selector::fuse_inner(Value v, IrOp inner, Op fused) {
  for (const unsigned side : {0, 1}) {
    const Value x = input(v, side);
    // One that was fused itself has more operands than it shows.
    if (!folds(x, inner) || (is_vgpr(dword(x)) && out_.at(values_[x].end - 1).src[2])) continue;
    if (const Operand result = fuse(fused, source(x, 0), source(x, 1), source(v, 1 - side)))
      return result;
  }
  return {};
}

Op Selector::multiply_24(Value product, Op for_unsigned, Op for_signed) const {
  if (body_.op(product) == IrOp::mul_u24) return for_unsigned;
  if (body_.op(product) == IrOp::mul_i24) return for_signed;
  const analysis::KnownBits a = known(input(product, 0));
  const analysis::KnownBits b = known(input(product, 1));
  if (a.fits_unsigned(24) && b.fits_unsigned(24)) return for_unsigned;
  return a.fits_signed(24) && b.fits_signed(24) ? for_signed : none;
}

// x * y + z  ->  v_mad_u32_u24, or the low half of v_mad_u64_u32
Operand Selector::fuse_multiply_add(Value product, Operand addend) {
  if (!folds_vector(product, IrOp::mul) && !folds(product, IrOp::mul_u24) &&
      !folds(product, IrOp::mul_i24))
    return {};
  const Operand x = source(product, 0);
  const Operand y = source(product, 1);
  if (const Op op = multiply_24(product, v_mad_u32_u24, v_mad_i32_i24); op != none)
    return fuse(op, x, y, addend);
  if (target_.generation() < Generation::gfx9 || !out_.fit_constant_bus(x, y, addend)) return {};
  // The addend must become a pair, which for some scalars costs the instruction that is saved.
  const bool needs_move = is_sgpr(addend)
                              ? !is_temp(addend) || function_.temps[addend.value].index % 2 != 0
                              : is_literal(addend) && addend.value + 16 > 80;
  if (needs_move) return {};
  return multiply_add({x, y, false}, is_literal(addend)
                                         ? Pair::constant(sign_extend(addend.value, 32))
                                         : Pair{addend})
      .low;
}

Operand Selector::select_add(Value v) {
  const Operand a = source(v, 0);
  const Operand b = source(v, 1);
  const bool is_scalar = !is_vgpr(a) && !is_vgpr(b);
  for (const unsigned side : {0, 1}) {
    const Value x = input(v, side);
    const Operand other = side == 0 ? b : a;
    if (is_scalar) {
      constexpr Op kShiftAdds[] = {s_lshl1_add_u32, s_lshl2_add_u32, s_lshl3_add_u32,
                                   s_lshl4_add_u32};
      if (folds(x, IrOp::shl) && is_literal(source(x, 1)) && source(x, 1).value <= 4 &&
          out_.has(s_lshl1_add_u32)) {
        return out_.emit(kShiftAdds[source(x, 1).value - 1], source(x, 0), other);
      }
    } else if (folds_vector(x, IrOp::ctpop)) {
      return out_.emit(v_bcnt_u32_b32, source(x, 0), other);
    } else if (folds_vector(x, IrOp::select) && is_literal(source(x, 1), 1) &&
               is_literal(source(x, 2), 0) && is_vgpr(other)) {
      return out_.emit(v_add_co_ci_u32, literal(0), other, mask(input(x, 0)));
    } else if (const Operand result = fuse_multiply_add(x, other)) {
      return result;
    }
  }
  if (!is_scalar) {
    for (const auto& [inner, fused] : {std::pair{IrOp::shl, v_lshl_add_u32},
                                       {IrOp::add, v_add3_u32},
                                       {IrOp::bit_xor, v_xad_u32}}) {
      if (const Operand result = fuse_inner(v, inner, fused)) return result;
    }
  }
  return out_.add(a, b);
}

Operand Selector::extract_bits(bool is_signed, Operand x, Operand offset, Operand width) {
  if (is_vgpr(x) || !is_literal(offset) || !is_literal(width)) {
    return out_.emit(is_signed ? v_bfe_i32 : v_bfe_u32, x, offset, width);
  }
  if (is_signed && offset.value == 0 && (width.value == 8 || width.value == 16)) {
    return out_.emit(width.value == 8 ? s_sext_i32_i8 : s_sext_i32_i16, x);
  }
  return out_.emit(is_signed ? s_bfe_i32 : s_bfe_u32, x,
                   literal((width.value & 31) << 16 | (offset.value & 31)));
}

// (x & m) | (y & ~m)  ->  v_bfi_b32 m, x, y
Operand Selector::fuse_bit_insert(Value v) {
  const Value a = input(v, 0);
  const Value b = input(v, 1);
  if (!has_constant(a, IrOp::bit_and) || !in_.usage.has_one_use(a)) return {};
  const Operand kept = source(a, 1);
  if (has_constant(b, IrOp::bit_and) && source(b, 1).value == ~kept.value) {
    return out_.emit(v_bfi_b32, kept, source(a, 0), source(b, 0));
  }
  return {};
}

Operand Selector::select_logic(Value v) {
  Value a = input(v, 0);
  Value b = input(v, 1);
  const IrOp op = body_.op(v);
  if (complemented(v)) return out_.either(s_not_b32, v_not_b32, dword(a));
  if (op == IrOp::bit_and && is_constant(b) && folds(a, IrOp::lshr) &&
      std::has_single_bit(body_.imm(b) + 1) && (is_vgpr(dword(a)) || is_constant(input(a, 1)))) {
    return extract_bits(false, source(a, 0), source(a, 1), literal(std::bit_width(body_.imm(b))));
  }
  if (complemented(a)) std::swap(a, b);
  const Value inverted =
      op != IrOp::bit_xor && in_.usage.has_one_use(b) ? complemented(b) : Value{};
  if (!is_vgpr(dword(a)) && !is_vgpr(dword(b))) {
    if (inverted)
      return out_.emit(op == IrOp::bit_and ? s_and_not1_b32 : s_or_not1_b32, dword(a),
                       dword(inverted));
    return out_.emit(op == IrOp::bit_and  ? s_and_b32
                     : op == IrOp::bit_or ? s_or_b32
                                          : s_xor_b32,
                     dword(a), dword(b));
  }
  Operand fused;
  if (inverted) {
    fused = op == IrOp::bit_and ? fuse(v_bfi_b32, dword(inverted), literal(0), dword(a))
                                : fuse(v_bfi_b32, dword(inverted), dword(a), literal(-1));
  } else if (op == IrOp::bit_xor) {
    fused = fuse_inner(v, IrOp::bit_xor, v_xor3_b32);
  } else if (op == IrOp::bit_or) {
    fused = fuse_bit_insert(v);
    for (const auto& [inner, form] : {std::pair{IrOp::shl, v_lshl_or_b32},
                                      {IrOp::bit_and, v_and_or_b32},
                                      {IrOp::bit_or, v_or3_b32}}) {
      if (!fused) fused = fuse_inner(v, inner, form);
    }
  }
  if (fused) return fused;
  return out_.emit(op == IrOp::bit_and  ? v_and_b32
                   : op == IrOp::bit_or ? v_or_b32
                                        : v_xor_b32,
                   dword(a), dword(b));
}

Operand Selector::select_extremum(Value v) {
  struct Forms {
    IrOp op, opposite;
    Op scalar, vector, of_three, after_opposite, median;
  };
  constexpr Forms kForms[] = {
      {IrOp::smin, IrOp::smax, s_min_i32, v_min_i32, v_min3_i32, v_maxmin_i32, v_med3_i32},
      {IrOp::smax, IrOp::smin, s_max_i32, v_max_i32, v_max3_i32, v_minmax_i32, v_med3_i32},
      {IrOp::umin, IrOp::umax, s_min_u32, v_min_u32, v_min3_u32, v_maxmin_u32, v_med3_u32},
      {IrOp::umax, IrOp::umin, s_max_u32, v_max_u32, v_max3_u32, v_minmax_u32, v_med3_u32},
  };
  const Forms& forms = *std::ranges::find(kForms, body_.op(v), &Forms::op);
  const Value a = input(v, 0);
  if (is_vgpr(dword(a)) || is_vgpr(source(v, 1))) {
    // A clamp between ordered constants is their median with the value.
    if (is_constant(input(v, 1)) && folds(a, forms.opposite) && is_constant(input(a, 1))) {
      const auto number = [&](Value x) {
        return forms.median == v_med3_i32 ? sign_extend(body_.imm(x), 32)
                                          : static_cast<int64_t>(body_.imm(x));
      };
      const bool is_min = forms.op == IrOp::smin || forms.op == IrOp::umin;
      if (is_min == (number(input(a, 1)) <= number(input(v, 1)))) {
        if (const Operand result = fuse(forms.median, source(a, 0), source(a, 1), source(v, 1)))
          return result;
      }
    }
    if (const Operand result = fuse_inner(v, forms.op, forms.of_three)) return result;
    if (const Operand result = fuse_inner(v, forms.opposite, forms.after_opposite)) return result;
  }
  return out_.either(forms.scalar, forms.vector, dword(a), source(v, 1));
}

Operand Selector::select_pack(Value v) {
  if (const Operand loaded = pack_loaded_halves(v)) return loaded;
  const Operand low = source(v, 0);
  const Operand high = source(v, 1);
  const bool is_scalar = !is_vgpr(low) && !is_vgpr(high);
  if (is_scalar && out_.has(s_pack_ll_b32_b16)) return out_.emit(s_pack_ll_b32_b16, low, high);
  const bool low_is_clean = known(input(v, 0)).fits_unsigned(16);
  if (!is_scalar && low_is_clean && out_.has(v_lshl_or_b32))
    return out_.emit(v_lshl_or_b32, high, literal(16), low);
  if (!is_scalar && out_.has(v_perm_b32)) {
    // Either half may come straight from the top of a dword.
    std::array<Operand, 2> dwords{low, high};
    uint32_t selector = 0x05040100;
    for (const unsigned side : {0, 1}) {
      const Value half = input(v, side);
      if (body_.op(half) != IrOp::lshr || !body_.is_constant(input(half, 1), 16)) continue;
      dwords[side] = source(half, 0);
      selector += 0x0202 << 16 * side;
    }
    return out_.emit(v_perm_b32, dwords[1], dwords[0], literal(selector));
  }
  return out_.either(s_or_b32, v_or_b32,
                     low_is_clean ? low : out_.either(s_and_b32, v_and_b32, low, literal(0xffff)),
                     out_.shift(s_lshl_b32, v_lshlrev_b32, high, literal(16)));
}

// The operand is a load, which has zero-extended it.
Operand Selector::select_extension(Value v) {
  const Value loaded = input(v, 0);
  if (body_.op(v) == IrOp::zext) return dword(loaded);
  if (in_.usage.has_one_use(loaded) && body_.op(loaded) == IrOp::load) {
    Instruction& load = out_.at(values_[loaded].end - 1);
    if (const Op op = sign_extending(load.op); op != none) {
      load.op = op;
      return dword(loaded);
    }
  }
  return extract_bits(true, dword(loaded), literal(0), literal(body_.type(loaded).width()));
}

// Gives nothing if the operation is not of this kind.
Operand Selector::select_integer(Value v) {
  const size_t count = body_.operands(v).size();
  const Operand a = count > 0 ? source(v, 0) : Operand{};
  const Operand b = count > 1 ? source(v, 1) : Operand{};
  const Operand c = count > 2 ? source(v, 2) : Operand{};
  const bool is_scalar = !is_vgpr(a) && !is_vgpr(b) && !is_vgpr(c);
  switch (body_.op(v)) {
    case IrOp::add: return select_add(v);
    case IrOp::sub: return out_.subtract(a, b);
    case IrOp::mul: {
      const Op narrow = multiply_24(v, v_mul_u32_u24, v_mul_i32_i24);
      return out_.either(s_mul_i32, narrow != none ? narrow : v_mul_lo_u32, a, b);
    }
    case IrOp::mul_u24: return out_.emit(v_mul_u32_u24, a, b);
    case IrOp::mul_i24: return out_.emit(v_mul_i32_i24, a, b);
    case IrOp::umul_hi: {
      const Operand high = out_.either(s_mul_hi_u32, v_mul_hi_u32, a, b);
      return is_scalar ? out_.in_sgpr(high) : high;
    }
    case IrOp::smul_hi: return out_.either(s_mul_hi_i32, v_mul_hi_i32, a, b);
    case IrOp::bit_and:
    case IrOp::bit_or:
    case IrOp::bit_xor: return select_logic(v);
    case IrOp::shl:
      if (const Value sum = input(v, 0);
          folds_vector(sum, IrOp::add) && !out_.at(values_[sum].end - 1).src[2]) {
        if (const Operand result = fuse(v_add_lshl_u32, source(sum, 0), source(sum, 1), b))
          return result;
      }
      return out_.shift(s_lshl_b32, v_lshlrev_b32, a, b);
    case IrOp::lshr: return out_.shift(s_lshr_b32, v_lshrrev_b32, a, b);
    case IrOp::ashr: return out_.shift(s_ashr_i32, v_ashrrev_i32, a, b);
    case IrOp::smin:
    case IrOp::smax:
    case IrOp::umin:
    case IrOp::umax: return select_extremum(v);
    case IrOp::abs:
      return is_scalar ? out_.emit(s_abs_i32, a)
                       : out_.emit(v_max_i32, a, out_.subtract(literal(0), a));
    case IrOp::ctpop:
      return is_scalar ? out_.emit(s_bcnt1_i32_b32, a) : out_.emit(v_bcnt_u32_b32, a, literal(0));
    case IrOp::ctlz: return out_.either(s_clz_i32_u32, v_clz_i32_u32, a);
    case IrOp::cttz: return out_.either(s_ctz_i32_b32, v_ctz_i32_b32, a);
    case IrOp::sffbh: return out_.either(s_cls_i32, v_cls_i32, a);
    case IrOp::bitreverse: return out_.either(s_brev_b32, v_bfrev_b32, a);
    case IrOp::ubfe:
    case IrOp::sbfe: return extract_bits(body_.op(v) == IrOp::sbfe, a, b, c);
    case IrOp::fshr: return out_.emit(v_alignbit_b32, a, b, c);
    case IrOp::alignbyte: return out_.emit(v_alignbyte_b32, a, b, c);
    case IrOp::perm: require(v_perm_b32, v); return out_.emit(v_perm_b32, a, b, c);
    case IrOp::pack16: return select_pack(v);
    case IrOp::mbcnt_lo: return out_.emit(v_mbcnt_lo_u32_b32, a, b);
    case IrOp::mbcnt_hi:
      return target_.wave_size() == 32 && b ? b : out_.emit(v_mbcnt_hi_u32_b32, a, b);
    default: return {};
  }
}

}  // namespace wk::amdgpu
