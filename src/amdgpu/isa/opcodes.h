// What is known about each opcode. An opcode has the name that gfx11 gives it (v_add_nc_u32,
// global_load_b32, s_and_not1_b32), or its newest name if gfx11 lacks it. Spellings and numbers on
// other generations are columns of the same row.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "support/bits.h"
#include "target/target.h"

namespace wk::isa {

enum class Op : uint16_t {
#define WK_OPCODE(name, ...) name,
#include "amdgpu/isa/opcodes.def"
#undef WK_OPCODE
  // The compiler's own, which never reach the encoder. Their format is `pseudo`.
  p_copy,
  p_undefined,
  p_call,
  p_return,
  p_inline_asm,
  p_wait,
  p_barrier,
  p_frame_address,
  p_symbol_address,
  p_spill,
  p_reload,
  count,
  none = count,
};

enum class Format : uint8_t {
  sop1,
  sop2,
  sopk,
  sopc,
  sopp,
  smem,
  vop1,
  vop2,
  vopc,
  vop3,
  vop3p,
  ds,
  flat,
  global,
  scratch,
  mubuf,
  pseudo,
};

// How an operand's bits are read. It decides what an inline constant means.
enum class OperandType : uint8_t {
  none,
  b16,
  f16,
  bf16,
  b32,
  f32,
  b64,
  f64,
  v2b16,
  v2f16,
  v2f32,
  b96,
  b128,
  b256,
  b512,
  b1024,
  lane_mask,  // One or two SGPRs, by the wave size.
  v2bf16,
  b192,
};

enum class Trait : uint8_t {
  reads_scc,
  writes_scc,
  writes_exec,
  reads_m0,
  accumulates,  // The last source is the destination.
  transcendental,
  float_modifiers,  // Takes abs and neg.
  loads,
  stores,  // Atomics both load and store.
  branches,
  has_effects,      // Must stay, and stay in order, for a reason not listed here.
  scalar_result,    // A VALU instruction whose dst[0] is an SGPR, and no lane mask.
  swaps,            // Exchanges two VGPRs: dst[1] repeats src[0], and src[1] repeats dst[0].
  has_constant_k,   // v_fmaak, v_fmamk and the like, which have no VOP3 form.
  mixed_precision,  // v_fma_mix: op_sel_hi makes a source f16. It has abs, not neg_hi.
  dot_product,
  matrix,  // MFMA and WMMA
  permutes_lanes,
  signed_immediate,  // SOPK and SOPP
  two_addresses,     // DS
};
using Traits = EnumSet<Trait, uint32_t>;

struct OpInfo {
  Format format;  // On the newest generation that has the opcode; see format_on().
  Traits traits;
  std::array<OperandType, 2> dst;
  std::array<OperandType, 4> src;
  Op commuted;  // Gives the same result with src[0] and src[1] swapped; else Op::none.
};

extern const std::array<OpInfo, static_cast<size_t>(Op::count)> kOpInfo;
inline const OpInfo& info(Op op) { return kOpInfo[static_cast<size_t>(op)]; }

// An opcode as one instruction set has it.
struct OpForm {
  uint16_t number : 10;
  Format format : 6;  // `pseudo` if the opcode is absent.
  uint16_t spelling;  // Where its mnemonic starts in a pool of them all.
};

using OpForms = std::array<OpForm, static_cast<size_t>(Op::count)>;
extern const std::array<OpForms, kInstructionSetCount> kOpForms;
inline OpForm form_on(Op op, const Target& target) {
  return kOpForms[static_cast<size_t>(target.processor().instruction_set)][static_cast<size_t>(op)];
}

inline bool is_available(Op op, const Target& target) {
  return form_on(op, target).format != Format::pseudo;
}
// Some opcodes are VOP2 on one generation and VOP3 on another.
inline Format format_on(Op op, const Target& target) { return form_on(op, target).format; }
// The target's spelling, or the opcode's own name if the target lacks it.
std::string_view mnemonic(Op op, const Target& target);
// The opcode that the target spells so. Failing that, the one that another generation spells so,
// which the target may lack. Else Op::none.
Op find_opcode(std::string_view mnemonic, const Target& target);
// The opcode with this number, or Op::none.
Op find_opcode(Format format, unsigned number, const Target& target);

constexpr bool is_salu(Format format) { return format <= Format::sopp; }
constexpr bool is_valu(Format format) { return format >= Format::vop1 && format <= Format::vop3p; }
constexpr bool is_vector_memory(Format format) {
  return format >= Format::flat && format <= Format::mubuf;
}

// The registers that an operand of this type takes.
inline unsigned dwords_of(OperandType type, const Target& target) {
  using enum OperandType;
  switch (type) {
    case none: return 0;
    case b64:
    case f64:
    case v2f32: return 2;
    case b96: return 3;
    case b128: return 4;
    case b192: return 6;
    case b256: return 8;
    case b512: return 16;
    case b1024: return 32;
    case lane_mask: return target.lane_mask_dwords();
    default: return 1;
  }
}

constexpr bool is_16_bit(OperandType type) {
  return type >= OperandType::b16 && type <= OperandType::bf16;
}

}  // namespace wk::isa
