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
  has_effects,  // Must stay, and stay in order, for a reason not listed here.
};
using Traits = EnumSet<Trait, uint16_t>;

struct OpInfo {
  Format format;  // On the newest generation that has the opcode; see format_on().
  Traits traits;
  std::array<OperandType, 2> dst;
  std::array<OperandType, 4> src;
  Op commuted;  // Gives the same result with src[0] and src[1] swapped; else Op::none.
};

extern const std::array<OpInfo, static_cast<size_t>(Op::count)> kOpInfo;
inline const OpInfo& info(Op op) { return kOpInfo[static_cast<size_t>(op)]; }

bool is_available(Op op, const Target& target);
// Some opcodes are VOP2 on one generation and VOP3 on another.
Format format_on(Op op, const Target& target);
std::string_view mnemonic(Op op, const Target& target);

}  // namespace wk::isa
