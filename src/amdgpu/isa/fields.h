// Where each format keeps its operands and modifiers, described once for both directions.
//
// `Io` is the encoder's writer, which copies from the instruction to the bits, or the decoder's
// reader, which copies the other way. A description may branch on whatever it has already copied.
// Positions count through all of an instruction's words. An Io has these members:
//
//   bits(value, position, width)         an unsigned field
//   signed_bits(value, position, width)
//   part(value, first, position, width)  some bits of a value, from its bit `first` on
//   filler(code, position, width)        a field that the hardware ignores
//   source(operand, position, width)     a scalar register, a constant or, in nine bits, a VGPR
//   vector(operand, position, kind)      a VGPR or an AGPR
//   tuple(operand, position, width, n)   an SGPR whose number is a multiple of n, divided by it
//   literal(operand)                     the word after the instruction
//   implied(operand, value)              an operand that can only be this
//   extend()                             one more word belongs to the instruction
//   has_literal(), require(condition)
#pragma once

#include <bit>

#include "amdgpu/isa/frames.h"
#include "amdgpu/isa/operands.h"

namespace wk::isa {

template <class Io>
class Fields {
 public:
  Fields(Io& io, Instruction& instruction, const Target& target)
      : io_(io),
        instruction_(instruction),
        dst_(instruction.dst),
        src_(instruction.src),
        op_(info(instruction.op)),
        target_(target),
        generation_(target.generation()),
        sources_(stated_sources(op_)) {}

  // `format` is VOP3 for an opcode that is promoted to it.
  void transfer(Format format) {
    switch (format) {
      case Format::sop1:
      case Format::sop2:
      case Format::sopc: return scalar_alu();
      case Format::sopk: return sopk();
      case Format::sopp: return immediate16();
      case Format::smem: return generation_ <= gfx7 ? smrd() : smem();
      case Format::vop1:
      case Format::vop2:
      case Format::vopc: return short_valu(format);
      case Format::vop3: return vop3();
      case Format::vop3p: return is_mfma(op_, target_) ? mfma() : vop3p();
      case Format::ds: return ds();
      case Format::flat:
      case Format::global:
      case Format::scratch: return generation_ == gfx12 ? flat_gfx12() : flat();
      case Format::mubuf: return generation_ == gfx12 ? buffer_gfx12() : buffer();
      case Format::pseudo: return io_.require(false);
    }
  }

  // The sources of a half of a VOPD, which are laid out as in VOP2.
  void dual_sources(unsigned position) {
    io_.require(instruction_.flags.empty() && (src_[0].modifiers | src_[1].modifiers).empty());
    io_.source(src_[0], position, 9);
    if (instruction_.op == Op::v_mov_b32) return io_.filler(0, position + 9, 8);
    io_.vector(second_short_source(), position + 9, Kind::vgpr);
    implied_masks();
  }

 private:
  using enum Generation;
  using Kind = Operand::Kind;

  template <class Enum, class Bits>
  void member(EnumSet<Enum, Bits>& set, Enum which, unsigned position) {
    Bits bits = set.bits();
    io_.part(bits, static_cast<unsigned>(which), position, 1);
    set = EnumSet<Enum, Bits>::from_bits(bits);
  }
  void flag(Flag which, unsigned position) { member(instruction_.flags, which, position); }
  void source_modifiers(Modifier which, unsigned position) {
    for (unsigned i = 0; i < sources_; ++i) member(src_[i].modifiers, which, position + i);
  }
  void refuse_modifier(Modifier which) {
    io_.require(!(dst_[0].modifiers | src_[0].modifiers | src_[1].modifiers | src_[2].modifiers)
                     .has(which));
  }
  void cache_bit(CacheBits bit, unsigned position) {
    io_.part(instruction_.cache, std::countr_zero(unsigned{bit}), position, 1);
  }
  // Transfers a bit that is no field of Instruction, and returns it.
  bool choice(bool value, unsigned position) {
    io_.bits(value, position, 1);
    return value;
  }
  Kind register_file(bool is_agpr, unsigned position) {
    if (!target_.has(Feature::unified_vgpr_file)) return Kind::vgpr;
    return choice(is_agpr, position) ? Kind::agpr : Kind::vgpr;
  }
  void vector_if(bool present, Operand& operand, unsigned position, Kind kind = Kind::vgpr) {
    present ? io_.vector(operand, position, kind) : io_.filler(0, position, 8);
  }
  // A field in which one code stands for no operand.
  void optional_scalar(Operand& operand, unsigned position, unsigned absent) {
    unsigned code = operand ? scalar_code(operand.value, target_) : absent;
    io_.bits(code, position, 7);
    if (code != absent) io_.source(operand, position, 7);
  }
  unsigned null_code() const { return scalar_code(kNull, target_); }
  bool has(OperandType type) const { return type != OperandType::none; }

