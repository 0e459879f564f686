#include "spirv/codegen/float_bits.h"

#include "legalize/floats.h"

namespace wk::spirv {
namespace {

using ir::kF32;
using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Predicate;

Term widen(Term x, ir::Type type) { return type == kI64 ? zext64(x) : x; }

Term leading_zeros(Term x) {
  if (x.type() == kI32) return apply(Op::ctlz, x);
  return apply(Op::umin, apply(Op::ctlz, x.high()), apply(Op::ctlz, x.low()) | 32);
}

// `exponent` is that of a normal number.
Term power_of_two(Term exponent, ir::Type type) {
  const FloatFormat format = FloatFormat::of(type);
  return (widen(exponent + format.bias(), format.bits) << format.fraction_bits).as(type);
}

}  // namespace

FloatFormat FloatFormat::of(ir::Type type) {
  if (type == ir::kF64) return {kI64, 52, 11};
  return type == kF32 ? FloatFormat{kI32, 23, 8} : FloatFormat{kI32, 10, 5};
}

FloatParts::FloatParts(Term x) {
  const FloatFormat format = FloatFormat::of(x.type());
  const Term bits = x.as(format.bits);
  const Term magnitude = bits & (format.sign() - 1);
  const Term zeros = leading_zeros(magnitude);
  const Term shift = apply(Op::smax, zeros - format.exponent_bits, zeros.like(0));
  const Term normalized = magnitude << shift;
  const Term fraction = normalized & (format.unit() - 1);
  sign = bits & format.sign();
  is_special = compare(Predicate::uge, magnitude - 1, format.infinity() - 1);
  significand = fraction | format.unit();
  exponent = (normalized >> format.fraction_bits).low() - shift;
  mantissa =
      select(is_special, x, (sign | fraction | (format.bias() - 1) * format.unit()).as(x.type()));
}

Term clamp(Term x, int32_t least, int32_t most) {
  return apply(Op::smin, apply(Op::smax, x, x.like(least)), x.like(most));
}

Term round_and_pack(const FloatFormat& format, Term significand, unsigned extra, Term exponent) {
  const auto most_lost = static_cast<int32_t>(format.fraction_bits + 2);
  const Term shift = clamp(exponent.like(1) - exponent, 0, most_lost) + extra;
  const Term below_half = (significand.like(1) << (shift - 1)) - 1;
  const Term rounded = (significand + below_half + (significand >> shift & 1)) >> shift;
  // The implicit bit, and any carry out of the fraction, add to the exponent.
  const Term field = clamp(exponent - 1, 0, 2 * format.bias() - 1);
  return select(compare(Predicate::sgt, exponent, 2 * format.bias()),
                significand.like(format.infinity()),
                rounded + (widen(field, format.bits) << format.fraction_bits));
}

Term special_quotient(Term x, Term y) {
  const FloatFormat format = FloatFormat::of(x.type());
  const Term top = x.as(format.bits) & (format.sign() - 1);
  const Term bottom = y.as(format.bits) & (format.sign() - 1);
  const Term infinity = top.like(format.infinity());
  const Term has_no_value = compare(Predicate::eq, top, bottom) |
                            compare(Predicate::ugt, top, infinity) |
                            compare(Predicate::ugt, bottom, infinity);
  const Term size = select(compare(Predicate::ugt, top, bottom), infinity, top.like(0));
  const Term sign = (x.as(format.bits) ^ y.as(format.bits)) & format.sign();
  return select(has_no_value, infinity | format.unit() / 2, size | sign).as(x.type());
}

Term half_to_single(Term half) {
  const Term magnitude = half.low() & 0x7fff;
  const Term denormal = (convert(Op::uitofp, magnitude, kF32) * 0x1p-24).as(kI32);
  const Term rebias = select(compare(Predicate::uge, magnitude, 0x7c00), magnitude.like(224 << 23),
                             magnitude.like(112 << 23));
  const Term bits =
      select(compare(Predicate::ult, magnitude, 0x400), denormal, (magnitude << 13) + rebias);
  return (bits | (half.low() & 0x8000) << 16).as(kF32);
}

// A denormal f32 is far below any half, so it need not be normalized.
Term single_to_half(Term x, bool toward_zero) {
  const Term magnitude = x.low() & 0x7fffffff;
  const Term significand = (magnitude & 0x7fffff) | 0x800000;
  const Term exponent = (magnitude >> 23) - 112;
  Term bits = round_and_pack(FloatFormat::of(ir::kF16), significand, 13, exponent);
  if (toward_zero) {
    bits = select(compare(Predicate::ugt, half_to_single(bits).low(), magnitude), bits - 1, bits);
  }
  const Term not_a_number = (magnitude >> 13 & 0x3ff) | 0x7e00;
  return select(compare(Predicate::ugt, magnitude, 0x7f800000), not_a_number, bits) |
         (x.low() >> 16 & 0x8000);
}

// The largest step comes last, so an earlier one rounds only where the result is zero anyway.
Term scale_by_power_of_two(Term x, Term exponent) {
  const legalize::ExactSteps exact(x);
  const int bias = FloatFormat::of(x.type()).bias();
  const auto is_one_step = [&](Term n) { return clamp(n, 1 - bias, bias).same(n); };
  if (exponent.op() == Op::select && is_one_step(exponent.operand(1)) &&
      is_one_step(exponent.operand(2))) {
    return x * power_of_two(exponent, x.type());
  }
  std::array<Term, 3> steps;
  for (Term& step : steps) exponent = exponent - (step = clamp(exponent, 1 - bias, bias));
  for (size_t i = steps.size(); i-- > 0;) {
    if (!steps[i].is(0)) x = x * power_of_two(steps[i], x.type());
  }
  return x;
}

}  // namespace wk::spirv
