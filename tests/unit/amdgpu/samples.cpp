#include "samples.h"

#include <random>

#include "amdgpu/isa/codec.h"
#include "amdgpu/isa/dual.h"
#include "amdgpu/isa/operands.h"

namespace wk::test {
namespace {

using namespace isa;
using Kind = Operand::Kind;

void fill_valu(Instruction& instruction, const Target& target) {
  const OpInfo& op = info(instruction.op);
  auto& [dst, carry] = instruction.dst;
  auto& src = instruction.src;
  const auto operand = [](OperandType type, unsigned number) {
    Operand result = type == OperandType::lane_mask ? Operand::sgpr(kVcc) : Operand::vgpr(number);
    if (is_packed(type)) result.modifiers = Modifier::op_sel_hi;
    return result;
  };
  if (has_stated_result(op, target)) dst = operand(op.dst[0], 64);
  if (op.dst[1] == OperandType::lane_mask) carry = Operand::sgpr(kVcc);
  for (unsigned i = 0; i < stated_sources(op); ++i)
    src[i] = operand(op.src[i], i == 2 ? 96 : 2 + 16 * i);
  dst.modifiers = {};
  if (op.format != Format::vop3p)
    for (Operand& source : src) source.modifiers = {};

  if (op.traits.has(Trait::scalar_result)) dst = Operand::sgpr(4);
  if (mnemonic(instruction.op, target).starts_with("v_s_")) src[0] = Operand::sgpr(5);
  if (op.traits.has(Trait::permutes_lanes) && stated_sources(op) == 3)
    src[1] = src[2] = Operand::sgpr(5);
  if (instruction.op == Op::v_readlane_b32) src[1] = Operand::sgpr(5);
  if (instruction.op == Op::v_writelane_b32) src[0] = Operand::sgpr(5), src[1] = inline_integer(3);
  if (instruction.op == Op::v_accvgpr_read_b32 || instruction.op == Op::v_accvgpr_mov_b32)
    src[0].kind = Kind::agpr;
  if (instruction.op == Op::v_accvgpr_write_b32 || instruction.op == Op::v_accvgpr_mov_b32)
    dst.kind = Kind::agpr;
  if (is_mfma(op, target) && !op.traits.has(Trait::accumulates))
    dst.kind = src[2].kind = Kind::agpr;
}

void fill_salu(Instruction& instruction) {
  const OpInfo& op = info(instruction.op);
  if (op.dst[0] != OperandType::none) instruction.dst[0] = Operand::sgpr(16);
  for (unsigned i = 0; i < stated_sources(op); ++i) instruction.src[i] = Operand::sgpr(4 + 4 * i);
  if (op.format == Format::sopk) instruction.offset = 0x1234;
  if (op.format == Format::sopk && op.traits.has(Trait::has_effects) &&
      instruction.op >= Op::s_waitcnt) {
    instruction.src[0] = Operand::sgpr(kNull);
  }
  if (instruction.op == Op::s_setreg_imm32_b32) instruction.src[0] = Operand::literal(3);
  if (instruction.op == Op::s_barrier_signal || instruction.op == Op::s_barrier_signal_isfirst) {
    instruction.src[0] = inline_integer(-1);
  }
}

void fill_memory(Instruction& instruction, const Target& target) {
  const OpInfo& op = info(instruction.op);
  const bool is_atomic =
      op.traits.has_all({Trait::loads, Trait::stores}) && op.format != Format::ds;
  if (is_atomic && can_return_data(instruction.op, target)) instruction.cache = kGlc;
  const unsigned vector_sources = op.format == Format::ds ? 3 : 2;
  if (returns_data(instruction))
    instruction.dst[0] = Operand::vgpr(op.format == Format::mubuf ? 20 : 40);
  for (unsigned i = 0; i < op.src.size(); ++i) {
    if (op.src[i] == OperandType::none || (i == 3 && op.format != Format::mubuf)) continue;
    instruction.src[i] = i < vector_sources ? Operand::vgpr(10 + 10 * i) : Operand::sgpr(4 * i);
    instruction.offset =
        target.generation() <= Generation::gfx8 && op.format == Format::flat ? 0 : 24;
  }
  if (op.format == Format::scratch) instruction.src[2] = {};
  if (op.format == Format::mubuf && instruction.src[0]) instruction.flags = Flag::offen;
}

Instruction sample_of(Op opcode, const Target& target, Encoding encoding = Encoding::native) {
  Instruction instruction{opcode, encoding};
  const OpInfo& op = info(opcode);
  if (is_valu(op.format)) {
    fill_valu(instruction, target);
  } else if (op.format > Format::smem) {
    fill_memory(instruction, target);
  } else {
    fill_salu(instruction);
  }
  if (op.traits.has(Trait::has_constant_k))
    instruction.src[constant_k_source(opcode)] = Operand::literal(0x1234);
  if (is_dpp(encoding)) instruction.offset = 0x1b | 0x7 << kDppRowMask;
  complete_operands(instruction, target);
  return instruction;
}

void add_dual_samples(std::vector<Sample>& samples, const Target& target) {
  for (unsigned index = 0; index < static_cast<unsigned>(Op::count); ++index) {
    const auto op = static_cast<Op>(index);
    if (!dual_number(op)) continue;
    Instruction x =
        sample_of(dual_number(op) < kDualYOnly ? op : Op::v_mul_f32, target, Encoding::dual_x);
    Instruction y = sample_of(op, target, Encoding::dual_y);
    for (Operand& operand : y.src) operand.value += operand.kind == Kind::vgpr ? 1 : 0;
    y.dst[0].value += 1;
    samples.push_back({x, y});
  }
}

}  // namespace

std::vector<Sample> sample_of_every_opcode(const Target& target) {
  std::vector<Sample> samples;
  for (unsigned index = 0; index < static_cast<unsigned>(Op::count); ++index) {
    if (is_available(static_cast<Op>(index), target))
      samples.push_back({sample_of(static_cast<Op>(index), target)});
  }
  return samples;
}

std::vector<Sample> sample_of_every_encoding(const Target& target) {
  std::vector<Encoding> encodings{Encoding::vop3};
  if (target.has(Feature::sdwa)) encodings.push_back(Encoding::sdwa);
  if (target.has(Feature::dpp)) encodings.push_back(Encoding::dpp16);
  if (target.generation() >= Generation::gfx10) encodings.push_back(Encoding::dpp8);
  if (target.generation() >= Generation::gfx11) {
    encodings.insert(encodings.end(), {Encoding::vop3_dpp16, Encoding::vop3_dpp8});
  }
  std::vector<Sample> samples;
  for (const Op op : {Op::v_mov_b32, Op::v_cvt_f32_f16, Op::v_cvt_f16_f32, Op::v_add_f32,
                      Op::v_mul_f16, Op::v_and_b32, Op::v_cndmask_b32, Op::v_add_co_ci_u32,
                      Op::v_cmp_lt_f32, Op::v_cmpx_eq_u32}) {
    for (const Encoding encoding : encodings) {
      const bool lacks_dpp =
          info(op).format == Format::vopc && target.generation() < Generation::gfx11;
      if (is_available(op, target) && !(is_dpp(encoding) && lacks_dpp))
        samples.push_back({sample_of(op, target, encoding)});
    }
  }
  if (target.has(Feature::dual_issue)) add_dual_samples(samples, target);
  return samples;
}

std::vector<Sample> mutate(const std::vector<Sample>& samples, unsigned tries_each,
                           const Target& target) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): runs must repeat.
  std::vector<Sample> mutants;
  for (const Sample& sample : samples) {
    for (unsigned attempt = 0; attempt < tries_each; ++attempt) {
      std::vector<uint32_t> words;
      encode(sample, target, words);
      for (unsigned flips = 1 + random() % 3; flips > 0; --flips)
        words[random() % words.size()] ^= 1U << random() % 32;
      words.push_back(random() % 0x10000);
      const Decoded decoded = decode(words, target);
      if (decoded.dwords == 0) continue;
      mutants.push_back({decoded.instruction});
      if (decoded.instruction.encoding == Encoding::dual_x)
        mutants.back().push_back(decoded.dual_y);
    }
  }
  return mutants;
}

}  // namespace wk::test