  // Scalar ALU.

  void scalar_alu() {
    if (has(op_.dst[0])) io_.source(dst_[0], 16, 7);
    if (sources_ > 0) io_.source(src_[0], 0, 8);
    if (sources_ > 1) io_.source(second_short_source(), 8, 8);
    if (requests_message(instruction_.op)) io_.bits(instruction_.offset, 0, 8);
    if (instruction_.op == Op::s_set_gpr_idx_on) io_.bits(instruction_.offset, 8, 8);
  }

  // Transfers K, if there is one, and returns the source that is left for the second field.
  Operand& second_short_source() {
    if (!op_.traits.has(Trait::has_constant_k)) return src_[1];
    const unsigned k = constant_k_source(instruction_.op);
    io_.literal(src_[k]);
    return src_[3 - k];
  }

  void sopk() {
    if (instruction_.op == Op::s_setreg_imm32_b32) {
      io_.literal(src_[0]);
    } else if (has(op_.dst[0]) || has(op_.src[0])) {
      io_.source(has(op_.dst[0]) ? dst_[0] : src_[0], 16, 7);
    }
    immediate16();
  }

  void immediate16() {
    op_.traits.has(Trait::signed_immediate) ? io_.signed_bits(instruction_.offset, 0, 16)
                                            : io_.bits(instruction_.offset, 0, 16);
  }

  // Scalar memory.

  void smrd() {
    if (has(op_.dst[0])) io_.source(dst_[0], 15, 7);
    if (!has(op_.src[0])) return;
    io_.tuple(src_[0], 9, 6, 2);
    io_.require(instruction_.offset % 4 == 0 && (!src_[1] || instruction_.offset == 0));
    uint32_t dwords = static_cast<uint32_t>(instruction_.offset) / 4;
    if (choice(!src_[1] && dwords <= 0xff, 8)) {
      io_.bits(dwords, 0, 8);
    } else {
      Operand offset = src_[1] ? src_[1] : Operand::literal(dwords);
      io_.source(offset, 0, 8);
      if (offset.kind == Kind::sgpr) {
        src_[1] = offset;
        return;
      }
      io_.require(offset.kind == Kind::literal && generation_ == gfx7);
      dwords = offset.value;
    }
    instruction_.offset = static_cast<int32_t>(dwords * 4);
  }

  void smem() {
    if (has(op_.dst[0])) io_.source(dst_[0], 6, 7);
    if (!has(op_.src[0])) return;
    io_.tuple(src_[0], 0, 6, 2);
    if (generation_ == gfx12) {
      io_.part(instruction_.cache, kScopeShift, 21, 2);
      io_.part(instruction_.cache, 0, 23, 2);
    } else {
      cache_bit(kGlc, generation_ == gfx11 ? 14 : 16);
      if (generation_ >= gfx10) cache_bit(kDlc, generation_ == gfx11 ? 13 : 14);
    }
    if (generation_ >= gfx10) {
      optional_scalar(src_[1], 57, null_code());
      io_.signed_bits(instruction_.offset, 32, generation_ == gfx12 ? 24 : 21);
    } else if (!choice(!src_[1] || instruction_.offset != 0, 17)) {
      io_.source(src_[1], 32, 7);
    } else if (generation_ == gfx8) {
      io_.require(!src_[1]);
      io_.bits(instruction_.offset, 32, 20);
    } else {
      if (choice(static_cast<bool>(src_[1]), 14)) io_.source(src_[1], 57, 7);
      io_.signed_bits(instruction_.offset, 32, 21);
    }
  }

  // Vector ALU.

  Operand vcc() const { return Operand::sgpr(kVcc, target_.lane_mask_dwords()); }

  void implied_masks() {
    if (op_.dst[1] == OperandType::lane_mask) io_.implied(dst_[1], vcc());
    if (op_.src[2] == OperandType::lane_mask) io_.implied(src_[2], vcc());
  }

