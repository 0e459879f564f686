// One machine instruction, as the compiler builds it and as the decoder returns it.
//
// Operands stand in these places, whatever the generation or the encoding. An absent one has the
// kind `none`.
//
//   format                   dst[0]  dst[1]     src[0]   src[1]  src[2]      src[3]
//   SALU                     sdst               ssrc0    ssrc1
//   VALU                     vdst    carry out  src0     src1    src2
//   compare                  mask               src0     src1
//   SMEM                     data               base     soffset
//   DS                       data               address  data0   data1
//   FLAT, GLOBAL, SCRATCH    data               vaddr    data    saddr
//   MUBUF                    data               vaddr    data    descriptor  soffset
//
// Whatever an encoding implies is spelled out, so no reader needs to know the encoding:
//   - VCC in a 32-bit encoding: a compare's dst[0], a carry's dst[1], and the mask or carry in
//     src[2]. v_div_fmas has VCC in src[3].
//   - An accumulator: v_fmac, v_writelane, s_addk and the like repeat dst[0] as the last source
//     (src[2] for VALU). Loads that keep half of their destination repeat it in src[3], or for
//     MUBUF in src[1].
//   - K of v_fmaak (src[2]) and of v_fmamk (src[1]) is a literal.
// EXEC, SCC and M0 are not spelled out: see OpInfo::traits. The 16-bit immediate of SOPP and SOPK
// is `offset`, and so are the immediate offsets of memory instructions, always in bytes. The
// two-address DS forms and ds_swizzle keep their raw 16 bits there (offset0 in the low byte).
// An MFMA keeps cbsz in bits 2:0 there, abid in 6:3 and blgp in 9:7; v_bitop3 its truth table.
// Before assembly a branch has a label in src[0].
#pragma once

#include <array>
#include <cstdint>

#include "amdgpu/isa/opcodes.h"
#include "support/bits.h"

namespace wk::isa {

// Scalar registers that are not s0 to s105. They have these numbers on every generation; the
// encoder and the decoder translate.
enum SpecialRegister : uint8_t {
  kVcc = 106,
  kVccHi = 107,
  kTtmp0 = 108,
  kM0 = 124,
  kNull = 125,
  kExec = 126,
  kExecHi = 127,
  kFlatScratch = 128,
  kFlatScratchHi = 129,
  kXnackMask = 130,
  kXnackMaskHi = 131,
  kSharedBase = 235,
  kSharedLimit = 236,
  kPrivateBase = 237,
  kPrivateLimit = 238,
  kVccz = 251,
  kExecz = 252,
  kScc = 253,
};

enum class Modifier : uint8_t {
  abs,
  neg,
  neg_hi,     // Packed math: negates the high result's input.
  op_sel,     // The high half: of a 16-bit source or destination, or for a packed low result.
  op_sel_hi,  // Packed math: the high result reads the high half. Set unless swizzled.
  sext,       // SDWA
};
using Modifiers = EnumSet<Modifier, uint8_t>;

enum class SdwaSelect : uint8_t { dword, byte0, byte1, byte2, byte3, word0, word1 };

struct Operand {
  enum class Kind : uint8_t {
    none,
    sgpr,  // Also the special registers.
    vgpr,
    agpr,
    inline_constant,  // `value` is the hardware's code, 128 to 248.
    literal,          // `value` is the 32-bit word in the instruction stream.
    label,            // `value` is a block number.
    symbol,           // A literal that the linker fills in; `value` indexes Code::references.
    sgpr_temp,        // Before register allocation: `value` is the first of `dwords` temporaries.
    vgpr_temp,
  };

  uint32_t value = 0;
  Kind kind = Kind::none;
  uint8_t dwords = 0;
  Modifiers modifiers;
  SdwaSelect select = SdwaSelect::dword;

  static constexpr Operand make(Kind kind, uint32_t value, unsigned dwords = 1) {
    return {value, kind, static_cast<uint8_t>(dwords)};
  }
  static constexpr Operand sgpr(unsigned n, unsigned dwords = 1) {
    return make(Kind::sgpr, n, dwords);
  }
  static constexpr Operand vgpr(unsigned n, unsigned dwords = 1) {
    return make(Kind::vgpr, n, dwords);
  }
  static constexpr Operand literal(uint32_t word) { return make(Kind::literal, word); }
  static constexpr Operand label(uint32_t block) { return make(Kind::label, block); }

  constexpr explicit operator bool() const { return kind != Kind::none; }
  constexpr bool operator==(const Operand&) const = default;
};

enum class Encoding : uint8_t {
  // The opcode's own format: for VOP1, VOP2 and VOPC, the 32-bit form.
  native,
  vop3,
  sdwa,
  dpp16,  // `offset` holds a DppControl.
  dpp8,   // `offset` holds the eight 3-bit lane numbers, then the fetch-inactive bit.
  vop3_dpp16,
  vop3_dpp8,
  dual_x,  // The halves of a VOPD are two neighbouring instructions, x first.
  dual_y,
};

struct DppControl {
  uint16_t control = 0;  // The hardware's dpp_ctrl.
  uint8_t row_mask : 4 = 0xf;
  uint8_t bank_mask : 4 = 0xf;
  bool bound_ctrl : 1 = false;
  bool fetch_inactive : 1 = false;
};

// A DppControl and Instruction::offset have the same bits.
enum DppShift : uint8_t {
  kDppRowMask = 16,
  kDppBankMask = 20,
  kDppBoundCtrl = 24,
  kDppFetchInactive = 25,
  kDpp8FetchInactive = 24
};

enum class Flag : uint8_t {
  clamp,
  omod_mul2,  // Both omod flags together divide by two.
  omod_mul4,
  sdwa_sext,      // What the rest of an SDWA destination gets; zeros by default.
  sdwa_preserve,  // The destination is then repeated in src[3].
  offen,
  idxen,
  addr64,
  gds,
  // Set by the compiler and not encoded.
  ordered,      // A volatile or atomic access, which keeps its place among the others.
  invariant,    // A load of memory that nothing writes meanwhile.
  global_only,  // A flat_* access that cannot reach LDS, and so is counted like a global one.
};
using Flags = EnumSet<Flag, uint16_t>;

// Cache policy bits. gfx942 calls them sc0, nt and sc1. gfx12 has TH in 2:0 and SCOPE in 4:3.
// Bit 0 makes a vector memory atomic return the old value, on every generation.
enum CacheBits : uint8_t { kGlc = 1, kSlc = 2, kDlc = 4, kSc1 = 16, kScopeShift = 3 };

struct Instruction {
  Op op = Op::s_nop;
  Encoding encoding = Encoding::native;
  uint8_t cache = 0;
  Flags flags;
  int32_t offset = 0;
  std::array<Operand, 2> dst;
  std::array<Operand, 4> src;
  uint32_t origin = ~uint32_t{0};  // The offset of its Location, if the compiler knows one.
};

}  // namespace wk::isa
