// The VALU's integer and bit operations.
#include <cstdlib>
#include <functional>

#include "sim/bit_math.h"
#include "sim/lanewise.h"

namespace wk::sim {
namespace {

constexpr std::plus kAdd;
constexpr std::minus kSubtract;
constexpr auto kSame = [](auto a) { return a; };
constexpr auto kReverseSubtract = [](auto a, auto b) { return b - a; };
constexpr auto kMultiplyAdd = [](auto a, auto b, auto c) { return a * b + c; };
constexpr auto kMin = [](auto a, auto... rest) { return ((a = rest < a ? rest : a), ...); };
constexpr auto kMax = [](auto a, auto... rest) { return ((a = rest > a ? rest : a), ...); };
constexpr auto kMedian = [](auto a, auto b, auto c) {
  return kMax(kMin(a, b), kMin(kMax(a, b), c));
};
constexpr auto kMinThenMax = [](auto a, auto b, auto c) { return kMax(kMin(a, b), c); };
constexpr auto kMaxThenMin = [](auto a, auto b, auto c) { return kMin(kMax(a, b), c); };
constexpr auto kSelect = [](u32 a, u32 b, u32 flag) { return a ^ ((a ^ b) & -flag); };

template <unsigned kBits>
constexpr auto kShiftLeftBy = [](u32 amount, auto a) { return a << amount % kBits; };
template <unsigned kBits>
constexpr auto kShiftRightBy = [](u32 amount, auto a) { return a >> amount % kBits; };
constexpr auto kShiftLeft = [](auto a, u32 amount) { return a << amount % kWidth<decltype(a)>; };
constexpr auto kShiftRight = [](auto a, u32 amount) { return a >> amount % kWidth<decltype(a)>; };

constexpr Flagged<i64> with_carry(i64 sum) { return {sum, static_cast<u32>(sum >> 32) != 0}; }
constexpr auto kAddCarry = [](auto... terms) { return with_carry((terms + ...)); };
constexpr auto kSubtractBorrow = [](auto... terms) { return with_carry((... - terms)); };
constexpr auto kReverseSubtractBorrow = [](i64 a, i64 b, auto... borrow) {
  return kSubtractBorrow(b, a, borrow...);
};

constexpr i64 u24(i64 a) { return a & 0xffffff; }
constexpr i64 i24(i64 a) { return static_cast<i32>(a << 8) >> 8; }

// The flag is bit 64 of the exact sum.
template <class Wide, class Narrow>
constexpr LaneOperation wide_multiply_add() {
  return lanewise<Wide, Narrow, Narrow, Wide>([](Wide a, Wide b, Wide c) {
    Wide sum = 0;
    const bool overflows = __builtin_add_overflow(a * b, c, &sum);
    return Flagged<Wide>{sum, overflows != (std::is_signed_v<Wide> && static_cast<i64>(sum) < 0)};
  });
}

u32 permute_bytes(u32 high, u32 low, u32 selectors) {
  const u64 bytes = join(low, high);
  u32 result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const u32 selector = selectors >> shift & 0xff;
    u32 byte = selector == 12 ? 0 : 0xff;
    if (selector < 8) byte = bytes >> 8 * selector & 0xff;
    if (selector >= 8 && selector < 12) byte *= bytes >> (16 * (selector - 8) + 15) & 1;
    result |= byte << shift;
  }
  return result;
}

// The sum of `term` over the fields of both words.
template <unsigned kBits>
i64 sum_fields(u32 a, bool is_a_signed, u32 b, bool is_b_signed, auto term) {
  const auto field = [](u32 word, bool is_signed, unsigned first) {
    return is_signed ? bit_field<i32>(word, first, kBits) : i64{bit_field(word, first, kBits)};
  };
  i64 sum = 0;
  for (unsigned first = 0; first < 32; first += kBits) {
    sum += term(field(a, is_a_signed, first), field(b, is_b_signed, first));
  }
  return sum;
}

template <unsigned kBits, class Sum>
constexpr LaneOperation dot_product() {
  return exact<Sum, u32, u32, Sum>([](i64 a, i64 b, i64 c) {
    constexpr bool kIsSigned = std::is_signed_v<Sum>;
    return c + sum_fields<kBits>(a, kIsSigned, b, kIsSigned, std::multiplies());
  });
}

// The setting has a bit for each source that is signed.
template <unsigned kBits>
constexpr LaneOperation mixed_dot_product() {
  return exact<i32, u32, u32, i32, Setting>([](i64 a, i64 b, i64 c, i64 signs) {
    return c + sum_fields<kBits>(a, (signs & 1) != 0, b, (signs & 2) != 0, std::multiplies());
  });
}

template <unsigned kBits, unsigned kShift = 0, bool kSkipsZeros = false>
constexpr LaneOperation sum_of_differences() {
  return exact<u32, u32, u32, u32>([](i64 a, i64 b, i64 c) {
    const auto distance = [](i64 x, i64 y) { return kSkipsZeros && y == 0 ? 0 : std::abs(x - y); };
    return c + (sum_fields<kBits>(a, false, b, false, distance) << kShift);
  });
}

constexpr auto kTruthTable = [](u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    const u32 matches =
        ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
    result |= matches & -(table >> row & 1);
  }
  return result;
};