  // Outside VOP3, gfx11 and later spend the top bit of a 16-bit operand's number on its half.
  bool is_half(OperandType type) const { return generation_ >= gfx11 && is_16_bit(type); }
  template <class Transfer>
  void with_half(Operand& operand, OperandType type, Transfer transfer) {
    if (!is_half(type)) return transfer();
    if (operand.kind == Kind::vgpr) {
      io_.require(operand.value < 128);
      if (operand.modifiers.has(Modifier::op_sel)) operand.value += 128;
    }
    transfer();
    if (operand.kind != Kind::vgpr) return;
    operand.modifiers.set(Modifier::op_sel, operand.value >= 128);
    operand.value %= 128;
  }
  void short_vector(Operand& operand, OperandType type, unsigned position) {
    with_half(operand, type, [&] { io_.vector(operand, position, Kind::vgpr); });
  }

  // A nine-bit source whose vector registers are of the given kind.
  void source_in(Kind file, Operand& operand, unsigned position) {
    io_.require(operand.kind != (file == Kind::agpr ? Kind::vgpr : Kind::agpr));
    if (operand.kind == file) operand.kind = Kind::vgpr;
    io_.source(operand, position, 9);
    if (operand.kind == Kind::vgpr) operand.kind = file;
  }

  void short_valu(Format format) {
    if (instruction_.op == Op::v_accvgpr_mov_b32) {
      io_.vector(dst_[0], 17, Kind::agpr);
      return source_in(Kind::agpr, src_[0], 0);
    }
    if (!has(op_.src[0])) return;
    if (op_.traits.has(Trait::scalar_result)) {
      io_.source(dst_[0], 17, 8);
    } else if (format != Format::vopc) {
      short_vector(dst_[0], op_.dst[0], 17);
    }
    implied_masks();
    if (instruction_.encoding == Encoding::sdwa) return sdwa(format);

    if (format == Format::vopc && has_stated_result(op_, target_)) io_.implied(dst_[0], vcc());
    if (instruction_.op == Op::v_readlane_b32 || instruction_.op == Op::v_writelane_b32) {
      io_.source(src_[1], 9, 8);
    } else if (format != Format::vop1) {
      short_vector(second_short_source(), op_.src[1], 9);
    }
    if (!is_dpp(instruction_.encoding)) {
      return with_half(src_[0], op_.src[0], [&] { io_.source(src_[0], 0, 9); });
    }
    short_vector(src_[0], op_.src[0], 32);
    dpp(0, 32);
    if (is_dpp8(instruction_.encoding)) return;
    for (unsigned i = 0; i < std::min(sources_, 2U); ++i) {
      member(src_[i].modifiers, Modifier::neg, 52 + 2 * i);
      member(src_[i].modifiers, Modifier::abs, 53 + 2 * i);
    }
  }

  // The field of src0 announces the extra word, which starts with the real src0.
  void dpp(unsigned src0_position, unsigned word) {
    int32_t& control = instruction_.offset;
    io_.require(!op_.traits.has(Trait::has_constant_k));
    io_.extend();
    if (is_dpp8(instruction_.encoding)) {
      unsigned code = kDpp8Code + (control >> kDpp8FetchInactive & 1);
      io_.bits(code, src0_position, 9);
      control |= static_cast<int32_t>(code - kDpp8Code) << kDpp8FetchInactive;
      return io_.part(control, 0, word + 8, 24);
    }
    io_.filler(kDpp16Code, src0_position, 9);
    io_.part(control, 0, word + 8, 9);
    if (generation_ >= gfx10) io_.part(control, kDppFetchInactive, word + 18, 1);
    io_.part(control, kDppBoundCtrl, word + 19, 1);
    io_.part(control, kDppBankMask, word + 24, 4);
    io_.part(control, kDppRowMask, word + 28, 4);
  }

  // The hardware counts the whole dword last, and SdwaSelect first.
  void sdwa_select(Operand& operand, unsigned position) {
    constexpr unsigned kSelects = 7;
    unsigned code = (static_cast<unsigned>(operand.select) + kSelects - 1) % kSelects;
    io_.bits(code, position, 3);
    io_.require(code < kSelects);
    operand.select = static_cast<SdwaSelect>((code + 1) % kSelects);
  }

