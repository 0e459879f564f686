// Runs a LaneOperation: fetches its sources through their modifiers, computes, applies the output
// modifiers and MODE, and merges the result under EXEC.
#include <algorithm>
#include <cfenv>

#include "amdgpu/isa/constants.h"
#include "sim/bit_math.h"
#include "sim/cross_lane.h"
#include "sim/fault.h"
#include "sim/float8.h"
#include "sim/lanewise.h"
#include "sim/units.h"

namespace wk::sim {
namespace {

using isa::Flag;
using isa::Modifier;
using isa::Op;
using isa::Operand;
using isa::SdwaSelect;
using isa::Trait;
using Denormals = LaneOperation::Denormals;
using Rows = std::array<Row, 2>;

bool is_float(Number type) { return type >= Number::f16; }
bool is_16_bit(Number type) { return type == Number::int16 || type == Number::f16; }
unsigned dwords_of(Number type) { return type == Number::int64 || type == Number::f64 ? 2 : 1; }
uint32_t sign_bit(Number type) { return is_16_bit(type) ? 1U << 15 : 1U << 31; }

struct Field {
  unsigned first;
  unsigned width;
};

Field field_of(SdwaSelect select) {
  constexpr auto kFields =
      std::to_array<Field>({{0, 32}, {0, 8}, {8, 8}, {16, 8}, {24, 8}, {0, 16}, {16, 16}});
  return kFields[static_cast<size_t>(select)];
}

void flush_denormals(Number type, Row* rows, Batches batches) {
  const uint32_t exponent = type == Number::f16   ? 0x7c00
                            : type == Number::f32 ? 0x7f800000
                                                  : 0x7ff00000;
  const uint32_t sign = sign_bit(type);
  Row& top = rows[dwords_of(type) - 1];
  if (type == Number::f64)
    batches.each_lane(
        [&](size_t lane) { rows[0][lane] &= (top[lane] & exponent) == 0 ? 0 : UINT32_MAX; });
  batches.each_lane(
      [&](size_t lane) { top[lane] &= (top[lane] & exponent) == 0 ? sign : UINT32_MAX; });
}

// Makes the host round as MODE says.
class Rounding {
 public:
  explicit Rounding(unsigned mode) {
    constexpr std::array kHostModes{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    std::fesetround(kHostModes[mode]);
  }
  Rounding(const Rounding&) = delete;
  Rounding& operator=(const Rounding&) = delete;
  ~Rounding() { std::fesetround(FE_TONEAREST); }
};

bool signalling_nans_win(const Wave& wave) {
  return (wave.mode.bits & Mode::kIeee) != 0 && wave.target.generation() < Generation::gfx12;
}

// A source before its modifiers. One that is no vector register is spread out in `copy`.
const Row* rows_of_source(Wave& wave, const Step& step, size_t index, Batches batches, Row* copy) {
  const Operand& operand = step.instruction.src[index];
  if (is_vector(operand)) return wave.rows(operand);
  const Number type = step.lane_operation.sources[index];
  const uint64_t value = wave.read(step, index);
  if (type == Number::flag) {
    batches.each_lane(value, [&](size_t lane, bool is_set) { copy[0][lane] = is_set ? 1 : 0; });
    return copy;
  }
  batches.each_lane([&](size_t lane) { copy[0][lane] = value; });
  if (dwords_of(type) == 2 || step.lane_operation.is_packed)
    batches.each_lane([&](size_t lane) { copy[1][lane] = value >> 32; });
  return copy;
}

void write_flags(Wave& wave, const Step& step, uint64_t mask) {
  wave.write(step.instruction.dst[0], mask);
  if (step.has(Trait::writes_exec)) wave.set_exec(mask);
}

// The result of one instruction, before it is written. Both halves of a VOPD read their sources
// first.
class Evaluation {
 public:
  // NOLINTNEXTLINE(*-member-init): the rows are large, and written before they are read.
  Evaluation(Wave& wave, const Step& step, uint64_t lanes)
      : wave_(wave),
        step_(step),
        instruction_(step.instruction),
        operation_(step.lane_operation),
        lanes_(lanes) {
    if (step.is_dpp()) lanes_ = apply_dpp(wave, step, moved_.data());
    batches_ = Batches(lanes_);
    compute(false, result_.data());
    if (operation_.is_packed) compute_high_part();
  }

