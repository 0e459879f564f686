#include "spirv/codegen/portable.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "legalize/floats.h"
#include "spirv/codegen/float_bits.h"

namespace wk::spirv {
namespace {

using ir::kF32;
using ir::kI32;
using ir::Op;
using ir::Predicate;
using legalize::ExactSteps;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Term native(Op op, ir::List<Term> operands) {
  return operands[0].folder->emit(op, operands[0].type(), operands, kNative);
}

bool is_nonzero_constant(Term x) {
  return x.is_constant() && (x.imm() & (FloatFormat::of(x.type()).sign() - 1)) != 0;
}

bool is_zero(Term x) { return x.is_constant() && !is_nonzero_constant(x); }

// Lavapipe takes x * 0 for 0 and x + 0 for x, even when it is told to keep NaNs and signed zeros.
Term with_zero(Op op, Term a, Term b) {
  if (is_zero(a) && op == Op::fsub) return with_zero(Op::fadd, -b, a);
  if (is_zero(a)) std::swap(a, b);
  if (!is_zero(b) || a.folder->fast_math().has_all({ir::Flag::nsz, ir::Flag::nnan})) return {};
  if (op != Op::fmul)
    return (b.imm() == 0) == (op == Op::fadd)
               ? select(compare(Predicate::f_oeq, a, 0.0), a.like(0.0), a)
               : a;
  const FloatFormat format = FloatFormat::of(a.type());
  const Term zero = ((a.as(format.bits) & format.sign()) ^ b.as(format.bits)).as(a.type());
  return select(compare(Predicate::f_olt, legalize::fabs(a), kInfinity), zero,
                a.like(std::nan("")));
}

Term fma_with_zero(Term a, Term b, Term c) {
  if (is_zero(a) || is_zero(b)) return a * b + c;
  if (!is_zero(c)) return {};
  const Term product = a * b;
  return select(compare(Predicate::f_oeq, a, 0.0) | compare(Predicate::f_oeq, b, 0.0), product + c,
                product);
}

// The device may give either of two zeros, where the negative one is the lesser.
Term extremum(Op op, Term a, Term b) {
  const Term result = native(op, {a, b});
  if (a.folder->fast_math().has(ir::Flag::nsz) || is_nonzero_constant(b)) return result;
  const ir::Type bits = FloatFormat::of(a.type()).bits;
  const Term merged = apply(op == Op::minnum ? Op::bit_or : Op::bit_and, a.as(bits), b.as(bits));
  return select(compare(Predicate::f_oeq, a, b), merged.as(a.type()), result);
}

Term median(Term a, Term b, Term c) {
  const Term lesser = apply(Op::minnum, a, b);
  const Term has_nan = compare(Predicate::f_uno, a, b) | compare(Predicate::f_uno, c, c);
  return select(has_nan, apply(Op::minnum, lesser, c),
                apply(Op::maxnum, lesser, apply(Op::minnum, apply(Op::maxnum, a, b), c)));
}

Term fraction_of(Term x) {
  const Term rest = x - apply(Op::floor, x);
  return select(compare(Predicate::f_oge, rest, 1.0), x.with_bits(x.like(1.0).imm() - 1), rest);
}

Term fix_quotient(Term quotient, Term denominator, Term numerator) {
  const FloatParts top(numerator);
  const FloatParts bottom(denominator);
  const Term magnitude =
      select(compare(Predicate::f_uno, quotient, quotient), quotient.like(kInfinity), quotient);
  return select(top.is_special | bottom.is_special, special_quotient(numerator, denominator),
                legalize::copysign(magnitude, (top.sign ^ bottom.sign).as(quotient.type())));
}

// The sum of coefficient(k) * x^k for k below `count`.
template <class Coefficient>
Term polynomial(Term x, int count, Coefficient coefficient) {
  Term sum = x.like(coefficient(count - 1));
  for (int k = count - 2; k >= 0; --k) sum = apply(Op::fmuladd, sum, x, x.like(coefficient(k)));
  return sum;
}

// AMD's instructions are good to an ulp, and device libraries count on it. Vulkan promises only
// three for a square root, 3 + 2|x| for exp2, and absolute errors for log2, sin and cos.

Term square_root(Term x) {
  const ExactSteps exact(x);
  const Term root = native(Op::native_sqrt, {x});
  const Term residual = apply(Op::fmuladd, -root, root, x);
  const Term better = root + native(Op::fdiv, {residual, root + root});
  return select(compare(Predicate::f_olt, legalize::fabs(better), kInfinity), better, root);
}

Term exponential(Term x) {
  const ExactSteps exact(x);
  const Term bounded = native(Op::minnum, {native(Op::maxnum, {x, x.like(-160.0)}), x.like(160.0)});
  const Term whole = apply(Op::rint, bounded);
  const Term power = polynomial(bounded - whole, 8, [](int k) {
    return std::pow(std::numbers::ln2, k) / std::tgamma(k + 1);
  });
  return select(compare(Predicate::f_uno, x, x), x,
                legalize::ldexp(power, convert(Op::fptosi, whole, kI32)));
}

// ln(1 + f) = 2 atanh(s) with s = f / (2 + f). Its leading part is cut to 12 bits, so that the
// product with the leading part of log2(e) is exact.
Term logarithm(Term x) {
  const ExactSteps exact(x);
  const FloatParts parts(x);
  const Term is_low = compare(Predicate::f_olt, parts.mantissa, std::numbers::sqrt2 / 2);
  const Term f = select(is_low, parts.mantissa * 2.0, parts.mantissa) - 1.0;
  const Term exponent = parts.exponent - select(is_low, x.folder->i32(127), x.folder->i32(126));
  const Term s = native(Op::fdiv, {f, f + 2.0});
  const Term series = s * s * polynomial(s * s, 5, [](int k) { return 2.0 / (2 * k + 3); });
  const Term half_square = f * f * 0.5;
  const Term head = ((f - half_square).low() & 0xfffff000).as(kF32);
  const Term tail = f - head - half_square + s * (half_square + series);
  constexpr double kLog2eHead = 0x1.716p0;
  const Term small = (tail + head) * (std::numbers::log2e - kLog2eHead) + tail * kLog2eHead;
  Term result = small + head * kLog2eHead + convert(Op::sitofp, exponent, kF32);
  result = select(parts.is_special, x, result);
  result = select(compare(Predicate::f_olt, x, 0.0), x.like(std::nan("")), result);
  return select(compare(Predicate::f_oeq, x, 0.0), x.like(-kInfinity), result);
}

Term sine_of_turns(Op op, Term turns) {
  const ExactSteps exact(turns);
  const Term rest =
      select(compare(Predicate::f_oeq, turns, 0.0), turns, turns - apply(Op::rint, turns));
  const Term size = legalize::fabs(rest);
  const Term x = op == Op::native_cos
                     ? size.like(0.25) - size
                     : select(compare(Predicate::f_ogt, size, 0.25),
                              legalize::copysign(size.like(0.5) - size, rest), rest);
  return x * polynomial(x * x, 7, [](int k) {
           return std::pow(-1, k) * std::pow(2 * std::numbers::pi, 2 * k + 1) /
                  std::tgamma(2 * k + 2);
         });
}

// Each byte of `selectors` picks a byte of the pair, a sign, zero or all ones.
Term permute_bytes(Term high, Term low, Term selectors) {
  const Term pair = join(low, high);
  Term result = low.like(0);
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const Term selector = selectors >> shift & 0xff;
    const Term sign = sign_mask((pair >> ((selector << 4) - 112 - 8)).low() << 24);
    const Term fixed = select(compare(Predicate::eq, selector, 12), low.like(0), low.like(0xff));
    const Term byte = select(compare(Predicate::ult, selector, 8), (pair >> (selector << 3)).low(),
                             select(compare(Predicate::ult, selector, 12), sign, fixed));
    result = result | (byte & 0xff) << shift;
  }
  return result;
}

Term funnel_right(Term high, Term low, Term amount) { return low >> amount | high << 1 << ~amount; }

}  // namespace

