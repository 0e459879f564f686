// The SALU's integer instructions.
#include <cstdlib>
#include <functional>
#include <type_traits>

#include "sim/bit_math.h"
#include "sim/units.h"
#include "sim/wave.h"

namespace wk::sim {
namespace {

using u32 = uint32_t;
using i32 = int32_t;
using u64 = uint64_t;
using i64 = int64_t;

// A function takes one source, two, or two and SCC, which it may change. Its parameters' types say
// how much of a source it reads.
template <class Function>
u64 apply(Wave& wave, const Step& step) {
  if constexpr (std::is_invocable_v<Function, u64, u64, bool&>) {
    return Function()(wave.read(step, 0), wave.read(step, 1), wave.scc);
  } else if constexpr (std::is_invocable_v<Function, u64, u64>) {
    return Function()(wave.read(step, 0), wave.read(step, 1));
  } else {
    return Function()(wave.read(step, 0));
  }
}

template <class Function>
Executor computes(Function /*function*/) {
  return [](Wave& wave, const Step& step) {
    wave.write(step.instruction.dst[0], apply<Function>(wave, step));
  };
}

void write_and_test(Wave& wave, const isa::Operand& result, u64 value) {
  wave.write(result, value);
  wave.scc = (value & low_bits(32 * result.dwords)) != 0;
}

// SCC then says whether the result is other than zero.
template <class Function>
Executor tests(Function /*function*/) {
  return [](Wave& wave, const Step& step) {
    write_and_test(wave, step.instruction.dst[0], apply<Function>(wave, step));
  };
}

// The setting of a logic instruction is its truth table: bit 2a + b is the result for a and b.
u32 truth_table(std::string_view opcode) {
  constexpr u32 kA = 0b1100;
  constexpr u32 kB = 0b1010;
  constexpr auto kTables = std::to_array<std::pair<std::string_view, u32>>({
      {"s_and_not0_", ~kA & kB},
      {"s_and_not1_", kA & ~kB},
      {"s_or_not0_", ~kA | kB},
      {"s_or_not1_", kA | ~kB},
      {"s_and_", kA & kB},
      {"s_or_", kA | kB},
      {"s_xor_", kA ^ kB},
      {"s_nand_", ~(kA & kB)},
      {"s_nor_", ~(kA | kB)},
      {"s_xnor_", ~(kA ^ kB)},
      {"s_not_", ~kA},
  });
  for (const auto& [prefix, table] : kTables) {
    if (opcode.starts_with(prefix)) return table;
  }
  return 0;
}

u64 logic(u32 table, u64 a, u64 b) {
  const auto row = [&](unsigned index) { return -u64{table >> index & 1}; };
  return (~a & ((~b & row(0)) | (b & row(1)))) | (a & ((~b & row(2)) | (b & row(3))));
}

void run_logic(Wave& wave, const Step& step) {
  write_and_test(wave, step.instruction.dst[0],
                 logic(step.setting, wave.read(step, 0), wave.read(step, 1)));
}

template <bool kSavesOld>
void run_exec_logic(Wave& wave, const Step& step) {
  const isa::Operand& saved = step.instruction.dst[0];
  const u64 old = wave.sgpr_pair(isa::kExec);
  const u64 lanes = logic(step.setting, wave.read(step, 0), old);
  wave.write(saved, kSavesOld ? old : lanes);
  write_and_test(wave, isa::Operand::sgpr(isa::kExec, saved.dwords), lanes);
}

template <class T>
void compare(Wave& wave, const Step& step) {
  wave.scc = (relation<T>(wave.read(step, 0), wave.read(step, 1)) & step.setting) != 0;
}

void move_relative(Wave& wave, const Step& step) {
  const auto [result_index, source_index] = relative_indices(step, wave.sgprs[isa::kM0]);
  const Step moved = wave.indexed(step, result_index, {source_index});
  wave.write(moved.instruction.dst[0], wave.read(moved, 0));
}

u64 with_carry(u64 sum, bool& scc) {
  scc = sum >> 32 != 0;
  return sum;
}

u64 with_overflow(i64 sum, bool& scc) {
  scc = !fits_signed(sum, 32);
  return sum;
}

template <unsigned kShift>
constexpr auto kShiftAdd =
    [](u32 a, u32 b, bool& scc) { return with_carry((u64{a} << kShift) + b, scc); };

template <class T, class Prefers>
constexpr auto kChoose = [](T a, T b, bool& scc) { return (scc = Prefers()(a, b)) ? a : b; };

template <class T>
constexpr auto kShiftLeft = [](T a, u32 amount) { return a << amount % kWidth<T>; };
template <class T>
constexpr auto kShiftRight = [](T a, u32 amount) { return a >> amount % kWidth<T>; };
template <class T>
constexpr auto kExtract = [](T a, u32 field) { return bit_field(a, field, field >> 16 & 0x7f); };
template <class T, unsigned kBit>
constexpr auto kTestBit =
    [](T a, u32 bit, bool& scc) { return scc = (a >> bit % kWidth<T> & 1) == kBit; };
template <class T, T kBit>
constexpr auto kSetBit =
    [](u32 bit, T old) { return (old & ~bit_mask<T>(1, bit)) | kBit << bit % kWidth<T>; };

// Turns each group of `from` bits into `to` bits, all set if any was.
constexpr u64 spread(u64 bits, unsigned from, unsigned to) {
  u64 result = 0;
  for (unsigned group = 0; group < 64 / std::max(from, to); ++group) {
    if ((bits >> group * from & low_bits(from)) != 0) result |= low_bits(to) << group * to;
  }
  return result;
}

Executor executor_of(isa::Op op) {
  using enum isa::Op;
  switch (op) {
    case s_mov_b32:
    case s_mov_b64:
    case s_movk_i32: return computes([](u64 a) { return a; });
    case s_cmov_b32:
    case s_cmov_b64:
    case s_cselect_b32:
    case s_cselect_b64: return computes([](u64 a, u64 b, bool scc) { return scc ? a : b; });
    case s_cmovk_i32: return computes([](u64 old, u64 k, bool scc) { return scc ? k : old; });
    case s_movrels_b32:
    case s_movrels_b64:
    case s_movreld_b32:
    case s_movreld_b64:
    case s_movrelsd_2_b32: return move_relative;

    case s_add_u32: return computes(kShiftAdd<0>);
    case s_lshl1_add_u32: return computes(kShiftAdd<1>);
    case s_lshl2_add_u32: return computes(kShiftAdd<2>);
    case s_lshl3_add_u32: return computes(kShiftAdd<3>);
    case s_lshl4_add_u32: return computes(kShiftAdd<4>);
    case s_addc_u32:
      return computes(
          [](u32 a, u32 b, bool& scc) { return with_carry(u64{a} + b + u64{scc}, scc); });
    case s_sub_u32:
      return computes([](u32 a, u32 b, bool& scc) { return with_carry(u64{a} - b, scc); });
    case s_subb_u32:
      return computes(
          [](u32 a, u32 b, bool& scc) { return with_carry(u64{a} - b - u64{scc}, scc); });
    case s_add_i32:
    case s_addk_i32:
      return computes([](i32 a, i32 b, bool& scc) { return with_overflow(i64{a} + b, scc); });
    case s_sub_i32:
      return computes([](i32 a, i32 b, bool& scc) { return with_overflow(i64{a} - b, scc); });
    case s_add_nc_u64: return computes(std::plus<u64>());
    case s_sub_nc_u64: return computes(std::minus<u64>());
    case s_mul_i32:
    case s_mulk_i32:
    case s_mul_u64: return computes(std::multiplies<u64>());
    case s_mul_hi_u32: return computes([](u32 a, u32 b) { return u64{a} * b >> 32; });
    case s_mul_hi_i32: return computes([](i32 a, i32 b) { return i64{a} * b >> 32; });
    case s_abs_i32: return tests([](i32 a) { return std::abs(i64{a}); });
    case s_absdiff_i32: return tests([](u32 a, u32 b) { return std::abs(sign_extend(a - b, 32)); });
    case s_min_u32: return computes(kChoose<u32, std::less<>>);
    case s_min_i32: return computes(kChoose<i32, std::less<>>);
    case s_max_u32: return computes(kChoose<u32, std::greater<>>);
    case s_max_i32: return computes(kChoose<i32, std::greater<>>);

    case s_lshl_b32: return tests(kShiftLeft<u32>);
    case s_lshl_b64: return tests(kShiftLeft<u64>);
    case s_lshr_b32: return tests(kShiftRight<u32>);
    case s_lshr_b64: return tests(kShiftRight<u64>);
    case s_ashr_i32: return tests(kShiftRight<i32>);
    case s_ashr_i64: return tests(kShiftRight<i64>);
    case s_bfe_u32: return tests(kExtract<u32>);
    case s_bfe_i32: return tests(kExtract<i32>);
    case s_bfe_u64: return tests(kExtract<u64>);
    case s_bfe_i64: return tests(kExtract<i64>);
    case s_bfm_b32: return computes([](u32 a, u32 b) { return bit_mask<u32>(a, b); });
    case s_bfm_b64: return computes([](u32 a, u32 b) { return bit_mask<u64>(a, b); });
    case s_brev_b32: return computes([](u32 a) { return reverse_bits(a); });
    case s_brev_b64: return computes([](u64 a) { return reverse_bits(a); });
    case s_bitcmp0_b32: return computes(kTestBit<u32, 0>);
    case s_bitcmp1_b32: return computes(kTestBit<u32, 1>);
    case s_bitcmp0_b64: return computes(kTestBit<u64, 0>);
    case s_bitcmp1_b64: return computes(kTestBit<u64, 1>);
    case s_bitset0_b32: return computes(kSetBit<u32, 0>);
    case s_bitset1_b32: return computes(kSetBit<u32, 1>);
    case s_bitset0_b64: return computes(kSetBit<u64, 0>);
    case s_bitset1_b64: return computes(kSetBit<u64, 1>);
    case s_sext_i32_i8: return computes([](u32 a) { return sign_extend(a, 8); });
    case s_sext_i32_i16: return computes([](u32 a) { return sign_extend(a, 16); });
    case s_pack_ll_b32_b16: return computes([](u32 a, u32 b) { return pack_halves(a, b); });
    case s_pack_lh_b32_b16: return computes([](u32 a, u32 b) { return pack_halves(a, b >> 16); });
    case s_pack_hl_b32_b16: return computes([](u32 a, u32 b) { return pack_halves(a >> 16, b); });
    case s_pack_hh_b32_b16:
      return computes([](u32 a, u32 b) { return pack_halves(a >> 16, b >> 16); });

    case s_bcnt0_i32_b32: return tests([](u32 a) { return std::popcount(~a); });
    case s_bcnt0_i32_b64: return tests([](u64 a) { return std::popcount(~a); });
    case s_bcnt1_i32_b32: return tests([](u32 a) { return std::popcount(a); });
    case s_bcnt1_i32_b64: return tests([](u64 a) { return std::popcount(a); });
    case s_ff0_i32_b32: return computes([](u32 a) { return first_one_from_bottom(~a); });
    case s_ff0_i32_b64: return computes([](u64 a) { return first_one_from_bottom(~a); });
    case s_ctz_i32_b32: return computes([](u32 a) { return first_one_from_bottom(a); });
    case s_ctz_i32_b64: return computes([](u64 a) { return first_one_from_bottom(a); });
    case s_clz_i32_u32: return computes([](u32 a) { return first_one_from_top(a); });
    case s_clz_i32_u64: return computes([](u64 a) { return first_one_from_top(a); });
    case s_cls_i32: return computes([](i32 a) { return first_unlike_sign(a); });
    case s_cls_i32_i64: return computes([](i64 a) { return first_unlike_sign(a); });
    case s_wqm_b32:
    case s_wqm_b64: return tests([](u64 a) { return spread(a, 4, 4); });
    case s_quadmask_b32: return tests([](u32 a) { return spread(a, 4, 1); });
    case s_quadmask_b64: return tests([](u64 a) { return spread(a, 4, 1); });
    case s_bitreplicate_b64_b32: return computes([](u32 a) { return spread(a, 1, 2); });
    default: return nullptr;
  }
}

}  // namespace

std::pair<uint32_t, uint32_t> relative_indices(const Step& step, uint32_t m0) {
  if (contains(step.name, "sd_2_")) return {m0 >> 16 & 0x3ff, m0 & 0x3ff};
  return {contains(step.name, "d_b") ? m0 : 0, contains(step.name, "rels") ? m0 : 0};
}

Executor bind_scalar(Step& step, const Target& /*target*/) {
  if (step.unit != Unit::salu) return nullptr;
  const std::string_view name = step.name;
  if (step.format == isa::Format::sopk) {
    const u64 k = step.instruction.offset & 0xffff;
    step.constants[step.instruction.src[0] ? 1 : 0] =
        name.ends_with("_u32") ? k : sign_extend(k, 16);
  }
  if (name.starts_with("s_cmp") && !contains(name, "_f")) {
    step.setting = relations_of(name);
    if (name.ends_with("_u64")) return compare<u64>;
    return name.ends_with("_u32") ? compare<u32> : compare<i32>;
  }
  step.setting = truth_table(name);
  if (step.setting == 0) return executor_of(step.op());
  if (!step.has(isa::Trait::writes_exec)) return run_logic;
  return contains(name, "_saveexec_") ? run_exec_logic<true> : run_exec_logic<false>;
}

}  // namespace wk::sim
