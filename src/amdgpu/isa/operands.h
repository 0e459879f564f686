// Which of an instruction's operands are written down, and what follows about the others.
#pragma once

#include <algorithm>

#include "amdgpu/isa/constants.h"

namespace wk::isa {

// The sources that the encoding and the text hold: not the accumulator, nor v_div_fmas's VCC.
inline unsigned stated_sources(const OpInfo& op) {
  if (op.traits.has(Trait::swaps)) return 1;
  unsigned count = 0;
  while (count < op.src.size() && op.src[count] != OperandType::none) ++count;
  return std::min(3U, op.traits.has(Trait::accumulates) ? count - 1 : count);
}

// The source that repeats dst[0], in an opcode with Trait::accumulates.
inline unsigned accumulator_source(const OpInfo& op) {
  if (is_valu(op.format) || is_salu(op.format)) return stated_sources(op);
  return op.format == Format::mubuf ? 1 : 3;
}

// The source that is the literal K, in an opcode with Trait::has_constant_k.
constexpr unsigned constant_k_source(Op op) {
  using enum Op;
  const bool multiplies = op == v_fmamk_f32 || op == v_fmamk_f16 || op == v_madmk_f32 ||
                          op == v_madmk_f16 || op == s_fmamk_f32;
  return multiplies ? 1 : 2;
}

// From gfx10 on, v_cmpx writes EXEC alone.
inline bool has_stated_result(const OpInfo& op, const Target& target) {
  const bool is_cmpx = op.format == Format::vopc && op.traits.has(Trait::writes_exec);
  return op.dst[0] != OperandType::none && (!is_cmpx || target.generation() < Generation::gfx10);
}

// Whether a memory instruction writes dst[0]. An atomic does so only on request.
inline bool returns_data(const Instruction& instruction) {
  const OpInfo& op = info(instruction.op);
  const bool on_request = is_vector_memory(op.format) && op.traits.has(Trait::stores);
  return op.dst[0] != OperandType::none && (!on_request || (instruction.cache & kGlc) != 0);
}

inline bool can_return_data(Op op, const Target& target) {
  using enum Op;
  const bool adds_floats = op == global_atomic_add_f32 || op == global_atomic_pk_add_f16 ||
                           op == buffer_atomic_add_f32 || op == buffer_atomic_pk_add_f16;
  return !adds_floats || !target.has(Feature::resultless_float_atomics);
}

inline bool has_buffer_address(const Instruction& instruction) {
  return instruction.flags.has_any({Flag::offen, Flag::idxen, Flag::addr64});
}

// A MUBUF's soffset may be absent or zero, which gfx12 can only say with the null register.
inline Operand buffer_offset(Operand soffset, const Target& target) {
  if (soffset && soffset != inline_integer(0)) return soffset;
  return target.generation() >= Generation::gfx12 ? Operand::sgpr(kNull) : inline_integer(0);
}

inline bool is_mfma(const OpInfo& op, const Target& target) {
  return op.traits.has(Trait::matrix) && target.has(Feature::agprs);
}

constexpr bool is_bitop3(Op op) { return op == Op::v_bitop3_b32 || op == Op::v_bitop3_b16; }
// These choose a byte of their result with the op_sel of the accumulator and of the destination.
constexpr bool selects_result_byte(Op op) {
  return op == Op::v_cvt_sr_fp8_f32 || op == Op::v_cvt_sr_bf8_f32;
}
// On gfx12 these hold their source's `select` in the op_sel field.
constexpr bool selects_source_byte(Op op) {
  return op == Op::v_cvt_f32_fp8 || op == Op::v_cvt_f32_bf8;
}
constexpr int32_t byte_of(SdwaSelect select) {
  return std::max(static_cast<int32_t>(select) - 1, 0);
}
constexpr SdwaSelect select_byte(int32_t byte) {
  return static_cast<SdwaSelect>(byte == 0 ? 0 : byte + 1);
}
constexpr bool requests_message(Op op) {
  return op == Op::s_sendmsg_rtn_b32 || op == Op::s_sendmsg_rtn_b64;
}

constexpr bool is_packed(OperandType type) {
  using enum OperandType;
  return type == v2b16 || type == v2f16 || type == v2bf16 || type == v2f32;
}

constexpr bool is_dual(Encoding encoding) { return encoding >= Encoding::dual_x; }
constexpr bool is_dpp8(Encoding encoding) {
  return encoding == Encoding::dpp8 || encoding == Encoding::vop3_dpp8;
}
constexpr bool is_dpp(Encoding encoding) {
  return encoding >= Encoding::dpp16 && encoding <= Encoding::vop3_dpp8;
}
constexpr bool asks_for_vop3(Encoding encoding) {
  return encoding == Encoding::vop3 || encoding == Encoding::vop3_dpp16 ||
         encoding == Encoding::vop3_dpp8;
}

// Gives the stated operands their sizes, and spells out those that repeat another or are implied.
void complete_operands(Instruction& instruction, const Target& target);

}  // namespace wk::isa