  void write() const {
    const Operand& result = instruction_.dst[0];
    if (operation_.result == Number::flag) return write_flags(wave_, step_, flags());
    write_rows(wave_.rows(result));
    if (instruction_.dst[1]) wave_.write(instruction_.dst[1], flags());
  }

  // Of an evaluation of lane 0.
  void write_scalar() const {
    if (operation_.result == Number::flag) {
      wave_.scc = flags_[0] != 0;
    } else {
      wave_.write(instruction_.dst[0], result_[0][0]);
    }
  }

 private:
  void compute(bool is_high_part, Row* result) {
    LaneArguments arguments{.result = result,
                            .flags = &flags_,
                            .batches = batches_,
                            .setting = step_.setting,
                            .signalling_nans_win = signalling_nans_win(wave_)};
    for (size_t i = 0; i < arguments.sources.size() && operation_.sources[i] != Number::none; ++i) {
      arguments.sources[i] = fetch(i, is_high_part);
    }
    const Number type = operation_.result;
    if (!is_float(type)) {
      const bool saturates =
          instruction_.flags.has(Flag::clamp) && operation_.run_saturating != nullptr;
      return saturates ? operation_.run_saturating(arguments) : operation_.run(arguments);
    }

    if (const unsigned mode = wave_.mode.rounding(type); mode == 0) {
      operation_.run(arguments);
    } else if (type == Number::f16) {
      throw Unsupported("directed rounding of f16");
    } else {
      const Rounding rounding(mode);
      operation_.run(arguments);
    }
    if (instruction_.flags.has_any({Flag::clamp, Flag::omod_mul2, Flag::omod_mul4})) {
      if (type == Number::f16) apply_output_modifiers<f16>(arguments);
      if (type == Number::f32) apply_output_modifiers<f32>(arguments);
      if (type == Number::f64) apply_output_modifiers<f64>(arguments);
    }
    if (operation_.denormals == Denormals::flushed || !wave_.mode.keeps_denormal_results(type)) {
      flush_denormals(type, result, batches_);
    }
  }

  void compute_high_part() {
    compute(true, &result_[1]);
    if (!is_16_bit(operation_.result)) return;
    batches_.each_lane(
        [&](size_t lane) { result_[0][lane] = pack_halves(result_[0][lane], result_[1][lane]); });
  }

  const Row* fetch(size_t index, bool is_high_part) {
    const Operand& operand = instruction_.src[index];
    const Number type = operation_.sources[index];
    const Row* rows = index == 0 && step_.is_dpp() && is_vector(operand)
                          ? moved_.data()
                          : rows_of_source(wave_, step_, index, batches_, sources_[index].data());
    if (type == Number::flag) return rows;
    const bool flushes =
        is_float(type) &&
        (operation_.denormals == Denormals::flushed ||
         (operation_.denormals == Denormals::by_mode && !wave_.mode.keeps_denormal_inputs(type)));
    const bool is_plain =
        operand.modifiers.empty() && operand.select == SdwaSelect::dword && !operation_.is_packed;
    if ((is_plain && !flushes) || operation_.reads_modifiers) return rows;
    return modify(index, rows, is_high_part, flushes);
  }

  const Row* modify(size_t index, const Row* rows, bool is_high_part, bool flushes) {
    const Operand& operand = instruction_.src[index];
    const Number type = operation_.sources[index];
    Row* copy = sources_[index].data();
    rows = select(operand, type, is_high_part, rows, copy);

    const bool is_negated = operand.modifiers.has(is_high_part ? Modifier::neg_hi : Modifier::neg);
    const uint32_t cleared = operand.modifiers.has(Modifier::abs) ? sign_bit(type) : 0;
    uint32_t flipped = is_negated ? sign_bit(type) : 0;
    if (step_.has(Trait::dot_product) && index < 2) {
      flipped = pack_halves(is_negated ? 0x8000 : 0,
                            operand.modifiers.has(Modifier::neg_hi) ? 0x8000 : 0);
    }
    if (cleared == 0 && flipped == 0 && !flushes) return rows;

    const unsigned top = dwords_of(type) - 1;
    if (top > 0) batches_.each_lane([&](size_t lane) { copy[0][lane] = rows[0][lane]; });
    batches_.each_lane(
        [&](size_t lane) { copy[top][lane] = (rows[top][lane] & ~cleared) ^ flipped; });

    if (flushes) flush_denormals(type, copy, batches_);
    return copy;
  }

