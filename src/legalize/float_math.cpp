// Division, square root and the elementary functions, from the chip's approximations. Those are
// good to about one ulp, and in f32 they read and write denormals as zero.
#include <cmath>
#include <limits>
#include <numbers>

#include "legalize/floats.h"
#include "support/small_floats.h"

namespace wk::legalize {
namespace {

using ir::Flag;
using ir::kF16;
using ir::kF32;
using ir::kF64;
using ir::kI32;
using ir::Op;
using ir::Predicate;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLeastNormal = 0x1p-126;
constexpr uint32_t kZeroOrPositiveInfinity = 0x260;  // Classes, as is_fpclass numbers them.

double number_of(Term constant) {
  if (constant.type() == kF64) return std::bit_cast<double>(constant.imm());
  if (constant.type() == kF16) return half_to_float(constant.imm());
  return std::bit_cast<float>(static_cast<uint32_t>(constant.imm()));
}

bool allows(Term x, Flag flag) { return x.folder->fast_math().has(flag); }

// x * 2^exponent where the condition holds.
Term scale_if(Term condition, Term x, int exponent) {
  return ldexp(x, select(condition, x.folder->i32(exponent), x.folder->i32(0)));
}

Term unless_zero_or_infinite(Term x, Term result) {
  const Term special =
      x.folder->emit(Op::is_fpclass, ir::kI1, {x, x.folder->i32(kZeroOrPositiveInfinity)});
  return select(special, x, result);
}

// x * factor as a sum of two floats.
std::pair<Term, Term> multiply_precisely(Term x, double factor) {
  const double head = static_cast<float>(factor);
  const Term product = x * head;
  return {product, fma(x, x.like(factor - head), fma(x, x.like(head), -product))};
}

// Goldschmidt's iteration, then two corrections from the residual.
Term square_root_f64(Term x) {
  const ExactSteps exact(x);
  const Term tiny = compare(Predicate::f_olt, x, 0x1p-767);
  const Term scaled = scale_if(tiny, x, 256);
  const Term estimate = apply(Op::rsq, scaled);
  Term root = scaled * estimate;
  Term half_inverse = estimate * 0.5;
  const Term error = fma(-half_inverse, root, x.like(0.5));
  root = fma(root, error, root);
  half_inverse = fma(half_inverse, error, half_inverse);
  for (int step = 0; step < 2; ++step) root = fma(fma(-root, root, scaled), half_inverse, root);
  return unless_zero_or_infinite(scaled, scale_if(tiny, root, -128));
}

// The right root is the estimate or a neighbour, and the residuals' signs tell which.
Term square_root_f32(Term x) {
  const ExactSteps exact(x);
  const Term tiny = compare(Predicate::f_olt, x, 0x1p-96);
  const Term scaled = scale_if(tiny, x, 32);
  const Term estimate = apply(Op::native_sqrt, scaled);
  const Term below = (estimate.as(kI32) - 1).as(kF32);
  const Term above = (estimate.as(kI32) + 1).as(kF32);
  Term root =
      select(compare(Predicate::f_ole, fma(-below, estimate, scaled), 0.0), below, estimate);
  root = select(compare(Predicate::f_ogt, fma(-above, estimate, scaled), 0.0), above, root);
  return unless_zero_or_infinite(scaled, scale_if(tiny, root, -16));
}

}  // namespace

bool Floats::may_be_denormal(Term x) const {
  return x.type() == kF32 && !flushes_f32_ && x.op() != Op::fpext && x.op() != Op::frexp_mant &&
         x.op() != Op::sitofp && x.op() != Op::uitofp && x.op() != Op::native_sqrt;
}

Term Floats::divide(Term x, Term y, float ulps) const {
  const ir::Type type = x.type();
  const auto times = [&](Term factor) {
    return x.same(x.like(1.0)) ? factor : x.same(x.like(-1.0)) ? -factor : x * factor;
  };
  if (y.is_constant()) {
    const double divisor = number_of(y);
    const Term inverse = y.like(1 / divisor);
    int exponent = 0;
    const bool is_exact = std::abs(std::frexp(divisor, &exponent)) == 0.5;
    const double least = type == kF16 ? 0x1p-14 : type == kF32 ? kLeastNormal : 0x1p-1022;
    const double magnitude = std::abs(number_of(inverse));
    if ((is_exact || allows(x, Flag::arcp)) && magnitude >= least && magnitude < kInfinity) {
      return x * inverse;
    }
  }
  if (allows(x, Flag::afn) && type != kF64) return times(apply(Op::rcp, y));

  const bool approximate = allows(x, Flag::afn);
  const ExactSteps exact(x);
  if (approximate) {
    Term inverse = apply(Op::rcp, y);
    for (int step = 0; step < 2; ++step)
      inverse = fma(fma(-y, inverse, y.like(1.0)), inverse, inverse);
    const Term quotient = times(inverse);
    return fma(fma(-y, quotient, x), inverse, quotient);
  }
  if (type == kF16) {
    const Term wide_x = resize(x, kF16, kF32);
    const Term wide_y = resize(y, kF16, kF32);
    const Term inverse = apply(Op::rcp, wide_y);
    const Term first = wide_x * inverse;
    const Term quotient = fma(fma(-wide_y, first, wide_x), inverse, first);
    return apply(Op::div_fixup, resize(quotient, kF32, kF16), y, x);
  }
  // gfx6's frexp mishandles infinities.
  if (type == kF32 && ulps >= 2.5F && target_.generation() > Generation::gfx6) {
    const Term inverse = apply(Op::rcp, apply(Op::frexp_mant, y));
    const Term exponent = convert(Op::frexp_exp, y, kI32);
    if (x.is_constant() && std::abs(number_of(x)) == 1) return ldexp(times(inverse), -exponent);
    return ldexp(apply(Op::frexp_mant, x) * inverse, convert(Op::frexp_exp, x, kI32) - exponent);
  }
  return apply(Op::fdiv, x, y);
}

Term Floats::square_root(Term x, float ulps) const {
  if (x.type() == kF64) return square_root_f64(x);
  if (x.type() == kF16 || allows(x, Flag::afn)) return apply(Op::native_sqrt, x);
  if (ulps < 1) return square_root_f32(x);
  if (!may_be_denormal(x)) return apply(Op::native_sqrt, x);
  const Term tiny = compare(Predicate::f_olt, x, kLeastNormal);
  return scale_if(tiny, apply(Op::native_sqrt, scale_if(tiny, x, 32)), -16);
}

Term Floats::logarithm(Op op, Term x) const {
  const bool approximate = allows(x, Flag::afn);
  const bool finite = allows(x, Flag::ninf) && allows(x, Flag::nnan);
  const ExactSteps exact(x);
  const Term tiny = may_be_denormal(x) ? compare(Predicate::f_olt, x, kLeastNormal) : Term{};
  Term result = apply(Op::native_log2, tiny ? scale_if(tiny, x, 32) : x);
  const double factor = op == Op::log2  ? 1
                        : op == Op::log ? std::numbers::ln2
                                        : std::numbers::ln2 / std::numbers::ln10;
  if (op != Op::log2 && approximate) {
    result = result * factor;
  } else if (op != Op::log2) {
    const auto [head, tail] = multiply_precisely(result, factor);
    result = finite
                 ? head + tail
                 : select(compare(Predicate::f_olt, fabs(result), kInfinity), head + tail, result);
  }
  return tiny ? result - select(tiny, x.like(32 * factor), x.like(0.0)) : result;
}

Term Floats::exponential(Op op, Term x) const {
  const bool approximate = allows(x, Flag::afn);
  const ExactSteps exact(x);
  const double factor =
      op == Op::exp ? std::numbers::log2e : std::numbers::ln10 / std::numbers::ln2;
  if (op == Op::exp2 || approximate) {
    if (op != Op::exp2) x = x * factor;
    if (x.type() == kF16 || flushes_f32_) return apply(Op::native_exp2, x);
    const Term tiny = compare(Predicate::f_olt, x, -126.0);
    return scale_if(tiny, apply(Op::native_exp2, x + select(tiny, x.like(64.0), x.like(0.0))), -64);
  }
  const auto [head, tail] = multiply_precisely(x, factor);
  const Term whole = apply(Op::rint, head);
  Term result =
      ldexp(apply(Op::native_exp2, head - whole + tail), convert(Op::fptosi, whole, kI32));
  result = select(compare(Predicate::f_olt, x, -151 / factor), x.like(0.0), result);
  return select(compare(Predicate::f_ogt, x, 129 / factor), x.like(kInfinity), result);
}

Term Floats::power(Term x, Term y) const {
  const Term magnitude = exponential(Op::exp2, y * logarithm(Op::log2, fabs(x)));
  const Term one = x.like(1.0);
  const auto is_whole = [](Term n) { return compare(Predicate::f_oeq, apply(Op::ftrunc, n), n); };
  Term result = select(compare(Predicate::f_oeq, fabs(x), one) & compare(Predicate::f_ord, y, y),
                       one, magnitude);
  result = select(is_whole(y) & ~is_whole(y * 0.5), copysign(result, x), result);
  const Term has_no_value =
      compare(Predicate::f_olt, x, 0.0) & compare(Predicate::f_ogt, x, -kInfinity) & ~is_whole(y);
  result = select(has_no_value, x.like(std::numeric_limits<double>::quiet_NaN()), result);
  return select(compare(Predicate::f_oeq, y, 0.0) | compare(Predicate::f_oeq, x, one), one, result);
}

Term Floats::integer_power(Term x, Term exponent) const {
  if (!exponent.is_constant()) {
    return x.type() == kF32 ? power(x, convert(Op::sitofp, exponent, kF32)) : Term{};
  }
  const int64_t power = wk::sign_extend(exponent.imm(), 32);
  Term result = x.like(1.0);
  for (uint64_t rest = std::abs(power); rest != 0; rest >>= 1, x = x * x) {
    if ((rest & 1) != 0) result = result.same(x.like(1.0)) ? x : result * x;
  }
  return power < 0 ? divide(x.like(1.0), result, 0) : result;
}

Term Floats::trigonometric(Op op, Term x) const {
  Term turns = x * (0.5 * std::numbers::inv_pi);
  // Older chips take only a few hundred turns.
  if (target_.generation() <= Generation::gfx8) turns = apply(Op::fract, turns);
  return apply(op == Op::sin ? Op::native_sin : Op::native_cos, turns);
}

}  // namespace wk::legalize
