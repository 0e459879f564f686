// Floating-point operations: the VALU's, their packed forms, and the SALU's copies of them.
#include <cmath>
#include <functional>
#include <numbers>

#include "sim/bit_math.h"
#include "sim/float8.h"
#include "sim/lanewise.h"

namespace wk::sim {
namespace {

using enum LaneOperation::Denormals;

constexpr auto kSame = [](auto a) { return a; };
constexpr auto kReverseSubtract = [](auto a, auto b) { return b - a; };
constexpr auto kFma = [](auto a, auto b, auto c) { return std::fma(a, b, c); };

// An unfused multiply-add rounds its product, and flushes it.
f32 product_f32(f32 a, f32 b) {
  const f32 product = a * b;
  return std::abs(product) < std::numeric_limits<f32>::min() ? product * 0 : product;
}
constexpr auto kMadF32 = [](f32 a, f32 b, f32 c) { return product_f32(a, b) + c; };
constexpr auto kMadF16 = [](f64 a, f64 b, f64 c) {
  const f64 product = half_to_float(to_half(a * b));
  return (std::abs(product) < 0x1p-14 ? product * 0 : product) + c;
};

constexpr auto kMin = [](auto a, auto b, bool signalling_wins) {
  if (signalling_wins && (is_signalling(a) || is_signalling(b)))
    return quieted(is_signalling(a) ? a : b);
  return min_number(a, b);
};
constexpr auto kMax = [](auto a, auto b, bool signalling_wins) {
  return -kMin(-a, -b, signalling_wins);
};
constexpr auto kMinimum = [](auto a, auto b, bool /*signalling_wins*/) {
  return std::isunordered(a, b) ? quieted(std::isnan(a) ? a : b) : min_number(a, b);
};
constexpr auto kMaximum = [](auto a, auto b, bool signalling_wins) {
  return -kMinimum(-a, -b, signalling_wins);
};
constexpr auto kMedian = [](auto a, auto b, auto c, bool wins) {
  if (std::isunordered(a, b) || std::isnan(c)) return kMin(kMin(a, b, wins), c, wins);
  return max_number(min_number(a, b), min_number(max_number(a, b), c));
};

template <class T>
constexpr LaneOperation extreme(auto choose) {
  return binary<T, SignallingNansWin>(choose);
}
template <class T, class First, class Second>
constexpr LaneOperation extreme(First /*first*/, Second /*second*/) {
  return ternary<T, SignallingNansWin>(
      [](auto a, auto b, auto c, bool wins) { return Second()(First()(a, b, wins), c, wins); });
}

constexpr auto kFloor = [](auto a) { return std::floor(a); };
constexpr auto kCeil = [](auto a) { return std::ceil(a); };
constexpr auto kTrunc = [](auto a) { return std::trunc(a); };
constexpr auto kRoundEven = [](f64 a) { return roundeven(a); };
constexpr auto kLdexp = [](auto a, i32 exponent) { return std::ldexp(a, exponent); };
constexpr auto kMantissa = [](auto a) {
  int exponent = 0;
  return std::frexp(a, &exponent);
};
constexpr auto kExponent = [](auto a) {
  return std::isfinite(a) && a != 0 ? std::ilogb(a) + 1 : 0;
};

template <class T, int kDigits>
constexpr LaneOperation fraction() {
  return unary<T>([](f64 a) { return std::min(a - std::floor(a), 1 - std::ldexp(1.0, -kDigits)); });
}

// Chips come within one unit of these; we round correctly.
constexpr auto kReciprocal = [](auto a) { return 1 / a; };
constexpr auto kSqrt = [](auto a) { return std::sqrt(a); };
constexpr auto kReciprocalSqrt = [](f64 a) { return 1 / std::sqrt(a); };
constexpr auto kExp = [](f64 a) { return std::exp2(a); };
constexpr auto kLog = [](f64 a) { return std::log2(a); };
constexpr auto kSin = [](f64 turns) {
  const f64 reduced = std::remainder(turns, 1);
  const f64 folded = std::abs(reduced) > 0.25 ? std::copysign(0.5, reduced) - reduced : reduced;
  return std::sin(2 * std::numbers::pi * folded);
};
constexpr auto kCos = [](f64 turns) { return kSin(0.25 - std::abs(std::remainder(turns, 1))); };

// In f64 a chip gives only an estimate, good to 2^29 units, which code has to refine.
template <class Function>
constexpr LaneOperation estimate(Function /*function*/) {
  return unary<f64>([](f64 a) {
    const f64 result = Function()(a);
    // No refinement repairs the reciprocal of a significand of all ones (Markstein, 1990).
    const bool is_all_ones = (~std::bit_cast<u64>(a) & low_bits(52)) == 0;
    return std::isnormal(result) && !is_all_ones
               ? std::bit_cast<f64>(std::bit_cast<u64>(result) & ~low_bits(29))
               : result;
  });
}

// Gives zero or the largest number, of the same sign, in place of an infinity.
template <class T, bool kToZero, class Function>
constexpr LaneOperation finite(Function /*function*/) {
  return unary<T>([](T a) {
    const T result = Function()(a);
    return std::isinf(result) ? std::copysign(kToZero ? 0 : std::numeric_limits<T>::max(), result)
                              : result;
  });
}

constexpr auto kDivScale = [](auto x, auto d, auto n) { return div_scale(x, d, n); };
constexpr auto kDivFmas = [](auto a, auto b, auto q, u32 flag) {
  return div_fmas(a, b, q, flag != 0);
};
constexpr auto kDivFixup = [](auto q, auto d, auto n) { return div_fixup(q, d, n); };

template <class Integer, class Float>
constexpr LaneOperation to_integer() {
  return lanewise<Integer, Float>([](f64 a) { return saturate<Integer>(a); });
}

template <class Integer>
constexpr auto kNormalize = [](f64 a) {
  const f64 unit = std::isnan(a) ? 0 : std::clamp(a, -1.0, 1.0);
  return saturate<Integer>(roundeven(unit * std::numeric_limits<Integer>::max()));
};

template <class Float, class Narrow>
constexpr LaneOperation pack(Narrow /*narrow*/) {
  return lanewise<u32, Float, Float>(
      [](f64 a, f64 b) { return pack_halves(Narrow()(a), Narrow()(b)); });
}

template <unsigned kByte>
constexpr LaneOperation from_byte() {
  return lanewise<f32, u32>([](u32 a) { return a >> 8 * kByte & 0xff; });
}

template <float (*kWiden)(uint16_t)>
constexpr auto kDot2 = [](u32 a, u32 b, f64 c) {
  return f64{kWiden(a)} * kWiden(b) + f64{kWiden(a >> 16)} * kWiden(b >> 16) + c;
};

// For 8-bit floats, the setting says whether they are FNUZ.
template <bool kIsBf8>
f32 widen_byte(u32 word, u32 setting) {
  return static_cast<f32>(Float8{kIsBf8, setting != 0}.decode(word));
}
template <bool kIsBf8>
constexpr LaneOperation widen_float8() {
  return lanewise<f32, u32, Setting>(
      [](u32 a, u32 setting) { return widen_byte<kIsBf8>(a, setting); });
}
template <bool kIsBf8>
constexpr LaneOperation widen_float8_pair() {
  return lanewise<u64, u16, Setting>([](u32 a, u32 setting) {
    return join(std::bit_cast<u32>(widen_byte<kIsBf8>(a, setting)),
                std::bit_cast<u32>(widen_byte<kIsBf8>(a >> 8, setting)));
  });
}
template <bool kIsBf8>
constexpr LaneOperation pack_float8() {
  return lanewise<u16, f32, f32, Setting>([](f64 a, f64 b, u32 setting) {
    const Float8 format{kIsBf8, setting != 0};
    return format.encode(a) | format.encode(b) << 8;
  });
}
template <bool kLeftIsBf8, bool kRightIsBf8>
constexpr LaneOperation dot_float8() {
  return lanewise<f32, u32, u32, f32, Setting>([](u32 a, u32 b, f64 sum, u32 setting) {
    for (unsigned shift = 0; shift < 32; shift += 8)
      sum += f64{widen_byte<kLeftIsBf8>(a >> shift, setting)} *
             widen_byte<kRightIsBf8>(b >> shift, setting);
    return sum;
  });
}

}  // namespace

LaneOperation float_operation(isa::Op op) {
  using enum isa::Op;
  switch (op) {
    // Arithmetic
    case v_add_f16:
    case v_pk_add_f16:
    case s_add_f16: return binary<f16>(std::plus());
    case v_add_f32:
    case v_pk_add_f32:
    case s_add_f32: return binary<f32>(std::plus());
    case v_add_f64: return binary<f64>(std::plus());
    case v_sub_f16:
    case s_sub_f16: return binary<f16>(std::minus());
    case v_sub_f32:
    case s_sub_f32: return binary<f32>(std::minus());
    case v_subrev_f16: return binary<f16>(kReverseSubtract);
    case v_subrev_f32: return binary<f32>(kReverseSubtract);
    case v_mul_f16:
    case v_pk_mul_f16:
    case s_mul_f16: return binary<f16>(std::multiplies());
    case v_mul_f32:
    case v_pk_mul_f32:
    case s_mul_f32: return binary<f32>(std::multiplies());
    case v_mul_f64: return binary<f64>(std::multiplies());
    case v_fma_f16:
    case v_fma_legacy_f16:
    case v_fmac_f16:
    case v_fmaak_f16:
    case v_fmamk_f16:
    case v_pk_fma_f16:
    case v_pk_fmac_f16:
    case s_fmac_f16: return ternary<f16>(kFma);
    case v_fma_f32:
    case v_fmac_f32:
    case v_fmaak_f32:
    case v_fmamk_f32:
    case v_fma_mix_f32:
    case v_pk_fma_f32:
    case s_fmac_f32:
    case s_fmaak_f32:
    case s_fmamk_f32: return ternary<f32>(kFma);
    case v_fma_f64:
    case v_fmac_f64: return ternary<f64>(kFma);
    case v_fma_mixlo_f16:
    case v_fma_mixhi_f16: return lanewise<f16, f32, f32, f32>(kFma);
    case v_mad_f16:
    case v_mad_legacy_f16:
    case v_mac_f16:
    case v_madak_f16:
    case v_madmk_f16: return ternary<f16>(kMadF16).with(flushed);
    case v_mad_f32:
    case v_mac_f32:
    case v_madak_f32:
    case v_madmk_f32:
    case v_mad_mix_f32: return ternary<f32>(kMadF32).with(flushed);
    case v_mad_mixlo_f16:
    case v_mad_mixhi_f16: return lanewise<f16, f32, f32, f32>(kMadF32);
    case v_dot2_f32_f16:
    case v_dot2acc_f32_f16: return lanewise<f32, u32, u32, f32>(kDot2<half_to_float>);
    case v_dot2_f32_bf16:
    case v_dot2c_f32_bf16: return lanewise<f32, u32, u32, f32>(kDot2<bfloat_to_float>);
    case v_dot4_f32_fp8_fp8: return dot_float8<false, false>();
    case v_dot4_f32_fp8_bf8: return dot_float8<false, true>();
    case v_dot4_f32_bf8_fp8: return dot_float8<true, false>();
    case v_dot4_f32_bf8_bf8: return dot_float8<true, true>();
    case v_dot2_f16_f16: return lanewise<f16, u32, u32, f16>(kDot2<half_to_float>);
    case v_dot2_bf16_bf16:
      return lanewise<u16, u32, u32, u16>([](u32 a, u32 b, u32 c) {
        return to_bfloat(kDot2<bfloat_to_float>(a, b, bfloat_to_float(c)));
      });

    // Zero times anything is zero.
    case v_mul_dx9_zero_f32:
      return binary<f32>([](f32 a, f32 b) { return a == 0 || b == 0 ? 0 : a * b; });
    case v_fma_dx9_zero_f32:
    case v_fmac_dx9_zero_f32:
      return ternary<f32>(
          [](f32 a, f32 b, f32 c) { return a == 0 || b == 0 ? 0 + c : kFma(a, b, c); });
    case v_mad_legacy_f32:
    case v_mac_legacy_f32:
      return ternary<f32>(
                 [](f32 a, f32 b, f32 c) { return a == 0 || b == 0 ? 0 + c : kMadF32(a, b, c); })
          .with(flushed);

    // Extremes
    case v_min_f16:
    case v_pk_min_f16:
    case s_min_f16: return extreme<f16>(kMin);
    case v_min_f32:
    case s_min_f32: return extreme<f32>(kMin);
    case v_min_f64: return extreme<f64>(kMin);
    case v_max_f16:
    case v_pk_max_f16:
    case s_max_f16: return extreme<f16>(kMax);
    case v_max_f32:
    case s_max_f32: return extreme<f32>(kMax);
    case v_max_f64: return extreme<f64>(kMax);
    case v_minimum_f16:
    case v_pk_minimum_f16:
    case s_minimum_f16: return extreme<f16>(kMinimum);
    case v_minimum_f32:
    case s_minimum_f32: return extreme<f32>(kMinimum);
    case v_minimum_f64: return extreme<f64>(kMinimum);
    case v_maximum_f16:
    case v_pk_maximum_f16:
    case s_maximum_f16: return extreme<f16>(kMaximum);
    case v_maximum_f32:
    case s_maximum_f32: return extreme<f32>(kMaximum);
    case v_maximum_f64: return extreme<f64>(kMaximum);
    case v_min3_f16: return extreme<f16>(kMin, kMin);
    case v_min3_f32: return extreme<f32>(kMin, kMin);
    case v_max3_f16: return extreme<f16>(kMax, kMax);
    case v_max3_f32: return extreme<f32>(kMax, kMax);
    case v_minmax_f16: return extreme<f16>(kMin, kMax);
    case v_minmax_f32: return extreme<f32>(kMin, kMax);
    case v_maxmin_f16: return extreme<f16>(kMax, kMin);
    case v_maxmin_f32: return extreme<f32>(kMax, kMin);
    case v_minimum3_f16:
    case v_pk_minimum3_f16: return extreme<f16>(kMinimum, kMinimum);
    case v_minimum3_f32: return extreme<f32>(kMinimum, kMinimum);
    case v_maximum3_f16:
    case v_pk_maximum3_f16: return extreme<f16>(kMaximum, kMaximum);
    case v_maximum3_f32: return extreme<f32>(kMaximum, kMaximum);
    case v_minimummaximum_f16: return extreme<f16>(kMinimum, kMaximum);
    case v_minimummaximum_f32: return extreme<f32>(kMinimum, kMaximum);
    case v_maximumminimum_f16: return extreme<f16>(kMaximum, kMinimum);
    case v_maximumminimum_f32: return extreme<f32>(kMaximum, kMinimum);
    case v_med3_f16: return ternary<f16, SignallingNansWin>(kMedian);
    case v_med3_f32: return ternary<f32, SignallingNansWin>(kMedian);
    case v_min_legacy_f32: return binary<f32>([](f32 a, f32 b) { return a < b ? a : b; });
    case v_max_legacy_f32: return binary<f32>([](f32 a, f32 b) { return a >= b ? a : b; });

    // Parts of a number
    case v_floor_f16:
    case s_floor_f16: return unary<f16>(kFloor);
    case v_floor_f32:
    case s_floor_f32: return unary<f32>(kFloor);
    case v_floor_f64: return unary<f64>(kFloor);
    case v_ceil_f16:
    case s_ceil_f16: return unary<f16>(kCeil);
    case v_ceil_f32:
    case s_ceil_f32: return unary<f32>(kCeil);
    case v_ceil_f64: return unary<f64>(kCeil);
    case v_trunc_f16:
    case s_trunc_f16: return unary<f16>(kTrunc);
    case v_trunc_f32:
    case s_trunc_f32: return unary<f32>(kTrunc);
    case v_trunc_f64: return unary<f64>(kTrunc);
    case v_rndne_f16:
    case s_rndne_f16: return unary<f16>(kRoundEven);
    case v_rndne_f32:
    case s_rndne_f32: return unary<f32>(kRoundEven);
    case v_rndne_f64: return unary<f64>(kRoundEven);
    case v_fract_f16: return fraction<f16, 11>();
    case v_fract_f32: return fraction<f32, 24>();
    case v_fract_f64: return fraction<f64, 53>();
    case v_frexp_mant_f16: return unary<f16>(kMantissa);
    case v_frexp_mant_f32: return unary<f32>(kMantissa);
    case v_frexp_mant_f64: return unary<f64>(kMantissa);
    case v_frexp_exp_i16_f16: return lanewise<i16, f16>(kExponent);
    case v_frexp_exp_i32_f32: return lanewise<i32, f32>(kExponent);
    case v_frexp_exp_i32_f64: return lanewise<i32, f64>(kExponent);
    case v_ldexp_f16: return unary<f16, i16>(kLdexp);
    case v_ldexp_f32: return unary<f32, i32>(kLdexp);
    case v_ldexp_f64: return unary<f64, i32>(kLdexp);

    // Transcendentals
    case v_rcp_f16:
    case v_s_rcp_f16: return unary<f16>(kReciprocal);
    case v_rcp_f32:
    case v_rcp_iflag_f32:
    case v_s_rcp_f32: return unary<f32>(kReciprocal).with(flushed);
    case v_rcp_f64: return estimate(kReciprocal);
    case v_sqrt_f16:
    case v_s_sqrt_f16: return unary<f16>(kSqrt);
    case v_sqrt_f32:
    case v_s_sqrt_f32: return unary<f32>(kSqrt).with(flushed);
    case v_sqrt_f64: return estimate(kSqrt);
    case v_rsq_f16:
    case v_s_rsq_f16: return unary<f16>(kReciprocalSqrt);
    case v_rsq_f32:
    case v_s_rsq_f32: return unary<f32>(kReciprocalSqrt).with(flushed);
    case v_rsq_f64: return estimate(kReciprocalSqrt);
    case v_exp_f16:
    case v_s_exp_f16: return unary<f16>(kExp);
    case v_exp_f32:
    case v_exp_legacy_f32:
    case v_s_exp_f32: return unary<f32>(kExp).with(flushed);
    case v_log_f16:
    case v_s_log_f16: return unary<f16>(kLog);
    case v_log_f32:
    case v_log_legacy_f32:
    case v_s_log_f32: return unary<f32>(kLog).with(flushed);
    case v_sin_f16: return unary<f16>(kSin);
    case v_sin_f32: return unary<f32>(kSin);
    case v_cos_f16: return unary<f16>(kCos);
    case v_cos_f32: return unary<f32>(kCos);
    case v_rcp_clamp_f32: return finite<f32, false>(kReciprocal).with(flushed);
    case v_rsq_clamp_f32: return finite<f32, false>(kReciprocalSqrt).with(flushed);
    case v_log_clamp_f32: return finite<f32, false>(kLog).with(flushed);
    case v_rcp_clamp_f64: return finite<f64, false>(kReciprocal);
    case v_rsq_clamp_f64: return finite<f64, false>(kReciprocalSqrt);
    case v_rcp_legacy_f32: return finite<f32, true>(kReciprocal).with(flushed);
    case v_rsq_legacy_f32: return finite<f32, true>(kReciprocalSqrt).with(flushed);
    case v_trig_preop_f64: return unary<f64, u32>([](f64 a, u32 b) { return trig_preop(a, b); });

    // Division
    case v_div_scale_f32: return ternary<f32>(kDivScale);
    case v_div_scale_f64: return ternary<f64>(kDivScale);
    case v_div_fmas_f32: return ternary<f32, bool>(kDivFmas).with(inputs_kept);
    case v_div_fmas_f64: return ternary<f64, bool>(kDivFmas).with(inputs_kept);
    case v_div_fixup_f16:
    case v_div_fixup_legacy_f16: return ternary<f16>(kDivFixup);
    case v_div_fixup_f32: return ternary<f32>(kDivFixup);
    case v_div_fixup_f64: return ternary<f64>(kDivFixup);

    // Conversions
    case v_cvt_f16_f32:
    case s_cvt_f16_f32: return lanewise<f16, f32>(kSame);
    case v_cvt_f32_f16:
    case s_cvt_f32_f16: return lanewise<f32, f16>(kSame);
    case s_cvt_hi_f32_f16: return lanewise<f32, u32>([](u32 a) { return half_to_float(a >> 16); });
    case v_cvt_f32_bf16: return lanewise<f32, u16>([](u32 a) { return bfloat_to_float(a); });
    case v_cvt_f32_f64: return lanewise<f32, f64>(kSame);
    case v_cvt_f64_f32: return lanewise<f64, f32>(kSame);
    case v_cvt_f16_i16: return lanewise<f16, i16>(kSame);
    case v_cvt_f16_u16: return lanewise<f16, u16>(kSame);
    case v_cvt_f32_i32:
    case s_cvt_f32_i32: return lanewise<f32, i32>(kSame);
    case v_cvt_f32_u32:
    case s_cvt_f32_u32: return lanewise<f32, u32>(kSame);
    case v_cvt_f64_i32: return lanewise<f64, i32>(kSame);
    case v_cvt_f64_u32: return lanewise<f64, u32>(kSame);
    case v_cvt_f32_ubyte0: return from_byte<0>();
    case v_cvt_f32_ubyte1: return from_byte<1>();
    case v_cvt_f32_ubyte2: return from_byte<2>();
    case v_cvt_f32_ubyte3: return from_byte<3>();
    case v_cvt_off_f32_i4:
      return lanewise<f32, i32>([](i32 a) { return bit_field(a, 0, 4) / 16.0; });
    case v_cvt_i16_f16: return to_integer<i16, f16>();
    case v_cvt_u16_f16: return to_integer<u16, f16>();
    case v_cvt_i32_f32:
    case s_cvt_i32_f32: return to_integer<i32, f32>();
    case v_cvt_u32_f32:
    case s_cvt_u32_f32: return to_integer<u32, f32>();
    case v_cvt_i32_f64: return to_integer<i32, f64>();
    case v_cvt_u32_f64: return to_integer<u32, f64>();
    case v_cvt_floor_i32_f32:
      return lanewise<i32, f32>([](f64 a) { return saturate<i32>(std::floor(a)); });
    case v_cvt_nearest_i32_f32:
      return lanewise<i32, f32>([](f64 a) { return saturate<i32>(std::floor(a + 0.5)); });
    case v_cvt_norm_i16_f16: return lanewise<i16, f16>(kNormalize<i16>);
    case v_cvt_norm_u16_f16: return lanewise<u16, f16>(kNormalize<u16>);
    case v_cvt_pk_norm_i16_f16: return pack<f16>(kNormalize<i16>);
    case v_cvt_pk_norm_u16_f16: return pack<f16>(kNormalize<u16>);
    case v_cvt_pk_norm_i16_f32: return pack<f32>(kNormalize<i16>);
    case v_cvt_pk_norm_u16_f32: return pack<f32>(kNormalize<u16>);
    case v_cvt_pk_i16_f32: return pack<f32>([](f64 a) { return saturate<i16>(a); });
    case v_cvt_pk_u16_f32: return pack<f32>([](f64 a) { return saturate<u16>(a); });
    case v_cvt_pk_f16_f32: return pack<f32>([](f64 a) { return to_half(a); });
    case v_cvt_pk_bf16_f32: return pack<f32>([](f64 a) { return to_bfloat(a); });
    case v_cvt_pk_rtz_f16_f32:
    case s_cvt_pk_rtz_f16_f32: return pack<f32>([](f64 a) { return to_half_toward_zero(a); });
    case v_cvt_f32_fp8: return widen_float8<false>();
    case v_cvt_f32_bf8: return widen_float8<true>();
    case v_cvt_pk_f32_fp8: return widen_float8_pair<false>();
    case v_cvt_pk_f32_bf8: return widen_float8_pair<true>();
    case v_cvt_pk_fp8_f32: return pack_float8<false>();
    case v_cvt_pk_bf8_f32: return pack_float8<true>();
    case v_cvt_pk_u8_f32:
    case v_cvt_pkaccum_u8_f32:
      return lanewise<u32, f32, u32, u32>([](f64 a, u32 byte, u32 rest) {
        const unsigned shift = byte % 4 * 8;
        return (rest & ~(0xffU << shift)) | u32{saturate<uint8_t>(roundeven(a))} << shift;
      });
    default: return {};
  }
}

}  // namespace wk::sim