template <class Narrow>
constexpr u32 narrowed(i64 number) {
  using Limits = std::numeric_limits<Narrow>;
  return static_cast<std::make_unsigned_t<Narrow>>(
      std::clamp<i64>(number, Limits::min(), Limits::max()));
}

template <class Byte>
constexpr LaneOperation shift_and_pack() {
  return lanewise<u16, i32, i32, u32>([](i32 a, i32 b, u32 amount) {
    return narrowed<Byte>(a >> amount % 32) | narrowed<Byte>(b >> amount % 32) << 8;
  });
}

}  // namespace

LaneOperation integer_operation(isa::Op op) {
  using enum isa::Op;
  switch (op) {
    // Moves
    case v_mov_b16: return unary<u16>(kSame);
    case v_mov_b32:
    case v_movreld_b32:
    case v_movrels_b32:
    case v_movrelsd_b32:
    case v_movrelsd_2_b32:
    case v_accvgpr_mov_b32:
    case v_accvgpr_read_b32:
    case v_accvgpr_write_b32: return unary<u32>(kSame);
    case v_mov_b64: return unary<u64>(kSame);
    case v_pk_mov_b32:
      return binary<u64, Setting>([](u64 a, u64 b, u32 halves) {
        return join(a >> 32 * (halves & 1), b >> 32 * (halves >> 1));
      });
    case v_cndmask_b16: return binary<u16, bool>(kSelect);
    case v_cndmask_b32: return binary<u32, bool>(kSelect);

    // Sums
    case v_add_nc_u16:
    case v_pk_add_u16: return exact<u16, u16, u16>(kAdd);
    case v_add_nc_i16:
    case v_pk_add_i16: return exact<i16, i16, i16>(kAdd);
    case v_add_nc_u32: return exact<u32, u32, u32>(kAdd);
    case v_add_nc_i32: return exact<i32, i32, i32>(kAdd);
    case v_sub_nc_u16:
    case v_pk_sub_u16: return exact<u16, u16, u16>(kSubtract);
    case v_sub_nc_i16:
    case v_pk_sub_i16: return exact<i16, i16, i16>(kSubtract);
    case v_sub_nc_u32: return exact<u32, u32, u32>(kSubtract);
    case v_sub_nc_i32: return exact<i32, i32, i32>(kSubtract);
    case v_subrev_nc_u16: return exact<u16, u16, u16>(kReverseSubtract);
    case v_subrev_nc_u32: return exact<u32, u32, u32>(kReverseSubtract);
    case v_add_co_u32: return exact<u32, u32, u32>(kAddCarry);
    case v_add_co_ci_u32: return exact<u32, u32, u32, bool>(kAddCarry);
    case v_sub_co_u32: return exact<u32, u32, u32>(kSubtractBorrow);
    case v_sub_co_ci_u32: return exact<u32, u32, u32, bool>(kSubtractBorrow);
    case v_subrev_co_u32: return exact<u32, u32, u32>(kReverseSubtractBorrow);
    case v_subrev_co_ci_u32: return exact<u32, u32, u32, bool>(kReverseSubtractBorrow);
    case v_add3_u32: return ternary<u32>([](u32 a, u32 b, u32 c) { return a + b + c; });
    case v_xad_u32: return ternary<u32>([](u32 a, u32 b, u32 c) { return (a ^ b) + c; });
    case v_add_lshl_u32: return ternary<u32>([](u32 a, u32 b, u32 c) { return (a + b) << c % 32; });
    case v_lshl_add_u32: return ternary<u32>([](u32 a, u32 b, u32 c) { return (a << b % 32) + c; });
    case v_lshl_add_u64:  // The shifter reaches no further than 4.
      return lanewise<u64, u64, u32, u64>(
          [](u64 a, u32 b, u64 c) { return (a << (b % 8 <= 4 ? b % 8 : 0)) + c; });

    // Products
    case v_mul_lo_u16:
    case v_pk_mul_lo_u16: return exact<u16, u16, u16>(std::multiplies());
    case v_mul_lo_u32:
    case v_mul_lo_i32: return binary<u32>(std::multiplies());
    case v_mul_hi_u32: return binary<u32>([](u64 a, u64 b) { return a * b >> 32; });
    case v_mul_hi_i32: return binary<i32>([](i64 a, i64 b) { return a * b >> 32; });
    case v_mul_u32_u24: return exact<u32, u32, u32>([](i64 a, i64 b) { return u24(a) * u24(b); });
    case v_mul_i32_i24: return exact<i32, i32, i32>([](i64 a, i64 b) { return i24(a) * i24(b); });
    case v_mul_hi_u32_u24: return binary<u32>([](i64 a, i64 b) { return u24(a) * u24(b) >> 32; });
    case v_mul_hi_i32_i24: return binary<i32>([](i64 a, i64 b) { return i24(a) * i24(b) >> 32; });
    case v_mad_u16:
    case v_mad_legacy_u16:
    case v_pk_mad_u16: return exact<u16, u16, u16, u16>(kMultiplyAdd);
    case v_mad_i16:
    case v_mad_legacy_i16:
    case v_pk_mad_i16: return exact<i16, i16, i16, i16>(kMultiplyAdd);
    case v_mad_u32_u16: return exact<u32, u16, u16, u32>(kMultiplyAdd);
    case v_mad_i32_i16: return exact<i32, i16, i16, i32>(kMultiplyAdd);
    case v_mad_u32_u24:
      return exact<u32, u32, u32, u32>([](i64 a, i64 b, i64 c) { return u24(a) * u24(b) + c; });
    case v_mad_i32_i24:
      return exact<i32, i32, i32, i32>([](i64 a, i64 b, i64 c) { return i24(a) * i24(b) + c; });
    case v_mad_u64_u32: return wide_multiply_add<u64, u32>();
    case v_mad_i64_i32: return wide_multiply_add<i64, i32>();
    case v_dot2_u32_u16: return dot_product<16, u32>();
    case v_dot2_i32_i16:
    case v_dot2c_i32_i16: return dot_product<16, i32>();
    case v_dot4_u32_u8: return dot_product<8, u32>();
    case v_dot4_i32_i8:
    case v_dot4c_i32_i8: return dot_product<8, i32>();
    case v_dot8_u32_u4: return dot_product<4, u32>();
    case v_dot8_i32_i4:
    case v_dot8c_i32_i4: return dot_product<4, i32>();
    case v_dot4_i32_iu8: return mixed_dot_product<8>();
    case v_dot8_i32_iu4: return mixed_dot_product<4>();

    // Extremes
    case v_min_u16:
    case v_pk_min_u16: return binary<u16>(kMin);
    case v_min_i16:
    case v_pk_min_i16: return binary<i16>(kMin);
    case v_min_u32: return binary<u32>(kMin);
    case v_min_i32: return binary<i32>(kMin);
    case v_max_u16:
    case v_pk_max_u16: return binary<u16>(kMax);
    case v_max_i16:
    case v_pk_max_i16: return binary<i16>(kMax);
    case v_max_u32: return binary<u32>(kMax);
    case v_max_i32: return binary<i32>(kMax);
    case v_min3_u16: return ternary<u16>(kMin);
    case v_min3_i16: return ternary<i16>(kMin);
    case v_min3_u32: return ternary<u32>(kMin);
    case v_min3_i32: return ternary<i32>(kMin);
    case v_max3_u16: return ternary<u16>(kMax);
    case v_max3_i16: return ternary<i16>(kMax);
    case v_max3_u32: return ternary<u32>(kMax);
    case v_max3_i32: return ternary<i32>(kMax);
    case v_med3_u16: return ternary<u16>(kMedian);
    case v_med3_i16: return ternary<i16>(kMedian);
    case v_med3_u32: return ternary<u32>(kMedian);
    case v_med3_i32: return ternary<i32>(kMedian);
    case v_minmax_u32: return ternary<u32>(kMinThenMax);
    case v_minmax_i32: return ternary<i32>(kMinThenMax);
    case v_maxmin_u32: return ternary<u32>(kMaxThenMin);
    case v_maxmin_i32: return ternary<i32>(kMaxThenMin);

    // Logic
    case v_not_b16: return unary<u16>(std::bit_not());
    case v_not_b32: return unary<u32>(std::bit_not());
    case v_and_b16: return binary<u16>(std::bit_and());
    case v_and_b32: return binary<u32>(std::bit_and());
    case v_or_b16: return binary<u16>(std::bit_or());
    case v_or_b32: return binary<u32>(std::bit_or());
    case v_xor_b16: return binary<u16>(std::bit_xor());
    case v_xor_b32: return binary<u32>(std::bit_xor());
    case v_xnor_b32: return binary<u32>([](u32 a, u32 b) { return ~(a ^ b); });
    case v_or3_b32: return ternary<u32>([](u32 a, u32 b, u32 c) { return a | b | c; });
    case v_xor3_b32: return ternary<u32>([](u32 a, u32 b, u32 c) { return a ^ b ^ c; });
    case v_and_or_b32: return ternary<u32>([](u32 a, u32 b, u32 c) { return (a & b) | c; });
    case v_lshl_or_b32: return ternary<u32>([](u32 a, u32 b, u32 c) { return a << b % 32 | c; });
    case v_bfi_b32: return ternary<u32>([](u32 a, u32 b, u32 c) { return (a & b) | (~a & c); });
    case v_bitop3_b16: return ternary<u16, Setting>(kTruthTable);
    case v_bitop3_b32: return ternary<u32, Setting>(kTruthTable);

    // Shifts
    case v_lshlrev_b16:
    case v_pk_lshlrev_b16: return lanewise<u16, u16, u16>(kShiftLeftBy<16>);
    case v_lshrrev_b16:
    case v_pk_lshrrev_b16: return lanewise<u16, u16, u16>(kShiftRightBy<16>);
    case v_ashrrev_i16:
    case v_pk_ashrrev_i16: return lanewise<i16, u16, i16>(kShiftRightBy<16>);
    case v_lshlrev_b32: return lanewise<u32, u32, u32>(kShiftLeftBy<32>);
    case v_lshrrev_b32: return lanewise<u32, u32, u32>(kShiftRightBy<32>);
    case v_ashrrev_i32: return lanewise<i32, u32, i32>(kShiftRightBy<32>);
    case v_lshlrev_b64: return lanewise<u64, u32, u64>(kShiftLeftBy<64>);
    case v_lshrrev_b64: return lanewise<u64, u32, u64>(kShiftRightBy<64>);
    case v_ashrrev_i64: return lanewise<i64, u32, i64>(kShiftRightBy<64>);
    case v_lshl_b32: return unary<u32, u32>(kShiftLeft);
    case v_lshr_b32: return unary<u32, u32>(kShiftRight);
    case v_ashr_i32: return unary<i32, u32>(kShiftRight);
    case v_lshl_b64: return unary<u64, u32>(kShiftLeft);
    case v_lshr_b64: return unary<u64, u32>(kShiftRight);
    case v_ashr_i64: return unary<i64, u32>(kShiftRight);
    case v_alignbit_b32:
      return ternary<u32>([](u32 a, u32 b, u32 c) { return b >> c % 32 | a << 1 << ~c % 32; });
    case v_alignbyte_b32:
      return ternary<u32>([](u32 a, u32 b, u32 c) { return join(b, a) >> c % 4 * 8; });

    // Fields and counts
    case v_bfe_u32:
      return ternary<u32>([](u32 a, u32 b, u32 c) { return bit_field(a, b, c % 32); });
    case v_bfe_i32:
      return ternary<i32>([](i32 a, u32 b, u32 c) { return bit_field(a, b, c % 32); });
    case v_bfm_b32: return binary<u32>([](u32 a, u32 b) { return bit_mask<u32>(a, b); });
    case v_bfrev_b32: return unary<u32>([](u32 a) { return reverse_bits(a); });
    case v_perm_b32:
      return ternary<u32>([](u32 a, u32 b, u32 c) { return permute_bytes(a, b, c); });
    case v_clz_i32_u32: return unary<u32>([](u32 a) { return first_one_from_top(a); });
    case v_ctz_i32_b32: return unary<u32>([](u32 a) { return first_one_from_bottom(a); });
    case v_cls_i32: return unary<i32>([](i32 a) { return first_unlike_sign(a); });
    case v_bcnt_u32_b32: return binary<u32>([](u32 a, u32 b) { return std::popcount(a) + b; });
    case v_mbcnt_lo_u32_b32:
      return binary<u32, LaneNumber>(
          [](u32 a, u32 b, u32 lane) { return std::popcount(a & low_bits(lane)) + b; });
    case v_mbcnt_hi_u32_b32:
      return binary<u32, LaneNumber>(
          [](u32 a, u32 b, u32 lane) { return std::popcount(a & low_bits(lane) >> 32) + b; });

    // Widths
    case v_cvt_u32_u16: return lanewise<u32, u16>(kSame);
    case v_cvt_i32_i16: return lanewise<i32, i16>(kSame);
    case v_cvt_pk_u16_u32:
      return binary<u32>(
          [](u32 a, u32 b) { return pack_halves(narrowed<u16>(a), narrowed<u16>(b)); });
    case v_cvt_pk_i16_i32:
      return binary<i32>(
          [](i32 a, i32 b) { return pack_halves(narrowed<i16>(a), narrowed<i16>(b)); });
    case v_sat_pk_u8_i16:
      return lanewise<u16, i32>([](i32 a) {
        return narrowed<uint8_t>(static_cast<i16>(a)) | narrowed<uint8_t>(a >> 16) << 8;
      });
    case v_ashr_pk_u8_i32: return shift_and_pack<uint8_t>();
    case v_ashr_pk_i8_i32: return shift_and_pack<int8_t>();
    case v_pack_b32_f16:
      return lanewise<u32, u16, u16>([](u32 a, u32 b) { return pack_halves(a, b); });

    // Pixels
    case v_sad_u8: return sum_of_differences<8>();
    case v_sad_hi_u8: return sum_of_differences<8, 16>();
    case v_msad_u8: return sum_of_differences<8, 0, true>();
    case v_sad_u16: return sum_of_differences<16>();
    case v_sad_u32: return sum_of_differences<32>();
    case v_lerp_u8:
      return ternary<u32>([](u32 a, u32 b, u32 c) {
        return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & c & 0x01010101);
      });
    default: return {};
  }
}

}  // namespace wk::sim
