// Narrow floats are computed as doubles. For + - * / and square roots, rounding twice is harmless,
// because a double has more than twice their precision (Figueroa, 1995).
#include "ir/fold_float.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "ir/two_over_pi.h"
#include "support/small_floats.h"

namespace wk::ir {
namespace {

uint64_t sign_bit(Type type) { return uint64_t{1} << (type.width() - 1); }

// A narrow product is exact. The sum is rounded to odd, which a second rounding cannot spoil.
double fused_multiply_add(Type type, double a, double b, double c) {
  const double sum = std::fma(a, b, c);
  if (type == kF64 || !std::isfinite(sum) || (std::bit_cast<uint64_t>(sum) & 1) != 0) return sum;
  const double product = a * b;
  const double rounded_c = sum - product;
  const double error = (product - (sum - rounded_c)) + (c - rounded_c);
  return error == 0 ? sum : std::nextafter(sum, std::copysign(HUGE_VAL, error));
}

// These two pass over a NaN, and put -0 below +0.
double lesser(double a, double b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}
double greater(double a, double b) {
  return std::isnan(b) || a > b || (a == b && std::signbit(b)) ? a : b;
}

double median(double a, double b, double c) {
  if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return lesser(lesser(a, b), c);
  return greater(lesser(a, b), lesser(greater(a, b), c));
}

// Patches a quotient where the division is a special case.
double fixed_quotient(double quotient, double denominator, double numerator) {
  if (!std::isfinite(denominator) || !std::isfinite(numerator) || denominator == 0 ||
      numerator == 0) {
    return numerator / denominator;
  }
  const bool is_negative = std::signbit(numerator) != std::signbit(denominator);
  return std::copysign(std::isnan(quotient) ? HUGE_VAL : quotient, is_negative ? -1.0 : 1.0);
}

// The bit's number in is_fpclass's mask: two kinds of NaN, then from -infinity up to +infinity.
unsigned class_of(Type type, uint64_t bits) {
  const uint64_t magnitude = bits & ~sign_bit(type);
  const uint64_t infinity = float_bits(type, HUGE_VAL);
  const uint64_t least_normal = infinity & -infinity;
  if (magnitude > infinity) return (magnitude & least_normal >> 1) != 0 ? 1 : 0;
  const unsigned rank = magnitude == infinity       ? 3
                        : magnitude >= least_normal ? 2
                        : magnitude != 0            ? 1
                                                    : 0;
  return bits == magnitude ? 6 + rank : 5 - rank;
}

bool holds(Predicate predicate, double a, double b) {
  const unsigned outcome = a == b ? 0 : a > b ? 1 : a < b ? 2 : 3;
  return (static_cast<unsigned>(predicate) >> outcome & 1) != 0;
}

double radians(double turns) { return 2 * std::numbers::pi * std::remainder(turns, 1); }

// The bits of 2/π that still matter to the fraction of angle * 2/π, in segments of 53. For the
// largest angles the result is scaled up, to keep it from underflowing.
double reduction_segment(uint64_t angle, uint64_t segment) {
  constexpr int kLeastExponent = -1074;
  const auto exponent = static_cast<int>(angle >> 52 & 0x7ff);
  const int skipped = static_cast<int>(segment & 31) * 53 + std::max(0, exponent - 1077);
  const int scale = -53 - skipped + (exponent >= 1968 ? 128 : 0);
  const int lost = std::clamp(kLeastExponent - scale, 0, 53);  // It rounds toward zero.
  return std::ldexp(static_cast<double>(two_over_pi_bits(skipped) >> lost), scale + lost);
}

std::optional<double> compute(Op op, Type type, std::span<const uint64_t> operands) {
  const double a = float_value(type, operands[0]);
  const double b = operands.size() > 1 ? float_value(type, operands[1]) : 0;
  const double c = operands.size() > 2 ? float_value(type, operands[2]) : 0;
  int exponent = 0;
  switch (op) {
    case Op::fadd: return a + b;
    case Op::fsub: return a - b;
    case Op::fmul: return a * b;
    case Op::fdiv: return a / b;
    case Op::frem: return std::fmod(a, b);
    case Op::fma:
    case Op::fmuladd: return fused_multiply_add(type, a, b, c);
    case Op::fptrunc:
    case Op::fpext: return a;
    case Op::canonicalize: return std::isnan(a) ? a + a : a;
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::ftrunc: return std::trunc(a);
    case Op::rint: return std::nearbyint(a);
    case Op::round: return std::round(a);
    case Op::minnum: return lesser(a, b);
    case Op::maxnum: return greater(a, b);
    case Op::minimum: return std::isunordered(a, b) ? a + b : lesser(a, b);
    case Op::maximum: return std::isunordered(a, b) ? a + b : greater(a, b);
    case Op::fmed3: return median(a, b, c);
    case Op::ldexp: return std::ldexp(a, static_cast<int32_t>(operands[1]));
    case Op::frexp_mant: return std::frexp(a, &exponent);
    case Op::fract: return std::min(a - std::floor(a), float_value(type, float_bits(type, 1) - 1));
    case Op::div_fixup: return fixed_quotient(a, b, c);
    case Op::trig_preop: return reduction_segment(operands[0], operands[1]);
    case Op::rcp: return 1 / a;
    case Op::rsq: return 1 / std::sqrt(a);
    case Op::sqrt:
    case Op::native_sqrt: return std::sqrt(a);
    case Op::exp: return std::exp(a);
    case Op::exp2:
    case Op::native_exp2: return std::exp2(a);
    case Op::exp10: return std::pow(10, a);
    case Op::log: return std::log(a);
    case Op::log2:
    case Op::native_log2: return std::log2(a);
    case Op::log10: return std::log10(a);
    case Op::pow: return std::pow(a, b);
    case Op::powi: return std::pow(a, static_cast<int32_t>(operands[1]));
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::native_sin: return std::sin(radians(a));
    case Op::native_cos: return std::cos(radians(a));
    default: return std::nullopt;
  }
}

}  // namespace

double float_value(Type type, uint64_t bits) {
  switch (type.kind()) {
    case TypeKind::half: return half_to_float(bits);
    case TypeKind::bfloat: return bfloat_to_float(bits);
    case TypeKind::f32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
    default: return std::bit_cast<double>(bits);
  }
}

uint64_t float_bits(Type type, double number) {
  switch (type.kind()) {
    case TypeKind::half: return to_half(number);
    case TypeKind::bfloat: return to_bfloat(number);
    case TypeKind::f32: return std::bit_cast<uint32_t>(static_cast<float>(number));
    default: return std::bit_cast<uint64_t>(number);
  }
}

std::optional<uint64_t> fold_float(Op op, Type result, Type operand,
                                   std::span<const uint64_t> operands, uint64_t imm) {
  const uint64_t sign = sign_bit(operand);
  const auto value = [&](size_t index) { return float_value(operand, operands[index]); };
  switch (op) {
    case Op::fneg: return operands[0] ^ sign;
    case Op::fabs: return operands[0] & ~sign;
    case Op::copysign: return (operands[0] & ~sign) | (operands[1] & sign);
    case Op::fcmp: return holds(static_cast<Predicate>(imm), value(0), value(1)) ? 1 : 0;
    case Op::is_fpclass: return operands[1] >> class_of(operand, operands[0]) & 1;
    case Op::cvt_pkrtz:
      return to_half_toward_zero(value(0)) | uint64_t{to_half_toward_zero(value(1))} << 16;
    case Op::frexp_exp: {
      int exponent = 0;
      if (std::isfinite(value(0))) std::frexp(value(0), &exponent);
      return exponent & low_bits(result.width());
    }
    default: break;
  }
  const std::optional<double> number = compute(op, operand, operands);
  if (!number) return std::nullopt;
  return float_bits(result, *number);
}

}  // namespace wk::ir