  // The part of the source that op_sel or SDWA picks: in `copy`, unless it is whole rows.
  const Row* select(const Operand& operand, Number type, bool is_high_part, const Row* rows,
                    Row* copy) const {
    bool takes_high = operand.modifiers.has(is_high_part ? Modifier::op_sel_hi : Modifier::op_sel);
    if (operation_.is_packed && step_.format == isa::Format::vop2) takes_high = is_high_part;
    const unsigned half_shift = takes_high ? 16 : 0;

    if (step_.has(Trait::mixed_precision) && operand.modifiers.has(Modifier::op_sel_hi)) {
      // An inline constant is then an f16 too.
      const bool is_constant = operand.kind == Operand::Kind::inline_constant;
      const uint32_t constant =
          is_constant ? isa::constant_bits(operand, isa::OperandType::f16) : 0;
      batches_.each_lane([&](size_t lane) {
        copy[0][lane] = std::bit_cast<uint32_t>(
            half_to_float((is_constant ? constant : rows[0][lane]) >> half_shift));
      });
      return copy;
    }
    if (operation_.is_packed && !is_16_bit(type)) return takes_high ? rows + 1 : rows;
    const Field field =
        field_of(is_16_bit(type) && takes_high ? SdwaSelect::word1 : operand.select);
    if (field.width == 32) return rows;
    const uint32_t mask = low_bits(field.width);
    const uint32_t sign = operand.modifiers.has(Modifier::sext) ? 1U << (field.width - 1) : 0;
    batches_.each_lane([&](size_t lane) {
      copy[0][lane] = ((rows[0][lane] >> field.first & mask) ^ sign) - sign;
    });
    return copy;
  }

  template <class T>
  [[gnu::noinline]] void apply_output_modifiers(const LaneArguments& arguments) const {
    constexpr std::array kFactors{1.0, 2.0, 4.0, 0.5};
    const isa::Flags flags = instruction_.flags;
    const double factor =
        kFactors[(flags.has(Flag::omod_mul2) ? 1 : 0) + (flags.has(Flag::omod_mul4) ? 2 : 0)];
    if (factor != 1 &&
        (arguments.signalling_nans_win || wave_.mode.keeps_denormal_results(operation_.result))) {
      wave_fault("omod is ignored in IEEE mode, and where denormals are kept");
    }
    const bool clamps_nan = (wave_.mode.bits & Mode::kDx10Clamp) != 0;
    batches_.each_lane([&](size_t lane) {
      double value = factor * load_lane<T>(arguments, arguments.result, lane);
      if (flags.has(Flag::clamp) && (clamps_nan || !std::isnan(value)))
        value = value > 0 ? std::min(value, 1.0) : 0;
      store_lane<T>(arguments, lane, value);
    });
  }

  uint64_t flags() const { return batches_.mask_of(flags_) & lanes_; }

  void write_rows(Row* rows) const {
    const Operand& result = instruction_.dst[0];

    const auto merge = [&](Row& row, uint32_t changed, auto value_of) {
      batches_.each_lane(lanes_, [&](size_t lane, bool is_active) {
        row[lane] ^= (row[lane] ^ value_of(lane)) & (is_active ? changed : 0);
      });
    };

    const bool is_half = is_16_bit(operation_.result) && !operation_.is_packed;
    if (!is_half && result.select == SdwaSelect::dword) {
      for (size_t dword = 0; dword < result.dwords; ++dword) {
        if (lanes_ == wave_.all_lanes) {
          batches_.each_lane([&](size_t lane) { rows[dword][lane] = result_[dword][lane]; });
        } else {
          merge(rows[dword], UINT32_MAX, [&](size_t lane) { return result_[dword][lane]; });
        }
      }
      return;
    }

    Field field = field_of(result.select);
    bool keeps_rest = instruction_.flags.has(Flag::sdwa_preserve);
    if (instruction_.encoding != isa::Encoding::sdwa) {
      const bool is_high = result.modifiers.has(Modifier::op_sel) ||
                           step_.op() == Op::v_fma_mixhi_f16 || step_.op() == Op::v_mad_mixhi_f16;
      field = field_of(is_high ? SdwaSelect::word1 : SdwaSelect::word0);
      keeps_rest = is_high || operation_.keeps_high_half;
    }
    const uint32_t mask = low_bits(field.width);
    const uint32_t sign = instruction_.flags.has(Flag::sdwa_sext) ? 1U << (field.width - 1) : 0;
    merge(rows[0], keeps_rest ? mask << field.first : UINT32_MAX,
          [&](size_t lane) { return (((result_[0][lane] & mask) ^ sign) - sign) << field.first; });
  }

