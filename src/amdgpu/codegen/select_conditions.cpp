// Comparisons, logic on their results, and selects.
//
// Every i1 has a lane mask, whose bits for inactive lanes are junk unless it is marked clean. A
// scalar comparison is repeated where SCC is wanted, so its mask often goes unused.
#include "amdgpu/codegen/selector.h"

namespace wk::amdgpu {
namespace {

using enum isa::Op;
using IrOp = ir::Op;
using ir::Predicate;

// By predicate, from `eq` on.
#define WK_INTEGER(p, ne, w)                                            \
  {p##_eq_u##w, p##_##ne##_u##w, p##_gt_u##w, p##_ge_u##w, p##_lt_u##w, \
   p##_le_u##w, p##_gt_i##w,     p##_ge_i##w, p##_lt_i##w, p##_le_i##w}
constexpr Op kScalarCompares[] = WK_INTEGER(s_cmp, lg, 32);
constexpr Op kCompares16[] = WK_INTEGER(v_cmp, ne, 16);
constexpr Op kCompares32[] = WK_INTEGER(v_cmp, ne, 32);
constexpr Op kCompares64[] = WK_INTEGER(v_cmp, ne, 64);
#undef WK_INTEGER

// By predicate, with the class test in the place of "false".
#define WK_FLOAT(t)                                                             \
  {v_cmp_class_##t, v_cmp_eq_##t,  v_cmp_gt_##t,  v_cmp_ge_##t,  v_cmp_lt_##t,  \
   v_cmp_le_##t,    v_cmp_lg_##t,  v_cmp_o_##t,   v_cmp_u_##t,   v_cmp_nlg_##t, \
   v_cmp_nle_##t,   v_cmp_nlt_##t, v_cmp_nge_##t, v_cmp_ngt_##t, v_cmp_neq_##t}
constexpr Op kFloatCompares[][15] = {WK_FLOAT(f16), WK_FLOAT(f32), WK_FLOAT(f64)};
#undef WK_FLOAT

size_t integer_column(Predicate predicate) {
  return static_cast<size_t>(predicate) - static_cast<size_t>(Predicate::eq);
}

}  // namespace

void Selector::note_scc(Value condition) {
  scc_value_ = condition;
  scc_version_ = out_.scc_version();
}

bool Selector::emit_scalar_compare(Value v) {
  if (body_.op(v) != IrOp::icmp) return false;
  const Value a = input(v, 0);
  const Value b = input(v, 1);
  const Predicate predicate = body_.predicate(v);
  const bool is_equality = predicate == Predicate::eq || predicate == Predicate::ne;
  if (body_.type(a) == ir::kI64) {
    if (!pair(a).is_scalar() || !pair(b).is_scalar() || !is_equality || !out_.has(s_cmp_eq_u64))
      return false;
    out_.emit(predicate == Predicate::eq ? s_cmp_eq_u64 : s_cmp_lg_u64, out_.wide(pair(a)),
              out_.wide(pair(b)));
  } else if (is_vgpr(dword(a)) || is_vgpr(dword(b))) {
    return false;
  } else if (is_equality && body_.is_constant(b, 0) && in_.usage.has_one_use(a) &&
             has_constant(a, IrOp::bit_and) && std::has_single_bit(source(a, 1).value)) {
    out_.emit(predicate == Predicate::eq ? s_bitcmp0_b32 : s_bitcmp1_b32, source(a, 0),
              literal(std::countr_zero(source(a, 1).value)));
  } else {
    out_.emit(kScalarCompares[integer_column(predicate)], dword(a), dword(b));
  }
  note_scc(v);
  return true;
}

Operand Selector::select_vector_compare(Value v) {
  const Value a = input(v, 0);
  const Value b = input(v, 1);
  const ir::Type type = body_.type(a);
  if (type.is_float()) {
    const bool is_class = body_.op(v) == IrOp::is_fpclass;
    const Op op = kFloatCompares[type.width() / 32][is_class ? 0 : body_.imm(v)];
    return out_.emit(op, float_source(a), is_class ? dword(b) : float_source(b));
  }
  const size_t column = integer_column(body_.predicate(v));
  if (type == ir::kI64)
    return out_.emit(kCompares64[column], out_.wide(pair(a)), out_.wide(pair(b)));

  // A 16-bit comparison spares the extensions.
  const bool is_signed = ir::is_signed(body_.predicate(v));
  const auto unextended = [&](Value x) {
    const bool extends = is_signed
                             ? folds(x, IrOp::sbfe) && body_.is_constant(input(x, 1), 0) &&
                                   body_.is_constant(input(x, 2), 16)
                             : folds(x, IrOp::bit_and) && body_.is_constant(input(x, 1), 0xffff);
    return extends ? input(x, 0) : x;
  };
  const auto is_short = [&](Value x) {
    return is_signed ? known(x).fits_signed(16) : known(x).fits_unsigned(16);
  };
  if (out_.has(v_cmp_eq_u16) && is_short(a) && is_short(b) &&
      (unextended(a) != a || unextended(b) != b)) {
    return out_.emit(kCompares16[column], dword(unextended(a)), dword(unextended(b)));
  }
  return out_.emit(kCompares32[column], dword(a), dword(b));
}

void Selector::select_mask_logic(Value v, Selected& result) {
  Value a = input(v, 0);
  Value b = input(v, 1);
  const auto is_whole = [&](Value x) { return body_.is_constant(x) || values_[x].is_whole; };
  result.is_whole = is_whole(a) && is_whole(b);
  if (complemented(a)) std::swap(a, b);
  Op op = out_.mask_op(s_xor_b32, s_xor_b64);
  if (body_.op(v) == IrOp::bit_and) {
    result.is_clean = is_clean(a) || is_clean(b);
    op = complemented(b) ? out_.mask_op(s_and_not1_b32, s_and_not1_b64)
                         : out_.mask_op(s_and_b32, s_and_b64);
  } else {
    result.is_clean = is_clean(a) && is_clean(b);
    if (body_.op(v) == IrOp::bit_or) {
      op = complemented(b) ? out_.mask_op(s_or_not1_b32, s_or_not1_b64)
                           : out_.mask_op(s_or_b32, s_or_b64);
    }
  }
  if (body_.op(v) != IrOp::bit_xor && complemented(b)) b = complemented(b);
  result.dwords.low = out_.emit(op, mask(a), mask(b));
  if (result.is_whole || result.is_clean) note_scc(v);
}

void Selector::select_condition(Value v) {
  Selected result;
  switch (body_.op(v)) {
    case IrOp::icmp:
    case IrOp::fcmp:
    case IrOp::is_fpclass:
      result.is_whole = emit_scalar_compare(v);
      result.is_clean = !result.is_whole;
      result.dwords.low = result.is_clean
                              ? select_vector_compare(v)
                              : out_.emit(out_.mask_op(s_cselect_b32, s_cselect_b64),
                                          out_.mask_constant(true), out_.mask_constant(false));
      break;
    case IrOp::inverse_ballot:
      result.dwords.low = gather(Bank::scalar, input(v, 0), 0, target_.lane_mask_dwords());
      break;
    default: select_mask_logic(v, result);
  }
  values_[v] = result;
}

// The condition is uniform.
void Selector::set_scc(Value condition) {
  if (scc_value_ == condition && scc_version_ == out_.scc_version()) return;
  if (emit_scalar_compare(condition)) return;
  out_.emit(out_.mask_op(s_and_b32, s_and_b64), mask(condition), out_.exec());
  note_scc(condition);
}

Operand Selector::select_select(Value v) {
  const Value condition = input(v, 0);
  const bool prefers_scalar =
      values_[condition].is_whole ||
      (body_.type(v).is_integer() && !in_.uniformity.is_divergent(condition));
  if (prefers_scalar && !is_vgpr(source(v, 1)) && !is_vgpr(source(v, 2))) {
    set_scc(condition);
    return out_.emit(s_cselect_b32, source(v, 1), source(v, 2));
  }
  const auto arm = [&](unsigned index) {
    return body_.type(v) == ir::kF32 ? float_source(input(v, index)) : source(v, index);
  };
  return out_.emit(v_cndmask_b32, arm(2), arm(1), mask(condition));
}

}  // namespace wk::amdgpu