  void sdwa_source(Operand& operand, unsigned position, unsigned controls) {
    if (generation_ >= gfx9 && choice(operand.kind != Kind::vgpr, controls + 7)) {
      io_.source(operand, position, 8);
      io_.require(operand.kind != Kind::literal);
    } else {
      io_.vector(operand, position, Kind::vgpr);
    }
    sdwa_select(operand, controls);
    member(operand.modifiers, Modifier::sext, controls + 3);
    member(operand.modifiers, Modifier::neg, controls + 4);
    member(operand.modifiers, Modifier::abs, controls + 5);
  }

  void sdwa(Format format) {
    io_.require(!op_.traits.has(Trait::has_constant_k));
    io_.extend();
    io_.filler(kSdwaCode, 0, 9);
    sdwa_source(src_[0], 32, 48);
    format == Format::vop1 ? io_.filler(0, 56, 3) : sdwa_source(src_[1], 9, 56);
    if (format != Format::vopc) {
      sdwa_select(dst_[0], 40);
      flag(Flag::sdwa_sext, 43);
      flag(Flag::sdwa_preserve, 44);
      io_.require(!instruction_.flags.has_all({Flag::sdwa_sext, Flag::sdwa_preserve}));
      flag(Flag::clamp, 45);
      if (generation_ >= gfx9) output_modifier(46);
    } else if (generation_ == gfx8) {
      io_.implied(dst_[0], vcc());
      io_.filler(0, 40, 5);
      flag(Flag::clamp, 45);
    } else if (has_stated_result(op_, target_)) {
      choice(dst_[0].value != kVcc, 47) ? io_.source(dst_[0], 40, 7) : io_.implied(dst_[0], vcc());
    }
  }

  void output_modifier(unsigned position) {
    flag(Flag::omod_mul2, position);
    flag(Flag::omod_mul4, position + 1);
  }

  void long_sources() {
    if (is_dpp(instruction_.encoding)) {
      io_.vector(src_[0], 64, Kind::vgpr);
      dpp(32, 64);
    }
    for (unsigned i = is_dpp(instruction_.encoding) ? 1 : 0; i < 3; ++i) {
      i < sources_ ? io_.source(src_[i], 32 + 9 * i, 9) : io_.filler(0, 32 + 9 * i, 9);
    }
    if (!target_.has(Feature::vop3_literal) || is_dpp(instruction_.encoding))
      io_.require(!io_.has_literal());
  }

  // The lane permutations use the first two of these bits as flags.
  void half_selects() {
    if (selects_source_byte(instruction_.op) && generation_ == gfx12) {
      int32_t byte = byte_of(src_[0].select);
      io_.part(byte, 1, 11, 1);
      io_.part(byte, 0, 12, 1);
      src_[0].select = select_byte(byte);
      return refuse_modifier(Modifier::op_sel);
    }
    const bool permutes = op_.traits.has(Trait::permutes_lanes);
    const bool selects_accumulator =
        instruction_.op == Op::v_fmac_f16 || selects_result_byte(instruction_.op);
    const unsigned count = permutes ? std::min(sources_, 2U) : selects_accumulator ? 3 : sources_;
    const unsigned first = selects_result_byte(instruction_.op) ? 2 : 0;
    for (unsigned i = first; i < count; ++i) member(src_[i].modifiers, Modifier::op_sel, 11 + i);
    if (!permutes && op_.format != Format::vopc && has(op_.dst[0]))
      member(dst_[0].modifiers, Modifier::op_sel, 14);
  }

  void vop3() {
    io_.require(!op_.traits.has(Trait::has_constant_k) && instruction_.op != Op::v_pk_fmac_f16);
    if (op_.dst[0] == OperandType::lane_mask || op_.traits.has(Trait::scalar_result)) {
      has_stated_result(op_, target_) ? io_.source(dst_[0], 0, 8) : io_.filler(kExec, 0, 8);
    } else {
      vector_if(has(op_.dst[0]), dst_[0], 0);
    }
    long_sources();

    const bool has_carry = op_.dst[1] == OperandType::lane_mask;
    if (generation_ >= gfx8 || !has_carry) flag(Flag::clamp, generation_ >= gfx8 ? 15 : 11);
    if (has_carry) io_.source(dst_[1], 8, 7);
    has_carry || generation_ < gfx9 ? refuse_modifier(Modifier::op_sel) : half_selects();
    if (is_bitop3(instruction_.op)) {
      io_.part(instruction_.offset, 0, 61, 3);
      io_.part(instruction_.offset, 3, 8, 3);
      return io_.part(instruction_.offset, 6, 59, 2);
    }
    has_carry ? refuse_modifier(Modifier::abs) : source_modifiers(Modifier::abs, 8);
    output_modifier(59);
    source_modifiers(Modifier::neg, 61);
  }