Term rewrite_for_vulkan(legalize::Folder& folder, Op op, ir::Type type,
                        std::span<const Term> operands, uint64_t imm) {
  if (imm != 0) return {};
  const Term a = operands[0];
  const Term b = operands[operands.size() > 1 ? 1 : 0];
  const Term c = operands.back();
  switch (op) {
    case Op::fadd:
    case Op::fsub:
    case Op::fmul: return with_zero(op, a, b);
    case Op::fma: return fma_with_zero(a, b, c);
    case Op::pack16: return (a & 0xffff) | b << 16;
    case Op::fshr: return funnel_right(a, b, c);
    case Op::alignbyte: return funnel_right(a, b, c << 3);
    case Op::perm: return permute_bytes(a, b, c);
    case Op::mul_u24: return zero_extend(a, 24) * zero_extend(b, 24);
    case Op::mul_i24: return sign_extend(a, 24) * sign_extend(b, 24);
    case Op::sffbh: return apply(Op::ctlz, a ^ sign_mask(a));
    case Op::cvt_pkrtz: return single_to_half(a, true) | single_to_half(b, true) << 16;
    case Op::is_fpclass: {
      const FloatFormat format = FloatFormat::of(a.type());
      return classify_bits(a.as(format.bits), format.infinity(), b);
    }
    case Op::frexp_mant: return FloatParts(a).mantissa;
    case Op::frexp_exp: {
      const FloatParts parts(a);
      return select(parts.is_special, folder.i32(0),
                    parts.exponent - (FloatFormat::of(a.type()).bias() - 1));
    }
    case Op::ldexp: return scale_by_power_of_two(a, b);
    case Op::minnum:
    case Op::maxnum: return extremum(op, a, b);
    case Op::fmed3: return median(a, b, c);
    case Op::fract: return fraction_of(a);
    case Op::div_fixup: return fix_quotient(a, b, c);
    case Op::rcp: return native(Op::fdiv, {a.like(1.0), a});
    case Op::native_sqrt: return type == kF32 ? square_root(a) : Term{};
    case Op::native_exp2: return exponential(a);
    case Op::native_log2: return logarithm(a);
    case Op::native_sin:
    case Op::native_cos: return sine_of_turns(op, a);
    default: return {};
  }
}

}  // namespace wk::spirv
