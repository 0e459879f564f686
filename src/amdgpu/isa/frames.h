// The bits that identify an instruction: its format's mark, and its opcode's number.
#pragma once

#include <array>
#include <cstdint>

#include "amdgpu/isa/instruction.h"

namespace wk::isa {

struct Frame {
  uint32_t mask = 0;  // Of the mark. Zero if the generation lacks the format.
  uint32_t mark = 0;
  uint8_t number_shift = 0;
  uint8_t number_width = 0;
  uint8_t dwords = 1;  // Without a literal, SDWA or DPP word.
};

constexpr Frame marked(unsigned width, uint32_t mark, uint8_t number_shift, uint8_t number_width,
                       uint8_t dwords = 1) {
  return {~uint32_t{0} << (32 - width), mark << (32 - width), number_shift, number_width, dwords};
}

constexpr Frame flat_frame(Format format, Generation generation) {
  using enum Generation;
  const unsigned segment = format == Format::flat ? 0 : format == Format::scratch ? 1 : 2;
  if (generation < (segment == 0 ? gfx7 : gfx9)) return {};
  if (generation == gfx12) return marked(8, 0b11101100 | segment, 14, 8, 3);
  Frame frame = marked(6, 0b110111, 18, 7, 2);
  const unsigned segment_shift = generation == gfx11 ? 16 : 14;
  frame.mask |= 3U << segment_shift;
  frame.mark |= segment << segment_shift;
  return frame;
}

constexpr Frame make_frame(Format format, Generation generation) {
  using enum Generation;
  const bool is_gfx8_or_9 = generation == gfx8 || generation == gfx9;
  switch (format) {
    case Format::sop1: return marked(9, 0b101111101, 8, 8);
    case Format::sop2: return marked(2, 0b10, 23, 7);
    case Format::sopk: return marked(4, 0b1011, 23, 5);
    case Format::sopc: return marked(9, 0b101111110, 16, 7);
    case Format::sopp: return marked(9, 0b101111111, 16, 7);
    case Format::smem:
      if (generation <= gfx7) return marked(5, 0b11000, 22, 5);
      if (generation == gfx12) return marked(6, 0b111101, 13, 6, 2);
      return marked(6, is_gfx8_or_9 ? 0b110000 : 0b111101, 18, 8, 2);
    case Format::vop1: return marked(7, 0b0111111, 9, 8);
    case Format::vop2: return marked(1, 0, 25, 6);
    case Format::vopc: return marked(7, 0b0111110, 17, 8);
    case Format::vop3:
      if (generation <= gfx7) return marked(6, 0b110100, 17, 9, 2);
      return marked(6, is_gfx8_or_9 ? 0b110100 : 0b110101, 16, 10, 2);
    case Format::vop3p:
      if (generation < gfx9) return {};
      return marked(9, generation == gfx9 ? 0b110100111 : 0b110011000, 16, 7, 2);
    case Format::ds: return marked(6, 0b110110, is_gfx8_or_9 ? 17 : 18, 8, 2);
    case Format::mubuf:
      if (generation == gfx12) return marked(6, 0b110001, 14, 8, 3);
      return marked(6, 0b111000, 18, generation >= gfx10 ? 8 : 7, 2);
    case Format::pseudo: return {};
    default: return flat_frame(format, generation);
  }
}

inline constexpr auto kFrames = [] {
  constexpr auto kFirst = static_cast<size_t>(Generation::gfx6);
  constexpr auto kLast = static_cast<size_t>(Generation::gfx12);
  std::array<std::array<Frame, static_cast<size_t>(Format::pseudo) + 1>, kLast + 1> frames{};
  for (size_t generation = kFirst; generation <= kLast; ++generation) {
    for (size_t format = 0; format < frames[generation].size(); ++format) {
      frames[generation][format] =
          make_frame(static_cast<Format>(format), static_cast<Generation>(generation));
    }
  }
  return frames;
}();

inline const Frame& frame_of(Format format, const Target& target) {
  return kFrames[static_cast<size_t>(target.generation())][static_cast<size_t>(format)];
}

// VOP3 has a range of numbers for each of the 32-bit formats. VOPC's is the first.
inline unsigned first_vop3_number(Format format, const Target& target) {
  const bool is_gfx8_or_9 =
      target.generation() == Generation::gfx8 || target.generation() == Generation::gfx9;
  if (format == Format::vop1) return is_gfx8_or_9 ? 0x140 : 0x180;
  return format == Format::vop2 ? 0x100 : 0;
}

// A VOPD has the number of its x half here, and that of its y half just below.
inline constexpr Frame kDualFrame = marked(6, 0b110010, 22, 4, 2);
inline constexpr unsigned kDualYShift = 17;

// By number.
inline constexpr std::array kDualOpcodes{
    Op::v_fmac_f32, Op::v_fmaak_f32,  Op::v_fmamk_f32,        Op::v_mul_f32, Op::v_add_f32,
    Op::v_sub_f32,  Op::v_subrev_f32, Op::v_mul_dx9_zero_f32, Op::v_mov_b32, Op::v_cndmask_b32,
    Op::v_max_f32,  Op::v_min_f32,    Op::v_dot2acc_f32_f16,  Op::none,      Op::none,
    Op::none,       Op::v_add_nc_u32, Op::v_lshlrev_b32,      Op::v_and_b32};

// What a source field holds besides scalar registers and inline constants.
enum SourceCode : uint16_t {
  kDpp8Code = 233,
  kDpp8FetchInactiveCode = 234,
  kSdwaCode = 249,
  kDpp16Code = 250,
  kLiteralCode = 255,
  kFirstVgprCode = 256,
  kInvalidCode = 0xffff,
};

// From our number of a scalar register to the target's, or kInvalidCode if it has no such register.
inline unsigned scalar_code(unsigned number, const Target& target) {
  using enum Generation;
  if (number < 102) return number;
  const Generation generation = target.generation();
  if (number < (generation >= gfx10 ? 106U : generation <= gfx7 ? 104U : 102U)) return number;
  const auto code_if = [](bool exists, unsigned code) {
    return exists ? code : unsigned{kInvalidCode};
  };
  switch (number) {
    case kVcc:
    case kVccHi:
    case kExec:
    case kExecHi:
    case kVccz:
    case kExecz:
    case kScc: return number;
    case kM0: return generation >= gfx11 ? kNull : kM0;
    case kNull: return code_if(generation >= gfx10, generation >= gfx11 ? kM0 : kNull);
    case kFlatScratch:
    case kFlatScratchHi:
      return code_if(generation >= gfx7 && generation <= gfx9,
                     (generation == gfx7 ? 104 : 102) + number % 2);
    case kXnackMask:
    case kXnackMaskHi: return code_if(generation == gfx8 || generation == gfx9, 104 + number % 2);
    case kSharedBase:
    case kSharedLimit:
    case kPrivateBase:
    case kPrivateLimit: return code_if(generation >= gfx9, number);
    default:
      // Before gfx9 there are twelve trap temporaries, not sixteen, and they start later.
      const unsigned code = generation >= gfx9 ? number : number + 4;
      return code_if(number >= kTtmp0 && code < kM0, code);
  }
}

}  // namespace wk::isa