  void vop3p() {
    const bool is_mixed = op_.traits.has(Trait::mixed_precision);
    io_.vector(dst_[0], 0, instruction_.op == Op::v_accvgpr_write_b32 ? Kind::agpr : Kind::vgpr);
    instruction_.op == Op::v_accvgpr_read_b32 ? source_in(Kind::agpr, src_[0], 32) : long_sources();
    source_modifiers(is_mixed ? Modifier::abs : Modifier::neg_hi, 8);
    source_modifiers(Modifier::op_sel, 11);
    flag(Flag::clamp, 15);
    source_modifiers(Modifier::neg, 61);
    for (unsigned i = 0; i < 3; ++i) {
      const unsigned position = i == 2 ? 14 : 59 + i;
      is_mixed || is_packed(op_.src[i]) ? member(src_[i].modifiers, Modifier::op_sel_hi, position)
                                        : io_.filler(1, position, 1);
    }
  }

  void mfma() {
    const Kind sums = target_.has(Feature::unified_vgpr_file)
                          ? register_file(dst_[0].kind == Kind::agpr, 15)
                          : Kind::agpr;
    io_.vector(dst_[0], 0, sums);
    for (unsigned i = 0; i < 2; ++i) {
      const bool is_agpr = choice(src_[i].kind == Kind::agpr, 59 + i);
      source_in(is_agpr ? Kind::agpr : Kind::vgpr, src_[i], 32 + 9 * i);
    }
    // A sparse one has its indices where the others have C.
    source_in(op_.traits.has(Trait::accumulates) ? Kind::vgpr : sums, src_[2], 50);
    io_.require(!io_.has_literal());
    io_.part(instruction_.offset, 0, 8, 7);
    io_.part(instruction_.offset, 7, 61, 3);
  }

  // Vector memory.

  void check_result() {
    io_.require(!returns_data(instruction_) || can_return_data(instruction_.op, target_));
  }

  Kind data_file(unsigned position) {
    return register_file(dst_[0].kind == Kind::agpr || src_[1].kind == Kind::agpr, position);
  }

  void ds() {
    io_.bits(instruction_.offset, 0, 16);
    if (generation_ < gfx12) flag(Flag::gds, generation_ == gfx8 || generation_ == gfx9 ? 16 : 17);
    const Kind file = data_file(25);
    vector_if(has(op_.src[0]), src_[0], 32);
    vector_if(has(op_.src[1]), src_[1], 40, file);
    vector_if(has(op_.src[2]), src_[2], 48, file);
    vector_if(has(op_.dst[0]), dst_[0], 56, file);
  }

  // Transfers saddr, and returns whether there is a vaddr.
  bool flat_scalar_address() {
    constexpr unsigned kOff = 0x7f;
    const unsigned absent = generation_ >= gfx10 ? null_code() : kOff;
    if (op_.format == Format::flat) {
      io_.filler(generation_ >= gfx10 ? absent : 0, 48, 7);
      return true;
    }
    const bool is_scratch = op_.format == Format::scratch;
    if (is_scratch && generation_ == gfx10) {
      // gfx10.3 has a second code for no saddr, which means no vaddr either.
      unsigned code = src_[2] ? scalar_code(src_[2].value, target_) : src_[0] ? absent : kOff;
      io_.bits(code, 48, 7);
      if (code == kOff) return false;
    }
    optional_scalar(src_[2], 48, absent);
    if (!is_scratch) return has(op_.src[0]);
    if (target_.has(Feature::architected_flat_scratch)) {
      return choice(static_cast<bool>(src_[0]), generation_ == gfx11 ? 55 : 13);
    }
    io_.require(!src_[0] || !src_[2]);
    return !src_[2];
  }