  Wave& wave_;
  const Step& step_;
  const isa::Instruction& instruction_;
  const LaneOperation& operation_;
  uint64_t lanes_;
  Batches batches_;
  alignas(64) Rows result_;
  Row flags_;
  std::array<Rows, 4> sources_;
  Rows moved_;
};

void run_plain(Wave& wave, const Step& step) {
  vectorized([&] { Evaluation(wave, step, wave.exec()).write(); });
}

void run_vector(Wave& wave, const Step& step) {
  if (!wave.indexes_vgprs) return run_plain(wave, step);
  const uint32_t m0 = wave.sgprs[isa::kM0];
  const auto index = [&](unsigned place) { return has_lane(m0, 12 + place) ? m0 & 0xff : 0; };
  run_plain(wave, wave.indexed(step, index(3), {index(0), index(1), index(2)}));
}

// Whether the step takes whole registers as they are, and gives whole ones.
bool is_simple(const Step& step) {
  const LaneOperation& operation = step.lane_operation;
  const auto is_whole = [&](const Operand& operand) {
    const auto row_choices = operation.is_packed
                                 ? isa::Modifiers{Modifier::op_sel, Modifier::op_sel_hi}
                                 : isa::Modifiers{};
    return (operand.modifiers - row_choices).empty() && operand.select == SdwaSelect::dword;
  };
  return !step.is_dpp() && (!operation.is_packed || operation.result == Number::f32) &&
         operation.denormals != Denormals::flushed && !is_16_bit(operation.result) &&
         is_whole(step.instruction.dst[0]) && std::ranges::all_of(step.instruction.src, is_whole) &&
         !step.instruction.flags.has_any({Flag::clamp, Flag::omod_mul2, Flag::omod_mul4});
}

// Most instructions are simple, and most waves round to nearest and keep denormals.
template <size_t kSources, bool kHasFloats>
void run_simple(Wave& wave, const Step& step) {
  constexpr uint32_t kRoundingAndDenormals = 0xff;
  constexpr uint32_t kIeeeArithmetic = 0xf << Mode::kDenormalShift;
  if (wave.indexes_vgprs ||
      (kHasFloats && (wave.mode.bits & kRoundingAndDenormals) != kIeeeArithmetic)) {
    return run_vector(wave, step);
  }
  vectorized([&] {
    const LaneOperation& operation = step.lane_operation;
    const uint64_t lanes = wave.exec();
    const Batches batches(lanes);
    std::array<Rows, kSources> copies;
    Rows result;
    Row flags;
    LaneArguments arguments{{},      result.data(), &flags,
                            batches, step.setting,  kHasFloats && signalling_nans_win(wave)};
    for (size_t i = 0; i < kSources; ++i)
      arguments.sources[i] = rows_of_source(wave, step, i, batches, copies[i].data());
    const auto& [first, second] = step.instruction.dst;
    const bool gives_flags = operation.result == Number::flag;
    const bool is_in_place = !gives_flags && lanes == wave.all_lanes;
    if (is_in_place) arguments.result = wave.rows(first);
    if (kHasFloats && operation.is_packed) {
      // The low result goes last, through a copy, since the high one may read its register.
      const auto pairs = arguments.sources;
      Row* results = std::exchange(arguments.result, result.data());
      for (const Modifier choice : {Modifier::op_sel, Modifier::op_sel_hi}) {
        for (size_t i = 0; i < kSources; ++i)
          arguments.sources[i] = pairs[i] + (step.instruction.src[i].modifiers.has(choice) ? 1 : 0);
        operation.run(arguments);
        arguments.result = results + 1;
      }
      if (is_in_place) batches.each_lane([&](size_t lane) { results[0][lane] = result[0][lane]; });
    } else {
      operation.run(arguments);
    }

    if (gives_flags) return write_flags(wave, step, batches.mask_of(flags) & lanes);
    for (size_t dword = 0; dword < first.dwords && !is_in_place; ++dword) {
      Row& row = wave.rows(first)[dword];
      batches.each_lane(lanes, [&](size_t lane, bool is_active) {
        row[lane] ^= (row[lane] ^ result[dword][lane]) & (is_active ? UINT32_MAX : 0);
      });
    }
    if (second) wave.write(second, batches.mask_of(flags) & lanes);
  });
}

Executor simple_executor(const LaneOperation& operation) {
  constexpr std::array<std::array<Executor, 2>, 3> kExecutors{
      {{run_simple<1, false>, run_simple<1, true>},
       {run_simple<2, false>, run_simple<2, true>},
       {run_simple<3, false>, run_simple<3, true>}}};
  const size_t count =
      std::ranges::find(operation.sources, Number::none) - operation.sources.begin();
  const bool has_floats =
      is_float(operation.result) || std::ranges::any_of(operation.sources, is_float);
  return count - 1 < kExecutors.size() ? kExecutors[count - 1][has_floats ? 1 : 0] : run_vector;
}

void run_relative(Wave& wave, const Step& step) {
  const auto [result_index, source_index] = relative_indices(step, wave.sgprs[isa::kM0]);
  run_plain(wave, wave.indexed(step, result_index, {source_index}));
}

void run_dual(Wave& wave, const Step& step) {
  vectorized([&] {
    const Evaluation x(wave, step, wave.exec());
    const Evaluation y(wave, *step.dual_y, wave.exec());
    x.write();
    y.write();
  });
}

// Where the second half reads nothing that the first writes.
void run_dual_in_turn(Wave& wave, const Step& step) {
  step.execute_x(wave, step);
  step.dual_y->execute(wave, *step.dual_y);
}

void run_with_junk_high_word(Wave& wave, const Step& step) {
  run_plain(wave, step);
  for (const unsigned lane : LanesOf(wave.exec()))
    wave.rows(step.instruction.dst[0])[1][lane] = kJunk;
}

void run_scalar(Wave& wave, const Step& step) { Evaluation(wave, step, 1).write_scalar(); }

// Whether a 16-bit result leaves the other half of its register alone. gfx9 changed that only for
// multiply-adds and for the opcodes that it added.
bool keeps_high_half(const Step& step, const Target& target) {
  if (target.generation() != Generation::gfx9) return target.generation() > Generation::gfx9;
  const bool is_vop3 = step.format == isa::Format::vop3 || step.format == isa::Format::vop3p;
  return !contains(step.name, "_legacy_") &&
         (is_vop3 || step.has(Trait::accumulates) || step.has(Trait::has_constant_k));
}

// One bit for each of the first two sources that has the modifier.
uint32_t sources_with(Modifier modifier, const isa::Instruction& instruction) {
  return (instruction.src[0].modifiers.has(modifier) ? 1 : 0) |
         (instruction.src[1].modifiers.has(modifier) ? 2 : 0);
}

}  // namespace

Executor bind_vector(Step& step, const Target& target) {
  const isa::Instruction& instruction = step.instruction;
  const Op op = step.op();
  LaneOperation& operation = step.lane_operation;
  operation = compare_operation(step.name);
  if (operation.run != nullptr) step.setting = relations_of(step.name);
  if (operation.run == nullptr) operation = integer_operation(op);
  if (operation.run == nullptr) operation = float_operation(op);
  if (operation.run == nullptr) return nullptr;

  operation.keeps_high_half = keeps_high_half(step, target);
  if (op == Op::v_pk_mov_b32 || op == Op::v_dot4_i32_iu8 || op == Op::v_dot8_i32_iu4) {
    operation.reads_modifiers = true;
    step.setting =
        sources_with(op == Op::v_pk_mov_b32 ? Modifier::op_sel : Modifier::neg, instruction);
  } else if (op == Op::v_bitop3_b16 || op == Op::v_bitop3_b32) {
    step.setting = instruction.offset;
  } else if (contains(step.name, "_fp8") || contains(step.name, "_bf8")) {
    step.setting = Float8::has_unsigned_zero(target) ? 1 : 0;
  } else if (step.has(Trait::dot_product) && sources_with(Modifier::op_sel, instruction) != 0) {
    throw Unsupported("op_sel in a dot product");
  } else {
    operation.is_packed = step.name.starts_with("v_pk_");
  }

  if (step.unit == Unit::salu || step.has(Trait::scalar_result)) return run_scalar;
  if (has_mad64_overlap(step, target)) return run_with_junk_high_word;
  if (step.has(Trait::reads_m0)) return run_relative;
  const Executor executor = is_simple(step) ? simple_executor(operation) : run_vector;
  if (!step.dual_y) return executor;
  step.execute_x = executor;
  return step.dual_y->reads.overlaps(RegisterSet::of(instruction.dst[0])) ? run_dual
                                                                          : run_dual_in_turn;
}

}  // namespace wk::sim
