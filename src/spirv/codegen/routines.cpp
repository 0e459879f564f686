// The operations that need many steps to round as IEEE 754 says.
#include "ir/two_over_pi.h"
#include "legalize/floats.h"
#include "spirv/codegen/float_bits.h"
#include "spirv/codegen/portable.h"
#include "support/two_sum.h"

namespace wk::spirv {
namespace {

using ir::kF32;
using ir::kF64;
using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Predicate;

// A rounded result, and what it lacks.
struct Exact {
  Term value;
  Term error;
};

Exact exact_sum(Term a, Term b) { return two_sum<Exact>(a, b); }

// Dekker's product of two f64 mantissas, from halves of 26 bits.
Exact exact_product(Term a, Term b) {
  const auto split = [](Term x) {
    const Term head = ((x.as(kI64) + (1 << 26)) & -(int64_t{1} << 27)).as(kF64);
    return Exact{head, x - head};
  };
  const auto [a1, a2] = split(a);
  const auto [b1, b2] = split(b);
  const Term product = a * b;
  return {product, a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2};
}

// 1 if the true magnitude is above the rounded one, -1 if below, and 0 if they are equal.
Term direction(const Exact& x) {
  const Term away = sign_mask(x.value.high() ^ x.error.high()) | 1;
  return sext64(select(compare(Predicate::f_one, x.error, 0.0), away, away.like(0)));
}

// An inexact sum gets an odd last bit, which a second rounding cannot spoil.
Term sum_rounded_to_odd(Term a, Term b) {
  const Exact sum = exact_sum(a, b);
  const Term bits = sum.value.as(kI64);
  return select(compare(Predicate::eq, bits.low() & 1, 0), bits + direction(sum), bits).as(kF64);
}

Term fma_f32(Term a, Term b, Term c) {
  const auto wide = [](Term x) { return convert(Op::fpext, x, kF64); };
  return convert(Op::fptrunc, sum_rounded_to_odd(wide(a) * wide(b), wide(c)), kF32);
}

// Boldo and Melquiond (2008), on mantissas so that no step overflows or underflows.
Term fma_f64(Term a, Term b, Term c) {
  constexpr int32_t kNegligible = 200;
  const FloatFormat format = FloatFormat::of(kF64);
  const FloatParts x(a);
  const FloatParts y(b);
  const FloatParts z(c);
  const Term scale = x.exponent + y.exponent - 2 * (format.bias() - 1);
  const Term gap = z.exponent - (format.bias() - 1) - scale;
  const Term factor = zext64(clamp(gap, -kNegligible, kNegligible) + format.bias()) << 52;

  const Exact product = exact_product(x.mantissa, y.mantissa);
  const Exact head = exact_sum(product.value, z.mantissa * factor.as(kF64));
  const Exact total = exact_sum(head.value, sum_rounded_to_odd(head.error, product.error));
  const FloatParts sum(total.value);
  const Term magnitude =
      round_and_pack(format, (sum.significand << 2) + direction(total), 2, sum.exponent + scale);

  Term result = select(sum.is_special, z.mantissa + product.value, (magnitude | sum.sign).as(kF64));
  result = select(compare(Predicate::f_oeq, total.value, 0.0), total.value, result);
  result = select(~z.is_special & compare(Predicate::sgt, gap, kNegligible), c, result);
  return select(x.is_special | y.is_special, product.value + c, result);
}

// The device's quotient is a few ulps off. The remainder, in integers, says how many.
Term divide(Term a, Term b) {
  const FloatFormat format = FloatFormat::of(a.type());
  const FloatParts x(a);
  const FloatParts y(b);
  const Term is_less = compare(Predicate::ult, x.significand, y.significand);
  const Term doubling = select(is_less, a.folder->i32(1), a.folder->i32(0));
  const Term divisor = legalize::fabs(y.mantissa);
  Term inverse = apply(Op::rcp, divisor);
  // Vulkan promises no more precision for f64 than for f32.
  for (int step = 0; step < 2 && a.type() == kF64; ++step) {
    inverse = inverse + inverse * (a.like(1.0) - divisor * inverse);
  }
  const Term estimate = legalize::fabs(x.mantissa) * select(is_less, inverse + inverse, inverse);

  Term quotient = (estimate.as(format.bits) - (format.bias() - 1) * format.unit()) << 2;
  Term remainder =
      (x.significand << (doubling + (format.fraction_bits + 2))) - quotient * y.significand;
  const auto leading = [&](Term n) {
    return convert(Op::sitofp, ashr(n, format.fraction_bits - 23).low(), kF32);
  };
  Term error =
      convert(Op::fptosi,
              apply(Op::rint, leading(remainder) * apply(Op::rcp, leading(y.significand))), kI32);
  if (format.bits == kI64) error = sext64(error);
  remainder = remainder - error * y.significand;
  quotient = quotient + error + sign_mask(remainder);
  quotient = select(compare(Predicate::ne, remainder, 0), quotient | 1, quotient);

  const Term exponent = x.exponent - y.exponent - doubling + format.bias();
  const Term bits = round_and_pack(format, quotient, 2, exponent) | (x.sign ^ y.sign);
  return select(x.is_special | y.is_special, special_quotient(a, b), bits.as(a.type()));
}

// As ir::fold_scalar() defines trig_preop.
Term reduction_segment(Term angle, Term segment) {
  constexpr unsigned kTableWords = 38;
  const Term exponent = angle.high() >> 20 & 0x7ff;
  const Term skipped = (segment & 31) * 53 + apply(Op::smax, exponent - 1077, exponent.like(0));
  std::array words{segment.like(0), segment.like(0), segment.like(0)};
  for (unsigned first = 0; first < kTableWords; ++first) {
    const Term starts_here = compare(Predicate::eq, skipped >> 5, first);
    for (unsigned i = 0; i < words.size(); ++i) {
      const Term word = segment.like(ir::two_over_pi_bits(32 * (first + i)) >> 21);
      words[i] = select(starts_here, word, words[i]);
    }
  }
  const Term shift = skipped & 31;
  const Term window = join(words[1], words[0]) << shift | (zext64(words[2]) << shift) >> 32;
  const Term is_huge = compare(Predicate::uge, exponent, 1968);
  const Term scale = select(is_huge, segment.like(128 - 53), segment.like(-53)) - skipped;
  const Term lost = clamp(scale.like(-1074) - scale, 0, 53);
  const Term bits = window >> 11 >> lost;
  const auto number = [](Term word) { return convert(Op::uitofp, word, kF64); };
  return legalize::ldexp(number(bits.high()) * 0x1p32 + number(bits.low()), scale + lost);
}

}  // namespace

bool is_routine(const ir::Body& body, ir::Value v) {
  switch (body.op(v)) {
    case Op::fma:
    case Op::trig_preop: return true;
    case Op::fdiv: return body.imm(v) != kNative;
    case Op::fpext: return body.type(v) == kF32;
    case Op::fptrunc: return body.type(v) == ir::kF16;
    default: return false;
  }
}

std::vector<ir::Type> routine_parameters(Op op, ir::Type result) {
  switch (op) {
    case Op::fpext: return {ir::kF16};
    case Op::fptrunc: return {kF32};
    case Op::trig_preop: return {result, kI32};
    default: return std::vector(op == Op::fma ? 3 : 2, result);
  }
}

Term define_routine(Op op, std::span<const Term> operands) {
  if (op == Op::fpext) return half_to_single(operands[0]);
  if (op == Op::fptrunc) return single_to_half(operands[0], false);
  if (op == Op::fdiv) return divide(operands[0], operands[1]);
  if (op == Op::trig_preop) return reduction_segment(operands[0], operands[1]);
  return (operands[0].type() == kF32 ? fma_f32 : fma_f64)(operands[0], operands[1], operands[2]);
}

}  // namespace wk::spirv