  void flat() {
    const unsigned offset_width = generation_ == gfx10 ? 12 : 13;
    if (generation_ <= gfx8) {
      io_.require(instruction_.offset == 0);
    } else if (op_.format == Format::flat) {
      io_.bits(instruction_.offset, 0, offset_width - 1);
    } else {
      io_.signed_bits(instruction_.offset, 0, offset_width);
    }
    cache_bit(kGlc, generation_ == gfx11 ? 14 : 16);
    cache_bit(kSlc, generation_ == gfx11 ? 15 : 17);
    if (generation_ >= gfx10) cache_bit(kDlc, offset_width);
    if (target_.has(Feature::scope_cache_bits)) cache_bit(kSc1, 25);
    check_result();
    const Kind file = data_file(55);
    vector_if(flat_scalar_address(), src_[0], 32);
    vector_if(has(op_.src[1]), src_[1], 40, file);
    vector_if(returns_data(instruction_), dst_[0], 56, file);
  }

  void cache_policy_gfx12() {
    io_.part(instruction_.cache, kScopeShift, 50, 2);
    io_.part(instruction_.cache, 0, 52, 3);
  }

  void flat_gfx12() {
    cache_policy_gfx12();
    has(op_.src[2]) ? optional_scalar(src_[2], 0, null_code()) : io_.filler(null_code(), 0, 7);
    vector_if(returns_data(instruction_), dst_[0], 32);
    vector_if(has(op_.src[1]), src_[1], 55);
    const bool is_scratch = op_.format == Format::scratch;
    vector_if(is_scratch ? choice(static_cast<bool>(src_[0]), 49) : has(op_.src[0]), src_[0], 64);
    io_.signed_bits(instruction_.offset, 72, 24);
  }

  // One field serves an atomic's operand and its result.
  void buffer_data(unsigned position, Kind file) {
    if (op_.traits.has(Trait::stores)) io_.vector(src_[1], position, file);
    if (returns_data(instruction_)) io_.vector(dst_[0], position, file);
    io_.require(!src_[1] || !dst_[0] || src_[1].value == dst_[0].value);
  }

  void buffer() {
    // llc sets gfx942's scope bits in gfx90a's write-back too, where assembly cannot express them.
    if (instruction_.op == Op::buffer_wbl2 && !target_.has(Feature::scope_cache_bits))
      return io_.filler(0, 14, 2);
    cache_bit(kGlc, 14);
    const bool is_atomic = op_.traits.has_all({Trait::loads, Trait::stores});
    if (generation_ == gfx11 || (generation_ == gfx10 && !is_atomic))
      cache_bit(kDlc, generation_ == gfx11 ? 13 : 15);
    if (target_.has(Feature::scope_cache_bits)) cache_bit(kSc1, 15);
    if (!has(op_.src[2])) return;
    cache_bit(kSlc, generation_ == gfx11                         ? 12
                    : generation_ == gfx8 || generation_ == gfx9 ? 17
                                                                 : 54);
    io_.bits(instruction_.offset, 0, 12);
    flag(Flag::offen, generation_ == gfx11 ? 54 : 12);
    flag(Flag::idxen, generation_ == gfx11 ? 55 : 13);
    generation_ <= gfx7 ? flag(Flag::addr64, 15)
                        : io_.require(!instruction_.flags.has(Flag::addr64));
    vector_if(has_buffer_address(instruction_), src_[0], 32);
    check_result();
    buffer_data(40, data_file(55));
    io_.tuple(src_[2], 48, 5, 4);
    src_[3] = buffer_offset(src_[3], target_);
    io_.source(src_[3], 56, 8);
    io_.require(!io_.has_literal());
  }

  void buffer_gfx12() {
    cache_policy_gfx12();
    io_.filler(1, 55, 7);  // The data format, which only typed accesses read.
    flag(Flag::offen, 62);
    flag(Flag::idxen, 63);
    vector_if(has_buffer_address(instruction_), src_[0], 64);
    buffer_data(32, Kind::vgpr);
    io_.source(src_[2], 41, 7);
    src_[3] = buffer_offset(src_[3], target_);
    io_.source(src_[3], 0, 7);
    io_.bits(instruction_.offset, 72, 23);
  }

  Io& io_;
  Instruction& instruction_;
  std::array<Operand, 2>& dst_;
  std::array<Operand, 4>& src_;
  const OpInfo& op_;
  const Target& target_;
  Generation generation_;
  unsigned sources_;
};

}  // namespace wk::isa
