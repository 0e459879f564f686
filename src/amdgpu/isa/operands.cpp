#include "amdgpu/isa/operands.h"

#include "amdgpu/isa/codec.h"

namespace wk::isa {
namespace {

using Kind = Operand::Kind;

void set_size(Operand& operand, OperandType type, const Target& target) {
  if (!operand) return;
  const bool is_narrow_constant = type == OperandType::v2f32 || dwords_of(type, target) > 2;
  const bool is_one_word = operand.kind == Kind::literal ||
                           (operand.kind == Kind::inline_constant && is_narrow_constant);
  operand.dwords = is_one_word ? 1 : dwords_of(type, target);
}

// The table has the sizes of the first generation with the opcode, in wave32. gfx11 holds A and B
// once in each half-wave and 16-bit results unpacked; gfx12 does neither.
void resize_wmma(Instruction& instruction, const Target& target) {
  using enum Op;
  const auto halve = [](Operand& operand) {
    operand.dwords = divide_up<unsigned>(operand.dwords, 2);
  };
  const auto halve_factors = [&] { std::for_each_n(instruction.src.begin(), 2, halve); };
  const auto halve_sums = [&] {
    halve(instruction.dst[0]);
    halve(instruction.src[2]);
  };
  const Op op = instruction.op;
  if (target.generation() >= Generation::gfx12) {
    const bool has_narrow_sums = op == v_wmma_f16_16x16x16_f16 || op == v_wmma_bf16_16x16x16_bf16;
    if (has_narrow_sums) halve_sums();
    if (has_narrow_sums || op == v_wmma_f32_16x16x16_f16 || op == v_wmma_f32_16x16x16_bf16 ||
        op == v_wmma_i32_16x16x16_iu8 || op == v_wmma_i32_16x16x16_iu4) {
      halve_factors();
    }
    if (target.wave_size() == 64) halve_factors();
  }
  if (target.wave_size() == 64) halve_sums();
}

void resize_address(Instruction& instruction) {
  Operand& address = instruction.src[0];
  if (!address) return;
  const Format format = info(instruction.op).format;
  if (format == Format::global && instruction.src[2]) address.dwords = 1;
  if (format == Format::mubuf && (instruction.flags.has(Flag::addr64) ||
                                  instruction.flags.has_all({Flag::idxen, Flag::offen}))) {
    address.dwords = 2;
  }
}

void repeat(const Operand& original, Operand& copy, OperandType type) {
  copy.kind = original.kind;
  copy.value = original.value;
  copy.dwords = original.dwords;
  if (is_16_bit(type)) copy.modifiers |= original.modifiers & Modifier::op_sel;
}

void spell_out_implied(Instruction& instruction, const Target& target) {
  const OpInfo& op = info(instruction.op);
  auto& dst = instruction.dst;
  auto& src = instruction.src;
  if (op.traits.has(Trait::accumulates)) {
    repeat(dst[0], src[accumulator_source(op)], op.dst[0]);
  }
  if (op.traits.has(Trait::swaps)) {
    repeat(src[0], dst[1], op.dst[0]);
    repeat(dst[0], src[1], op.dst[0]);
  }
  if (instruction.flags.has(Flag::sdwa_preserve)) repeat(dst[0], src[3], OperandType::b32);
  if (op.src[3] == OperandType::lane_mask) src[3] = Operand::sgpr(kVcc, target.lane_mask_dwords());
}

}  // namespace

void complete_operands(Instruction& instruction, const Target& target) {
  const OpInfo& op = info(instruction.op);
  for (size_t i = 0; i < op.dst.size(); ++i) set_size(instruction.dst[i], op.dst[i], target);
  for (size_t i = 0; i < op.src.size(); ++i) set_size(instruction.src[i], op.src[i], target);
  if (op.traits.has(Trait::matrix) && !is_mfma(op, target)) resize_wmma(instruction, target);
  const bool transposes =
      instruction.op == Op::global_load_tr_b64 || instruction.op == Op::global_load_tr_b128;
  if (transposes) instruction.dst[0].dwords /= target.lane_mask_dwords();
  resize_address(instruction);
  spell_out_implied(instruction, target);
}

bool fits_native_encoding(const Instruction& instruction, const Target& target) {
  const Format format = format_on(instruction.op, target);
  if (format < Format::vop1 || format > Format::vopc) return false;
  if (instruction.flags.has_any({Flag::clamp, Flag::omod_mul2, Flag::omod_mul4})) return false;
  const OpInfo& op = info(instruction.op);
  if (op.traits.has_any({Trait::has_constant_k, Trait::scalar_result}) ||
      instruction.op == Op::v_writelane_b32) {
    return true;
  }
  if (op.src[1] != OperandType::none && instruction.src[1].kind != Kind::vgpr) return false;

  // From gfx11 on, the top bit of a 16-bit operand's register number selects the half.
  const bool has_halves = target.generation() >= Generation::gfx11;
  const auto fits = [&](const Operand& operand, OperandType type) {
    if (type == OperandType::lane_mask) return operand.kind == Kind::sgpr && operand.value == kVcc;
    if (has_halves && is_16_bit(type) && operand.kind == Kind::vgpr) {
      return operand.value < 128 && (operand.modifiers - Modifier::op_sel).empty();
    }
    return (operand.modifiers - Modifier::op_sel_hi).empty();
  };
  return (!has_stated_result(op, target) || fits(instruction.dst[0], op.dst[0])) &&
         fits(instruction.dst[1], op.dst[1]) && fits(instruction.src[0], op.src[0]) &&
         fits(instruction.src[1], op.src[1]) && fits(instruction.src[2], op.src[2]);
}

}  // namespace wk::isa
