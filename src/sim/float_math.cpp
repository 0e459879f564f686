#include "sim/float_math.h"

#include <array>

namespace wk::sim {
namespace {

#ifdef __SIZEOF_FLOAT128__
using Quadruple = __float128;
#else
using Quadruple = long double;
#endif

template <class Float>
struct Format {
  using Limits = std::numeric_limits<Float>;
  using Wide = std::conditional_t<sizeof(Float) == 4, double, Quadruple>;

  static constexpr int kFractionBits = Limits::digits - 1;
  static constexpr int kBias = Limits::max_exponent - 1;
  static constexpr int kScale = sizeof(Float) == 4 ? 64 : 128;
  static constexpr int kHugeQuotient = sizeof(Float) == 4 ? 96 : 768;
  static constexpr int kTinyNumerator = sizeof(Float) == 4 ? 23 : 53;
};

template <class Float>
int biased_exponent(Float x) {
  return std::bit_cast<BitsOf<Float>>(std::abs(x)) >> Format<Float>::kFractionBits;
}

// The first 1,201 bits of 2/π.
constexpr std::array<uint64_t, 19> kTwoOverPi{
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x6492eea09d1921c,  0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

}  // namespace

// The manuals scale a huge denominator up when the quotient is denormal too. That would overflow,
// and the sequence that they describe is exact only if it goes down.
template <class Float>
Flagged<Float> div_scale(Float x, Float denominator, Float numerator) {
  using F = Format<Float>;
  const auto is_tiny = [](Float number) { return std::abs(number) < F::Limits::min(); };
  const auto scaled_if = [&](bool condition, int sign) {
    return condition ? std::ldexp(x, sign * F::kScale) : x;
  };
  if (numerator == 0 || denominator == 0) return {F::Limits::quiet_NaN(), false};
  if (biased_exponent(numerator) - biased_exponent(denominator) >= F::kHugeQuotient) {
    return {scaled_if(x == denominator, 1), true};
  }
  if (is_tiny(denominator)) return {scaled_if(true, 1), false};
  const bool is_quotient_tiny = is_tiny(numerator / denominator);
  if (is_tiny(1 / denominator)) {
    return {scaled_if(!is_quotient_tiny || x == denominator, -1), is_quotient_tiny};
  }
  if (is_quotient_tiny) return {scaled_if(x == numerator, 1), true};
  return {scaled_if(biased_exponent(numerator) <= F::kTinyNumerator, 1), false};
}

// Undoes the scaling before it rounds, in the direction that the quotient's size shows.
template <class Float>
Float div_fmas(Float a, Float b, Float quotient, bool is_scaled) {
  using F = Format<Float>;
  if (!is_scaled) return std::fma(a, b, quotient);
  const double scale =
      std::ldexp(1.0, biased_exponent(quotient) > F::kBias ? F::kScale : -F::kScale);
  // A denormal result rounds again, so the sum is nudged toward what its own rounding lost.
  const Float rounded = std::fma(a, b, quotient);
  const Float lost = std::fma(a, b, quotient - rounded);
  typename F::Wide sum = rounded;
  if (std::islessgreater(lost, 0))
    sum += typename F::Wide{std::copysign(rounded, lost)} * F::Limits::epsilon() / 8;
  return static_cast<Float>(sum * scale);
}

template <class Float>
Float div_fixup(Float quotient, Float denominator, Float numerator) {
  using F = Format<Float>;
  if (std::isnan(numerator)) return quieted(numerator);
  if (std::isnan(denominator)) return quieted(denominator);
  if ((denominator == 0 && numerator == 0) || (std::isinf(denominator) && std::isinf(numerator))) {
    return -F::Limits::quiet_NaN();
  }
  const Float sign = std::signbit(denominator) == std::signbit(numerator) ? 1 : -1;
  if (denominator == 0 || std::isinf(numerator)) return sign * F::Limits::infinity();
  const int exponent = biased_exponent(numerator) - biased_exponent(denominator);
  if (std::isinf(denominator) || numerator == 0 || exponent < -(F::kBias + F::kFractionBits)) {
    return sign * 0;
  }
  return std::copysign(std::isfinite(quotient) ? quotient : F::Limits::infinity(), sign);
}

template Flagged<float> div_scale(float, float, float);
template Flagged<double> div_scale(double, double, double);
template float div_fmas(float, float, float, bool);
template double div_fmas(double, double, double, bool);
template float div_fixup(float, float, float);
template double div_fixup(double, double, double);

double trig_preop(double x, uint32_t segment) {
  constexpr int kSegmentBits = 53;
  const int exponent = biased_exponent(x);
  const int first = static_cast<int>(segment % 32) * kSegmentBits + std::max(exponent - 1077, 0);
  const auto word = [](size_t index) { return index < kTwoOverPi.size() ? kTwoOverPi[index] : 0; };
  const unsigned shift = first % 64;
  const uint64_t bits = word(first / 64) << shift | word(first / 64 + 1) >> 1 >> (63 - shift);
  return std::ldexp(static_cast<double>(bits >> (64 - kSegmentBits)),
                    (exponent >= 1968 ? 128 : 0) - kSegmentBits - first);
}

}  // namespace wk::sim
