// Floating-point operations. Negation and absolute value become modifiers of their users.
#include "amdgpu/codegen/selector.h"
#include "amdgpu/isa/immediates.h"

namespace wk::amdgpu {
namespace {

using enum isa::Op;
using IrOp = ir::Op;
using isa::Modifier;
using isa::OperandType;

struct Forms {
  IrOp op;
  std::array<Op, 3> by_width;
  std::array<Op, 2> packed{none, none};
};

constexpr Forms kForms[] = {
    {IrOp::fmul, {v_mul_f16, v_mul_f32, v_mul_f64}, {v_pk_mul_f16, v_pk_mul_f32}},
    {IrOp::fma, {v_fma_f16, v_fma_f32, v_fma_f64}, {v_pk_fma_f16, v_pk_fma_f32}},
    {IrOp::fadd, {v_add_f16, v_add_f32, v_add_f64}, {v_pk_add_f16, v_pk_add_f32}},
    {IrOp::fsub, {v_sub_f16, v_sub_f32, none}, {v_pk_add_f16, v_pk_add_f32}},
    {IrOp::minnum, {v_min_f16, v_min_f32, v_min_f64}, {v_pk_min_f16, none}},
    {IrOp::maxnum, {v_max_f16, v_max_f32, v_max_f64}, {v_pk_max_f16, none}},
    {IrOp::ldexp, {v_ldexp_f16, v_ldexp_f32, v_ldexp_f64}},
    {IrOp::rcp, {v_rcp_f16, v_rcp_f32, v_rcp_f64}},
    {IrOp::rsq, {v_rsq_f16, v_rsq_f32, v_rsq_f64}},
    {IrOp::native_sqrt, {v_sqrt_f16, v_sqrt_f32, v_sqrt_f64}},
    {IrOp::native_exp2, {v_exp_f16, v_exp_f32, none}},
    {IrOp::native_log2, {v_log_f16, v_log_f32, none}},
    {IrOp::native_sin, {v_sin_f16, v_sin_f32, none}},
    {IrOp::native_cos, {v_cos_f16, v_cos_f32, none}},
    {IrOp::floor, {v_floor_f16, v_floor_f32, v_floor_f64}},
    {IrOp::ceil, {v_ceil_f16, v_ceil_f32, v_ceil_f64}},
    {IrOp::ftrunc, {v_trunc_f16, v_trunc_f32, v_trunc_f64}},
    {IrOp::rint, {v_rndne_f16, v_rndne_f32, v_rndne_f64}},
    {IrOp::fract, {v_fract_f16, v_fract_f32, v_fract_f64}},
    {IrOp::frexp_mant, {v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64}},
    {IrOp::frexp_exp, {v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64}},
    {IrOp::fmed3, {v_med3_f16, v_med3_f32, none}},
    {IrOp::div_fixup, {v_div_fixup_f16, v_div_fixup_f32, v_div_fixup_f64}},
    {IrOp::trig_preop, {none, none, v_trig_preop_f64}},
    // A conversion goes by the width of its float, or by the wider of two.
    {IrOp::sitofp, {none, v_cvt_f32_i32, v_cvt_f64_i32}},
    {IrOp::uitofp, {none, v_cvt_f32_u32, v_cvt_f64_u32}},
    {IrOp::fptosi, {none, v_cvt_i32_f32, v_cvt_i32_f64}},
    {IrOp::fptoui, {none, v_cvt_u32_f32, v_cvt_u32_f64}},
    {IrOp::fpext, {none, v_cvt_f32_f16, v_cvt_f64_f32}},
    {IrOp::fptrunc, {none, v_cvt_f16_f32, v_cvt_f32_f64}},
    {IrOp::cvt_pkrtz, {none, v_cvt_pk_rtz_f16_f32, none}},
};

Op form(IrOp op, ir::Type type, const Target& target) {
  const Forms* forms = std::ranges::find(kForms, op, &Forms::op);
  if (forms == std::end(kForms)) return none;
  const Op found =
      type.is_vector() ? forms->packed[type.width() / 32] : forms->by_width[type.width() / 32];
  if (found == v_fma_f16 && !isa::is_available(found, target)) return v_fma_legacy_f16;
  if (found == v_div_fixup_f16 && !isa::is_available(found, target)) return v_div_fixup_legacy_f16;
  return found;
}

Operand toggled(Operand x, Modifier modifier) {
  x.modifiers.set(modifier, !x.modifiers.has(modifier));
  return x;
}

Operand negated(Operand x) { return toggled(x, Modifier::neg); }

// A literal takes the sign of the other factor, which keeps the short encodings possible.
void move_sign_to_literal(Operand& a, Operand& b, ir::Type type) {
  if (!is_literal(b) || !a.modifiers.has(Modifier::neg)) return;
  a = negated(a);
  b.value ^= 1U << (type.width() - 1);
}

}  // namespace

Operand Selector::float_source(Value v) {
  isa::Modifiers modifiers;
  for (const auto& [op, modifier] :
       {std::pair{IrOp::fneg, Modifier::neg}, {IrOp::fabs, Modifier::abs}}) {
    if (body_.op(v) != op) continue;
    modifiers |= modifier;
    v = input(v, 0);
  }
  Operand x = body_.type(v) == ir::kF64 ? out_.wide(pair(v), OperandType::f64) : dword(v);
  if (x) x.modifiers = modifiers;
  return x;
}

// Each lane of a packed source can be either half of its register, and can be negated.
Operand Selector::packed_source(Value v) {
  const bool is_half = body_.type(v).width() == 16;
  const Value packed = is_half && body_.op(v) == IrOp::bitcast ? input(v, 0) : v;
  isa::Modifiers modifiers = Modifier::op_sel_hi;
  const auto with_modifiers = [&](Operand x) {
    if (!x) x = isa::inline_integer(0);
    x.modifiers = modifiers;
    return x;
  };
  if (body_.op(packed) != (is_half ? IrOp::pack16 : IrOp::build)) {
    const Operand whole = is_half ? dword(v) : out_.wide(pair(v));
    if (!is_literal(whole) || whole.value >> 16 != (whole.value & 0xffff))
      return with_modifiers(whole);
    modifiers = {};
    return with_modifiers(literal(whole.value & 0xffff));
  }

  // Each lane as a register, and which part of it.
  std::array<Operand, 2> lanes;
  std::array<Operand, 2> registers;
  std::array<bool, 2> is_high{};
  isa::Modifiers negations;
  for (const unsigned i : {0, 1}) {
    Value lane = input(packed, i);
    if (body_.op(lane) == IrOp::bitcast && body_.op(input(lane, 0)) == IrOp::fneg) {
      negations |= i == 0 ? Modifier::neg : Modifier::neg_hi;
      lane = input(input(lane, 0), 0);
      if (body_.op(lane) == IrOp::bitcast) lane = input(lane, 0);
    }
    registers[i] = lanes[i] = dword(lane);
    if (is_half && body_.op(lane) == IrOp::lshr && body_.is_constant(input(lane, 1), 16)) {
      is_high[i] = true;
      registers[i] = source(lane, 0);
    } else if (!is_half && is_temp(lanes[i]) && function_.temps[lanes[i].value].index % 2 == 1) {
      is_high[i] = true;
      --registers[i].value;
    }
  }
  if (!same_place(registers[0], registers[1])) {
    if (is_half) return with_modifiers(dword(v));
    modifiers |= negations;
    const Pair both{lanes[0], lanes[1]};
    return with_modifiers(out_.tuple(both.is_scalar() ? Bank::scalar : Bank::vector, both));
  }
  modifiers = negations;
  modifiers.set(Modifier::op_sel, is_high[0]);
  modifiers.set(Modifier::op_sel_hi, is_high[1]);
  if (is_half) return with_modifiers(registers[0]);
  if (is_high[0] != is_high[1]) return with_modifiers(slice(registers[0], 0, 2));
  if (is_literal(lanes[0])) {
    if (const auto constant = isa::inline_constant(lanes[0].value, OperandType::f32, target_))
      return with_modifiers(*constant);
  }
  return with_modifiers(
      out_.tuple(bank_of(lanes[0]), is_high[0] ? Pair{{}, lanes[0]} : Pair{lanes[0], {}}));
}

Operand Selector::select_packed(Value v) {
  Instruction instruction{.op = form(body_.op(v), body_.type(v), target_)};
  for (size_t i = 0; i < body_.operands(v).size(); ++i)
    instruction.src[i] = packed_source(input(v, i));
  if (body_.op(v) == IrOp::fsub)
    instruction.src[1] = toggled(negated(instruction.src[1]), Modifier::neg_hi);
  return out_.emit(instruction);
}

Pair Selector::select_sign_change(Value v) {
  const unsigned width = body_.type(v).width();
  const uint32_t sign = width == 16 ? 0x8000 : 0x80000000;
  Value x = input(v, 0);
  const bool sets_sign = body_.op(v) == IrOp::fneg && body_.op(x) == IrOp::fabs;
  if (sets_sign) x = input(x, 0);
  Pair result = pair(x);
  Operand& top = width == 64 ? result.high : result.low;
  top = sets_sign                   ? out_.either(s_or_b32, v_or_b32, top, literal(sign))
        : body_.op(v) == IrOp::fneg ? out_.either(s_xor_b32, v_xor_b32, top, literal(sign))
                                    : out_.either(s_and_b32, v_and_b32, top, literal(sign - 1));
  return result;
}

Operand Selector::select_float_add(Value v) {
  const ir::Type type = body_.type(v);
  const bool subtracts = body_.op(v) == IrOp::fsub;
  const auto term = [&](unsigned side) {
    Operand x = float_source(input(v, side));
    if (!subtracts || side == 0) return x;
    if (!is_literal(x)) return x ? negated(x) : x;
    x.value ^= 1U << (type.width() - 1);
    return x;
  };
  // x * y + z  ->  v_fma x, y, z
  const bool may_fuse = body_.flags(v).has(ir::Flag::contract) &&
                        (type != ir::kF32 || target_.has(Feature::fast_fma_f32));
  for (const unsigned side : {0, 1}) {
    const Value product = input(v, side);
    if (!may_fuse || !folds(product, IrOp::fmul) || !body_.flags(product).has(ir::Flag::contract))
      continue;
    Operand x = float_source(input(product, 0));
    Operand y = float_source(input(product, 1));
    if (subtracts && side == 1 && x) x = negated(x);
    move_sign_to_literal(x, y, type);
    return out_.emit(form(IrOp::fma, type, target_), x, y, term(1 - side));
  }
  Operand a = term(0);
  Operand b = term(1);
  if (a.modifiers.has(Modifier::neg)) std::swap(a, b);
  if (type != ir::kF64 && b.modifiers.has(Modifier::neg))
    return out_.emit(form(IrOp::fsub, type, target_), a, negated(b));
  return out_.emit(form(IrOp::fadd, type, target_), a, b);
}

// Gives nothing if no combined form applies.
Operand Selector::select_float_extremum(Value v) {
  if (body_.type(v) != ir::kF32) return {};
  const bool is_min = body_.op(v) == IrOp::minnum;
  for (const unsigned side : {0, 1}) {
    const Value x = input(v, side);
    const bool is_same = folds(x, body_.op(v));
    if (!is_same && !folds(x, is_min ? IrOp::maxnum : IrOp::minnum)) continue;
    if (out_.at(values_[x].end - 1).src[2]) continue;
    // min(max(x, low), high) is their median, and both give `low` for a NaN.
    const auto number = [&](Value constant) {
      return std::bit_cast<float>(static_cast<uint32_t>(body_.imm(constant)));
    };
    if (is_min && !is_same && is_constant(input(x, 1)) && is_constant(input(v, 1)) &&
        number(input(x, 1)) < number(input(v, 1))) {
      if (const Operand result =
              fuse(v_med3_f32, float_source(input(x, 0)), source(x, 1), source(v, 1)))
        return result;
    }
    const Op op =
        is_same ? (is_min ? v_min3_f32 : v_max3_f32) : (is_min ? v_maxmin_f32 : v_minmax_f32);
    const Operand result = fuse(op, float_source(input(x, 0)), float_source(input(x, 1)),
                                float_source(input(v, 1 - side)));
    if (result) return result;
  }
  return {};
}

Operand Selector::select_conversion(Value v) {
  const Value x = input(v, 0);
  const Op op = form(body_.op(v), body_.type(x), target_);
  require(op, v);
  const Operand second = body_.op(v) == IrOp::cvt_pkrtz ? float_source(input(v, 1)) : Operand{};
  const Operand result = out_.emit(op, float_source(x), second);
  // Most of these begin a division, whose many integer steps are cheaper on the scalar unit.
  return body_.op(v) == IrOp::fptoui && !in_.uniformity.is_divergent(v) ? out_.in_sgpr(result)
                                                                        : result;
}

void Selector::set_f32_denormals(bool kept) {
  constexpr unsigned kModeRegister = 1;
  const int mode = kept ? 3 : 0;
  if (out_.has(s_denorm_mode)) {
    const int others = in_.function.flags.has(ir::FunctionFlag::flushes_f16_f64_denormals) ? 0 : 3;
    out_.append({.op = s_denorm_mode, .offset = others << 2 | mode});
  } else {
    out_.append({.op = s_setreg_imm32_b32,
                 .offset = isa::hardware_register(kModeRegister, 4, 2),
                 .src = {literal(mode)}});
  }
}

// Correctly rounded: both operands are scaled away from the range's ends, the reciprocal and the
// quotient are refined, and the last step undoes the scaling.
Operand Selector::select_division(Value v) {
  const bool is_f64 = body_.type(v) == ir::kF64;
  const auto in_vgprs = [&](Value x) { return gather(Bank::vector, x, 0, is_f64 ? 2 : 1); };
  const Operand x = in_vgprs(input(v, 0));
  const Operand y = in_vgprs(input(v, 1));
  const auto step = [&](IrOp op, Operand a, Operand b = {}, Operand c = {}) {
    return out_.emit(form(op, body_.type(v), target_), a, b, c);
  };
  const Op scale = is_f64 ? v_div_scale_f64 : v_div_scale_f32;
  const Operand divisor = out_.emit(scale, y, y, x);
  const Operand dividend = out_.emit(scale, x, y, x);
  Operand was_scaled = out_.last().dst[1];
  if (is_f64 && target_.generation() == Generation::gfx6) {
    // The flag is wrong on this chip, so it comes from which operand changed.
    was_scaled = out_.emit(s_xor_b64, out_.emit(v_cmp_eq_u32, slice(x, 1), slice(dividend, 1)),
                           out_.emit(v_cmp_eq_u32, slice(y, 1), slice(divisor, 1)));
  }
  Operand inverse = step(IrOp::rcp, divisor);
  const bool changes_mode =
      !is_f64 && in_.function.flags.has(ir::FunctionFlag::flushes_f32_denormals);
  if (changes_mode) set_f32_denormals(true);
  const Operand one =
      is_f64 ? out_.wide(Pair::constant(std::bit_cast<uint64_t>(1.0)), OperandType::f64)
             : literal(std::bit_cast<uint32_t>(1.0F));
  for (int i = 0; i < (is_f64 ? 2 : 1); ++i) {
    inverse = step(IrOp::fma, step(IrOp::fma, negated(divisor), inverse, one), inverse, inverse);
  }
  Operand quotient = step(IrOp::fmul, dividend, inverse);
  const auto residual = [&] { return step(IrOp::fma, negated(divisor), quotient, dividend); };
  if (!is_f64) quotient = step(IrOp::fma, residual(), inverse, quotient);
  const Operand error = residual();
  if (changes_mode) set_f32_denormals(false);
  out_.copy(vcc_mask(target_), was_scaled);
  const Operand result = out_.emit({.op = is_f64 ? v_div_fmas_f64 : v_div_fmas_f32,
                                    .src = {error, inverse, quotient, vcc_mask(target_)}});
  return step(IrOp::div_fixup, result, y, x);
}

Pair Selector::select_float(Value v) {
  const ir::Type type = body_.type(v);
  const IrOp op = body_.op(v);
  if (type.is_vector()) return Pair::of(select_packed(v));
  switch (op) {
    case IrOp::fneg:
    case IrOp::fabs: return select_sign_change(v);
    case IrOp::fadd:
    case IrOp::fsub: return Pair::of(select_float_add(v));
    case IrOp::fdiv: return Pair::of(select_division(v));
    case IrOp::fptrunc: return Pair::of(select_conversion(v));
    case IrOp::minnum:
    case IrOp::maxnum:
      if (const Operand result = select_float_extremum(v)) return {result};
      break;
    default: break;
  }
  Instruction instruction{.op = form(op, type, target_)};
  require(instruction.op, v);
  for (size_t i = 0; i < body_.operands(v).size(); ++i)
    instruction.src[i] = float_source(input(v, i));
  if (op == IrOp::fmul || op == IrOp::fma)
    move_sign_to_literal(instruction.src[0], instruction.src[1], type);
  return Pair::of(out_.emit(instruction));
}

}  // namespace wk::amdgpu
