#include "legalize/floats.h"

#include <cmath>
#include <limits>
#include "ir/builtins.h"

#include "legalize/integers.h"
#include "support/small_floats.h"

namespace wk::legalize {
namespace {

using ir::kBF16;
using ir::kF16;
using ir::kF32;
using ir::kF64;
using ir::kI1;
using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Predicate;
using ir::Type;

Term blend_sign(Term magnitude, Term sign, uint32_t sign_bit) {
  return (magnitude & ~sign_bit) | (sign & sign_bit);
}

// An inexact result gets an odd last bit, so that rounding it again to fewer bits is right.
Term narrow_to_odd(Term x) {
  const Term rounded = convert(Op::fptrunc, x, kF32);
  const Term back = fabs(convert(Op::fpext, rounded, kF64));
  const Term bits = rounded.as(kI32);
  const Term toward_zero = select(compare(Predicate::f_ogt, back, fabs(x)), bits - 1, bits);
  return select(compare(Predicate::f_one, back, fabs(x)), toward_zero | 1, bits).as(kF32);
}

// For operands whose product is exact. A bfloat's range is so wide that the sum may still round
// onto a tie, so an inexact one takes the odd one of its two neighbours.
Term multiply_add_to_odd(Term a, Term b, Term c) {
  const Term product = a * b;
  const Term sum = product + c;
  const Term taken = sum - product;
  const Term error = (product - (sum - taken)) + (c - taken);
  const Term toward_zero = sum.as(kI64) + sext64(sign_mask(sum.high() ^ error.high()));
  return select(compare(Predicate::f_one, error, 0.0), (toward_zero | 1).as(kF64), sum);
}

Term round_to_bfloat(Term x) {
  const Term bits = x.as(kI32);
  const Term rounded = bits + (bits >> 16 & 1) + 0x7fff;
  return select(compare(Predicate::f_uno, x, x), bits | 0x400000, rounded) >> 16;
}

// The top `kept` bits, the last of them sticky, convert with a single rounding.
Term u64_to_f32(Term x, unsigned kept) {
  const Term zeros = apply(Op::umin, apply(Op::ctlz, x.high()), apply(Op::ctlz, x.low()) | 32);
  const Term normalized = x << zeros;
  const Term rest = normalized.low() | (normalized.high() & low_bits(32 - kept));
  const Term top = normalized.high() >> (32 - kept) | apply(Op::umin, rest, rest.like(1));
  return ldexp(convert(Op::uitofp, top, kF32), zeros.like(64 - kept) - zeros);
}

Term truncate_by_bits(Term x) {
  const Term bits = x.as(kI64);
  const Term exponent = (bits.high() >> 20 & 0x7ff) - 1023;
  const Term whole = bits & ~(bits.like(low_bits(52)) >> exponent);
  const Term small = select(compare(Predicate::slt, exponent, 0), bits & uint64_t{1} << 63, whole);
  return select(compare(Predicate::sgt, exponent, 51), bits, small).as(kF64);
}

}  // namespace

Term classify_bits(Term bits, uint64_t infinity, Term mask) {
  Folder& folder = *bits.folder;
  const uint64_t least_normal = infinity & -infinity;
  const uint64_t least_quiet = infinity + least_normal / 2;
  const uint64_t sign = infinity + least_normal;
  const Term magnitude = bits & (sign - 1);
  const auto from = [&](uint64_t least, uint32_t then, Term otherwise) {
    return select(compare(Predicate::uge, magnitude, least), folder.i32(then), otherwise);
  };
  const Term rank = from(infinity, 3, from(least_normal, 2, from(1, 1, folder.i32(0))));
  const Term negative = compare(Predicate::ne, bits & sign, 0);
  const Term number = select(negative, folder.i32(5) - rank, rank + 6);
  const Term position = from(least_quiet, 1, from(infinity + 1, 0, number));
  return compare(Predicate::ne, mask >> position & 1, 0);
}

Term copysign(Term magnitude, Term sign) {
  const Type type = magnitude.type();
  if (type == kF64)
    return join(magnitude.low(), blend_sign(magnitude.high(), sign.high(), 1U << 31), type);
  return blend_sign(magnitude.low(), sign.low(), type == kF32 ? 1U << 31 : 0x8000).as(type);
}

Term Floats::resize(Term x, Type from, Type to) const {
  if (from == to) return x;
  if (from == kBF16) return resize((x << 16).as(kF32), kF32, to);
  if (from == kF16) {
    const Term wide =
        x.is_constant() ? x.folder->constant(kF32, std::bit_cast<uint32_t>(half_to_float(x.imm())))
                        : convert(Op::fpext, x, kF32);
    return resize(wide, kF32, to);
  }
  if (to == kF64) return convert(Op::fpext, x, to);
  if (from == kF64 && to != kF32) x = narrow_to_odd(x);
  if (to != kBF16) return convert(Op::fptrunc, x, to);
  if (!target_.has(Feature::bfloat_conversion)) return round_to_bfloat(x);
  return x.folder->emit(Op::builtin, kI32, {x, x.folder->undef(kF32)},
                        static_cast<uint64_t>(ir::Builtin::cvt_pk_bf16_f32));
}

Term Floats::from_integer(Term x, bool is_signed, Type to) const {
  const Op op = is_signed ? Op::sitofp : Op::uitofp;
  if (x.type() == kI64) {
    if (const Term narrow = is_signed ? sext_source(x) : zext_source(x)) x = narrow;
  }
  // Integers that an f32 rounds are beyond a half's range, but not beyond a bfloat's.
  if (to == kBF16 && x.type() == kI32) x = is_signed ? sext64(x) : zext64(x);
  if (x.type() == kI32) {
    return to == kF64 ? convert(op, x, to) : resize(convert(op, x, kF32), kF32, to);
  }
  if (to == kF64) return convert(op, x.high(), to) * 0x1p32 + convert(Op::uitofp, x.low(), to);
  const Term magnitude = u64_to_f32(is_signed ? absolute(x) : x, to == kBF16 ? 24 : 32);
  return resize(is_signed ? copysign(magnitude, x.high()) : magnitude, kF32, to);
}

Term Floats::to_integer(Term x, Type from, bool is_signed, unsigned width) const {
  if (from != kF64) x = resize(x, from, kF32);
  const Op op = is_signed ? Op::fptosi : Op::fptoui;
  if (width <= 32) return convert(op, x, kI32);
  if (from == kF16) return sext64(convert(Op::fptosi, x, kI32));
  const Term magnitude = round_to_integer(Op::ftrunc, fabs(x));
  const Term high = round_to_integer(Op::ftrunc, magnitude * 0x1p-32);
  const Term result = join(convert(Op::fptoui, fma(high, x.like(-0x1p32), magnitude), kI32),
                           convert(Op::fptoui, high, kI32));
  if (!is_signed) return result;
  const Term sign = sign_mask(from == kF64 ? x.high() : x.low());
  return (result ^ join(sign, sign)) - join(sign, sign);
}

Term Floats::to_integer_saturating(Term x, Type from, bool is_signed, unsigned width) const {
  if (from != kF64) x = resize(x, from, kF32);
  Term result = to_integer(x, x.type(), is_signed, width);
  // AMD's instructions saturate, and give 0 for NaN.
  if (width == 32 && !target_.has(Feature::portable)) return result;
  const unsigned magnitude_bits = width - (is_signed ? 1 : 0);
  const double limit = std::ldexp(1.0, static_cast<int>(magnitude_bits));
  const uint64_t largest = low_bits(magnitude_bits);
  result = select(compare(Predicate::f_oge, x, limit), result.like(largest), result);
  result = select(compare(Predicate::f_ole, x, is_signed ? -limit : 0.0),
                  result.like(is_signed ? ~largest : 0), result);
  return select(compare(Predicate::f_uno, x, x), result.like(0), result);
}

Term Floats::round_to_integer(Op op, Term x) const {
  if (op == Op::round) {
    const Term whole = round_to_integer(Op::ftrunc, x);
    const Term away = compare(Predicate::f_oge, fabs(x - whole), 0.5);
    return whole + copysign(select(away, x.like(1.0), x.like(0.0)), x);
  }
  if (x.type() != kF64 || target_.generation() > Generation::gfx6) return apply(op, x);
  if (op == Op::rint) {
    const Term rounded = copysign(fabs(x) + 0x1p52 - 0x1p52, x);
    return select(compare(Predicate::f_olt, fabs(x), 0x1p52), rounded, x);
  }
  const Term whole = truncate_by_bits(x);
  if (op == Op::ftrunc) return whole;
  const bool down = op == Op::floor;
  return select(compare(down ? Predicate::f_olt : Predicate::f_ogt, x, whole),
                whole + (down ? -1.0 : 1.0), whole);
}

Term Floats::multiply_add(Term a, Term b, Term c) const {
  if (target_.has(Feature::portable)) return apply(Op::fmuladd, a, b, c);
  return a.type() != kF32 || target_.has(Feature::fast_fma_f32) ? fma(a, b, c) : a * b + c;
}

bool Floats::computes_in(Op op, Type type) const {
  if (type != kF16) return type != kBF16;
  switch (op) {
    case Op::exp:
    case Op::exp10:
    case Op::log:
    case Op::log10:
    case Op::pow:
    case Op::powi:
    case Op::sin:
    case Op::cos: return false;
    case Op::fmed3: return target_.has(Feature::packed_half);
    default: return target_.has(Feature::half_arithmetic);
  }
}

Term Floats::promote(Op op, Type type, std::span<const Term> operands, uint64_t imm) const {
  const Term x = operands[0];
  if (op == Op::fneg) return (x.low() ^ x.low().like(0x8000)).as(x.type());
  if (op == Op::fabs) return (x.low() & 0x7fff).as(x.type());
  if (op == Op::is_fpclass) {
    // Promotion would turn a denormal into a normal number.
    return classify_bits(x.low(), type == kF16 ? 0x7c00 : 0x7f80, operands[1]);
  }
  // Rounding twice is harmless with over twice the precision, which fma needs an f64 for.
  const Type wide = op == Op::fma ? kF64 : kF32;
  const bool has_exponent = op == Op::ldexp || op == Op::powi;
  std::array<Term, 3> promoted;
  for (size_t i = 0; i < operands.size(); ++i) {
    promoted[i] = has_exponent && i == 1 ? operands[i] : resize(operands[i], type, wide);
  }
  if (op == Op::fma && type == kBF16)
    return resize(multiply_add_to_odd(promoted[0], promoted[1], promoted[2]), wide, type);
  const Term result = lower(op, wide, {promoted.data(), operands.size()}, imm);
  return result && result.type() == wide ? resize(result, wide, type) : result;
}

Term Floats::lower(Op op, Type type, std::span<const Term> operands, uint64_t imm) const {
  const Term a = operands[0];
  const Term b = operands.size() > 1 ? operands[1] : Term{};
  Folder& folder = *a.folder;
  if (op == Op::copysign) return copysign(a, b);
  if (!computes_in(op, type)) return promote(op, type, operands, imm);
  const auto ulps = std::bit_cast<float>(static_cast<uint32_t>(imm));
  const bool is_f64 = type == kF64;
  switch (op) {
    case Op::fadd:
    case Op::fsub:
    case Op::fmul:
    case Op::fma:
    case Op::fneg:
    case Op::fabs:
    case Op::minnum:
    case Op::maxnum:
    case Op::rcp:
    case Op::rsq:
    case Op::native_sqrt:
    case Op::fract:
    case Op::frexp_mant:
    case Op::trig_preop:
    case Op::div_fixup: return folder.emit(op, type, operands);
    case Op::native_exp2:
    case Op::native_log2:
    case Op::native_sin:
    case Op::native_cos:
    case Op::fmed3: return is_f64 ? Term{} : folder.emit(op, type, operands);
    case Op::fcmp: {
      const auto predicate = static_cast<Predicate>(imm);
      if (predicate == Predicate::f_false || predicate == Predicate::f_true) {
        return folder.constant(kI1, predicate == Predicate::f_true ? 1 : 0);
      }
      return compare(predicate, a, b);
    }
    case Op::is_fpclass: return folder.emit(op, kI1, operands);
    case Op::frexp_exp: {
      const Term exponent = convert(op, a, kI32);
      return type == kF16 ? sign_extend(exponent, 16) : exponent;
    }
    case Op::ldexp:
      // The 16-bit instruction reads a 16-bit exponent.
      return ldexp(a, type == kF16 && !b.known().fits_signed(16)
                          ? apply(Op::smin, apply(Op::smax, b, b.like(-64)), b.like(64))
                          : b);
    case Op::fmuladd: return multiply_add(a, b, operands[2]);
    case Op::canonicalize: return a * 1.0;
    case Op::minimum:
    case Op::maximum:
      return select(compare(Predicate::f_uno, a, b),
                    a.like(std::numeric_limits<double>::quiet_NaN()),
                    apply(op == Op::minimum ? Op::minnum : Op::maxnum, a, b));
    case Op::floor:
    case Op::ceil:
    case Op::ftrunc:
    case Op::rint:
    case Op::round: return round_to_integer(op, a);
    case Op::fdiv: return divide(a, b, ulps);
    case Op::sqrt: return square_root(a, ulps);
    case Op::powi: return integer_power(a, b);
    case Op::log2:
    case Op::log:
    case Op::log10: return is_f64 ? Term{} : logarithm(op, a);
    case Op::exp2:
    case Op::exp:
    case Op::exp10: return is_f64 ? Term{} : exponential(op, a);
    case Op::pow: return is_f64 ? Term{} : power(a, b);
    case Op::sin:
    case Op::cos: return is_f64 ? Term{} : trigonometric(op, a);
    default: return {};
  }
}

}  // namespace wk::legalize
