// The assembly syntax of each format, described once for the printer and the parser.
//
// Text has operands, which are separated by commas, and then options. Each member of `Io` takes
// what the instruction holds and returns what the text holds: the printer writes its argument and
// returns it, and the parser returns what it finds.
//
//   operand(operand, type, style)     an absent one is "off"
//   immediate(number, style)          an operand that is Instruction::offset
//   flag(name, present)               name
//   number(name, optional)            name:12
//   list(name, optional, count, bits) name:[1,0,3], with the first element in the lowest bits
//   word(name, optional, words)       name:WORD, as an index into the space-separated words
//   next_is_register(operand)
//   require(condition, name)           the named option is in range
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "amdgpu/isa/operands.h"
#include "support/strings.h"

namespace wk::isa {

struct OperandStyle {
  bool shows_modifiers = false;  // Else they are in options.
  bool shows_half = false;
  bool is_always_literal = false;
};

enum class ImmediateStyle : uint8_t {
  decimal,
  hexadecimal,
  omitted_if_zero,
  waitcnt,
  delay,
  hardware_register,
};

// Returns the word at an index in a space-separated list, or nothing beyond its end.
constexpr std::string_view nth_word(std::string_view words, unsigned index) {
  for (; index > 0; --index) take_until(words, " ");
  return take_until(words, " ");
}

inline constexpr std::string_view kInlineFloats = "0.5 -0.5 1.0 -1.0 2.0 -2.0 4.0 -4.0 0.15915494";
inline constexpr std::string_view kDelayNames =
    "NO_DEP VALU_DEP_1 VALU_DEP_2 VALU_DEP_3 VALU_DEP_4 TRANS32_DEP_1 TRANS32_DEP_2 TRANS32_DEP_3 "
    "FMA_ACCUM_CYCLE_1 SALU_CYCLE_1 SALU_CYCLE_2 SALU_CYCLE_3";
inline constexpr std::string_view kDelaySkipNames = "SAME NEXT SKIP_1 SKIP_2 SKIP_3 SKIP_4";

// The name of a special register, or of a pair without the "_lo" and "_hi" of its halves.
constexpr std::string_view special_register_name(unsigned number) {
  switch (number) {
    case kVcc: return "vcc";
    case kM0: return "m0";
    case kNull: return "null";
    case kExec: return "exec";
    case kFlatScratch: return "flat_scratch";
    case kXnackMask: return "xnack_mask";
    case kSharedBase: return "src_shared_base";
    case kSharedLimit: return "src_shared_limit";
    case kPrivateBase: return "src_private_base";
    case kPrivateLimit: return "src_private_limit";
    case kVccz: return "src_vccz";
    case kExecz: return "src_execz";
    case kScc: return "src_scc";
    default: return "";
  }
}

constexpr bool is_special_pair(unsigned number) {
  return number == kVcc || number == kExec || number == kFlatScratch || number == kXnackMask;
}

template <class Io>
class Syntax {
 public:
  Syntax(Io& io, Instruction& instruction, const Target& target)
      : io_(io),
        instruction_(instruction),
        dst_(instruction.dst),
        src_(instruction.src),
        op_(info(instruction.op)),
        target_(target),
        generation_(target.generation()) {}

  void transfer() {
    if (is_salu(op_.format)) return scalar_alu();
    if (is_valu(op_.format)) return vector_alu();
    if (op_.format == Format::smem) return scalar_memory();
    if (op_.format == Format::ds) return ds();
    if (op_.format == Format::mubuf) return buffer();
    if (op_.format != Format::pseudo) return flat();
    for (Operand& operand : dst_)
      if (operand) io_.operand(operand, OperandType::b32, {});
    for (Operand& operand : src_)
      if (operand) io_.operand(operand, OperandType::b32, {});
    number("offset", instruction_.offset);
  }

 private:
  using enum Generation;
  using Value = std::optional<int32_t>;

  static Value unless(int32_t value, int32_t usual) { return value == usual ? Value() : value; }
  static bool has(OperandType type) { return type != OperandType::none; }

  void result(unsigned i, OperandStyle style = {}) {
    dst_[i] = io_.operand(dst_[i], op_.dst[i], style);
  }
  void source(unsigned i, OperandStyle style = {}) {
    src_[i] = io_.operand(src_[i], op_.src[i], style);
  }
  void immediate(ImmediateStyle style) {
    instruction_.offset = io_.immediate(instruction_.offset, style);
  }
  void flag(std::string_view name, Flag which) {
    instruction_.flags.set(which, io_.flag(name, instruction_.flags.has(which)));
  }
  void number(std::string_view name, int32_t& value) {
    value = io_.number(name, unless(value, 0)).value_or(0);
  }
  // An option for some bits of Instruction::offset.
  void offset_part(std::string_view name, unsigned first, unsigned width, int32_t usual = 0) {
    const auto mask = static_cast<int32_t>(low_bits(width));
    const int32_t value =
        io_.number(name, unless(instruction_.offset >> first & mask, usual)).value_or(usual);
    io_.require(value >= 0 && value <= mask, name);
    instruction_.offset |= value << first;
  }

  void sources(OperandStyle style = {}) {
    const bool has_k = op_.traits.has(Trait::has_constant_k);
    // A VOPD's text leaves out VCC.
    const bool hides_mask = is_dual(instruction_.encoding) && instruction_.op == Op::v_cndmask_b32;
    if (hides_mask) src_[2] = Operand::sgpr(kVcc, target_.lane_mask_dwords());
    for (unsigned i = 0; i < (hides_mask ? 2 : stated_sources(op_)); ++i) {
      style.is_always_literal = has_k && i == constant_k_source(instruction_.op);
      source(i, style);
    }
  }

  // Scalar instructions.

  ImmediateStyle sopp_style() const {
    switch (instruction_.op) {
      case Op::s_waitcnt: return ImmediateStyle::waitcnt;
      case Op::s_delay_alu: return ImmediateStyle::delay;
      case Op::s_waitcnt_depctr:
      case Op::s_wait_loadcnt_dscnt:
      case Op::s_wait_storecnt_dscnt: return ImmediateStyle::hexadecimal;
      case Op::s_endpgm:
      case Op::s_endpgm_saved:
      case Op::s_barrier:
      case Op::s_wakeup:
      case Op::s_icache_inv:
      case Op::s_ttracedata:
      case Op::s_code_end:
      case Op::s_wait_idle:
      case Op::s_set_gpr_idx_off: return ImmediateStyle::omitted_if_zero;
      default: return ImmediateStyle::decimal;
    }
  }

  void scalar_alu() {
    const Op op = instruction_.op;
    if (op == Op::s_setreg_b32 || op == Op::s_setreg_imm32_b32) {
      immediate(ImmediateStyle::hardware_register);
      return source(0, {.is_always_literal = op == Op::s_setreg_imm32_b32});
    }
    if (src_[0].kind == Operand::Kind::label) return source(0);
    if (has(op_.dst[0])) result(0);
    sources();
    if (op_.format == Format::sopp) return immediate(sopp_style());
    if (op == Op::s_getreg_b32) return immediate(ImmediateStyle::hardware_register);
    if (op_.format == Format::sopk || requests_message(op) || op == Op::s_set_gpr_idx_on) {
      immediate(ImmediateStyle::decimal);
    }
  }

  // The immediate offset stands in for an absent soffset. Up to gfx7 it counts dwords.
  void scalar_memory() {
    if (has(op_.dst[0])) result(0);
    if (!has(op_.src[0])) return;
    source(0);
    if (io_.next_is_register(src_[1])) {
      source(1);
      number("offset", instruction_.offset);
    } else {
      const int32_t unit = generation_ <= gfx7 ? 4 : 1;
      const int64_t bytes =
          int64_t{unit} * io_.immediate(instruction_.offset / unit, ImmediateStyle::hexadecimal);
      io_.require(fits_signed(bytes, 32), "offset");
      instruction_.offset = static_cast<int32_t>(bytes);
    }
    cache_policy();
  }

  // Vector ALU.

  // Without this syntax, the 32-bit encodings could not reach a high half.
  bool names_halves() const {
    if (target_.has(Feature::register_halves)) return true;
    if (instruction_.op == Op::v_mov_b16 || instruction_.op == Op::v_swap_b16) return true;
    const Modifiers modifiers =
        dst_[0].modifiers | src_[0].modifiers | src_[1].modifiers | src_[2].modifiers;
    return generation_ >= gfx11 && !is_long() && modifiers.has(Modifier::op_sel);
  }

  bool is_long() const {
    return asks_for_vop3(instruction_.encoding) ||
           format_on(instruction_.op, target_) == Format::vop3;
  }

  void vector_alu() {
    const Encoding encoding = instruction_.encoding;
    const bool is_vop3p = op_.format == Format::vop3p;
    const OperandStyle style{.shows_modifiers = !is_vop3p || op_.traits.has(Trait::mixed_precision),
                             .shows_half = !is_vop3p && names_halves()};
    if (has_stated_result(op_, target_)) result(0, style);
    if (op_.dst[1] == OperandType::lane_mask) result(1);
    sources(style);

    if (is_mfma(op_, target_)) return mfma_options();
    if (is_bitop3(instruction_.op)) offset_part("bitop3", 0, 8);
    if (is_vop3p) {
      packed_options();
    } else if (is_long()) {
      half_options();
    }
    flag("clamp", Flag::clamp);
    output_modifier();
    if (encoding == Encoding::sdwa) sdwa_options();
    if (is_dpp(encoding)) is_dpp8(encoding) ? dpp8_options() : dpp16_options();
  }

  // One bit for each operand. What a register's ".h" has set stays set.
  void modifier_list(std::string_view name, Modifier modifier, std::span<Operand* const> operands,
                     int32_t usual = 0, int32_t forced = 0) {
    int32_t bits = forced;
    for (size_t i = 0; i < operands.size(); ++i)
      bits |= int32_t{operands[i]->modifiers.has(modifier)} << i;
    bits = io_.list(name, unless(bits, usual), operands.size(), 1).value_or(usual) & ~forced;
    for (size_t i = 0; i < operands.size(); ++i) {
      if ((bits >> i & 1) != 0) operands[i]->modifiers |= modifier;
    }
  }

  void half_options() {
    if (selects_source_byte(instruction_.op) && generation_ == gfx12) {
      int32_t byte = byte_of(src_[0].select);
      number("byte_sel", byte);
      io_.require(byte >= 0 && byte < 4, "byte_sel");
      src_[0].select = select_byte(byte);
      return;
    }
    const bool selects_byte = selects_result_byte(instruction_.op);
    if (selects_byte && generation_ == gfx12) {
      Modifiers& low = src_[2].modifiers;
      Modifiers& high = dst_[0].modifiers;
      int32_t byte = (low.has(Modifier::op_sel) ? 1 : 0) + (high.has(Modifier::op_sel) ? 2 : 0);
      number("byte_sel", byte);
      io_.require(byte >= 0 && byte < 4, "byte_sel");
      low.set(Modifier::op_sel, byte % 2 == 1);
      return high.set(Modifier::op_sel, byte >= 2);
    }
    const bool permutes = op_.traits.has(Trait::permutes_lanes);
    std::array<Operand*, 4> operands{src_.data(), &src_[1], &src_[2]};
    unsigned count = permutes ? 2 : selects_byte ? 3 : stated_sources(op_);
    if (!permutes && op_.format != Format::vopc) operands[count++] = dst_.data();
    modifier_list("op_sel", Modifier::op_sel, std::span(operands).first(count));
  }

  void packed_options() {
    const std::array all{src_.data(), &src_[1], &src_[2]};
    const auto operands = std::span(all).first(stated_sources(op_));
    modifier_list("op_sel", Modifier::op_sel, operands);
    if (op_.traits.has(Trait::mixed_precision)) {
      return modifier_list("op_sel_hi", Modifier::op_sel_hi, operands);
    }
    int32_t unpacked = 0;
    for (size_t i = 0; i < operands.size(); ++i) unpacked |= int32_t{!is_packed(op_.src[i])} << i;
    modifier_list("op_sel_hi", Modifier::op_sel_hi, operands, (1 << operands.size()) - 1, unpacked);
    modifier_list("neg_lo", Modifier::neg, operands);
    modifier_list("neg_hi", Modifier::neg_hi, operands);
  }

  void mfma_options() {
    offset_part("cbsz", 0, 3);
    offset_part("abid", 3, 4);
    const bool is_f64 = instruction_.op == Op::v_mfma_f64_16x16x4_f64 ||
                        instruction_.op == Op::v_mfma_f64_4x4x4_4b_f64;
    if (is_f64 && target_.processor().instruction_set != InstructionSet::gfx90a) {
      instruction_.offset |= io_.list("neg", unless(instruction_.offset >> 7, 0), 3, 1).value_or(0)
                             << 7;
    } else {
      offset_part("blgp", 7, 3);
    }
  }

  void output_modifier() {
    Flags& flags = instruction_.flags;
    const bool twice = flags.has(Flag::omod_mul2);
    const bool fourfold = flags.has(Flag::omod_mul4);
    const Value factor =
        io_.word("mul", twice != fourfold ? Value(fourfold ? 2 : 1) : Value(), "1 2 4");
    const Value divisor = io_.word("div", twice && fourfold ? Value(1) : Value(), "1 2");
    flags.set(Flag::omod_mul2, factor == 1 || divisor == 1);
    flags.set(Flag::omod_mul4, factor == 2 || divisor == 1);
  }

  void sdwa_select(std::string_view name, Operand& operand) {
    const Value select = io_.word(name, static_cast<int32_t>(operand.select),
                                  "DWORD BYTE_0 BYTE_1 BYTE_2 BYTE_3 WORD_0 WORD_1");
    operand.select = static_cast<SdwaSelect>(select.value_or(0));
  }

  void sdwa_options() {
    if (op_.format != Format::vopc) {
      Flags& flags = instruction_.flags;
      sdwa_select("dst_sel", dst_[0]);
      const int32_t held = flags.has(Flag::sdwa_preserve) ? 2 : flags.has(Flag::sdwa_sext) ? 1 : 0;
      const int32_t unused =
          io_.word("dst_unused", held, "UNUSED_PAD UNUSED_SEXT UNUSED_PRESERVE").value_or(2);
      flags.set(Flag::sdwa_sext, unused == 1);
      flags.set(Flag::sdwa_preserve, unused == 2);
    }
    sdwa_select("src0_sel", src_[0]);
    if (op_.format != Format::vop1) sdwa_select("src1_sel", src_[1]);
  }

  void dpp8_options() {
    const Value lanes = io_.list("dpp8", instruction_.offset & 0xffffff, 8, 3);
    instruction_.offset |= lanes.value_or(0);
    offset_part("fi", kDpp8FetchInactive, 1);
  }

  // Returns the dpp_ctrl of the one pattern that the text names.
  Value dpp_pattern(int32_t held) {
    Value found = io_.list("quad_perm", held <= 0xff ? held : Value(), 4, 2);
    // The codes from `code` on take the arguments from `first` to `last`.
    const auto pattern = [&](std::string_view name, int32_t code, int32_t first, int32_t last) {
      const int32_t argument = held - code + first;
      const Value given =
          io_.number(name, argument >= first && argument <= last ? argument : Value());
      if (given >= first && given <= last) found = code + given.value_or(0) - first;
    };
    pattern("row_shl", 0x101, 1, 15);
    pattern("row_shr", 0x111, 1, 15);
    pattern("row_ror", 0x121, 1, 15);
    if (io_.flag("row_mirror", held == 0x140)) found = 0x140;
    if (io_.flag("row_half_mirror", held == 0x141)) found = 0x141;
    if (generation_ >= gfx10) {
      pattern("row_share", 0x150, 0, 15);
      pattern("row_xmask", 0x160, 0, 15);
      return found;
    }
    pattern("wave_shl", 0x130, 1, 1);
    pattern("wave_rol", 0x134, 1, 1);
    pattern("wave_shr", 0x138, 1, 1);
    pattern("wave_ror", 0x13c, 1, 1);
    const Value row =
        io_.word("row_bcast", held == 0x142 || held == 0x143 ? held - 0x142 : Value(), "15 31");
    if (row) found = 0x142 + *row;
    if (target_.has(Feature::unified_vgpr_file)) pattern("row_newbcast", 0x150, 0, 15);
    return found;
  }

  void dpp16_options() {
    const Value control = dpp_pattern(instruction_.offset & 0x1ff);
    io_.require(control.has_value(), "the DPP pattern");
    instruction_.offset |= control.value_or(0);
    offset_part("row_mask", kDppRowMask, 4, 0xf);
    offset_part("bank_mask", kDppBankMask, 4, 0xf);
    // Older assemblers wrote the set bit as bound_ctrl:0, so any value sets it.
    if (io_.number("bound_ctrl", unless(instruction_.offset >> kDppBoundCtrl & 1, 0))) {
      instruction_.offset |= 1 << kDppBoundCtrl;
    }
    offset_part("fi", kDppFetchInactive, 1);
  }

  // Memory.

  void cache_bit(std::string_view name, CacheBits bit) {
    if (io_.flag(name, (instruction_.cache & bit) != 0)) instruction_.cache |= bit;
  }

  void cache_policy() {
    if (generation_ == gfx12) return cache_policy_gfx12();
    const bool has_scopes = target_.has(Feature::scope_cache_bits) && op_.format != Format::smem;
    const bool is_scalar = op_.format == Format::smem;
    if (!is_scalar || generation_ >= gfx8) cache_bit(has_scopes ? "sc0" : "glc", kGlc);
    if (!is_scalar) cache_bit(has_scopes ? "nt" : "slc", kSlc);
    if (generation_ >= gfx10) cache_bit("dlc", kDlc);
    if (has_scopes) cache_bit("sc1", kSc1);
  }

  std::string_view temporal_hints(bool is_system_scope) const {
    if (op_.traits.has_all({Trait::loads, Trait::stores})) {
      return "TH_ATOMIC_RT TH_ATOMIC_RETURN TH_ATOMIC_NT TH_ATOMIC_NT_RETURN TH_ATOMIC_CASCADE_RT "
             "5 TH_ATOMIC_CASCADE_NT 7";
    }
    if (op_.traits.has(Trait::stores)) {
      return is_system_scope ? "TH_STORE_RT TH_STORE_NT TH_STORE_HT TH_STORE_BYPASS TH_STORE_NT_RT "
                               "TH_STORE_RT_NT TH_STORE_NT_HT TH_STORE_NT_WB"
                             : "TH_STORE_RT TH_STORE_NT TH_STORE_HT TH_STORE_WB TH_STORE_NT_RT "
                               "TH_STORE_RT_NT TH_STORE_NT_HT TH_STORE_NT_WB";
    }
    return is_system_scope ? "TH_LOAD_RT TH_LOAD_NT TH_LOAD_HT TH_LOAD_BYPASS TH_LOAD_NT_RT "
                             "TH_LOAD_RT_NT TH_LOAD_NT_HT 7"
                           : "TH_LOAD_RT TH_LOAD_NT TH_LOAD_HT TH_LOAD_LU TH_LOAD_NT_RT "
                             "TH_LOAD_RT_NT TH_LOAD_NT_HT 7";
  }

  void cache_policy_gfx12() {
    constexpr std::string_view kScopes = "SCOPE_CU SCOPE_SE SCOPE_DEV SCOPE_SYS";
    // The hint's name depends on the scope, which is written after it.
    const int32_t held_scope = instruction_.cache >> kScopeShift;
    const int32_t scope = io_.word("scope", {}, kScopes).value_or(held_scope);
    const int32_t hint =
        io_.word("th", unless(instruction_.cache & 7, 0), temporal_hints(scope == 3)).value_or(0);
    io_.word("scope", unless(scope, 0), kScopes);
    instruction_.cache = hint | scope << kScopeShift;
  }

  void ds() {
    if (has(op_.dst[0])) result(0);
    for (unsigned i = 0; i < 3; ++i) {
      if (has(op_.src[i])) source(i);
    }
    if (op_.traits.has(Trait::two_addresses)) {
      offset_part("offset0", 0, 8);
      offset_part("offset1", 8, 8);
    } else {
      number("offset", instruction_.offset);
    }
    flag("gds", Flag::gds);
  }

  // The options come first here, since they say whether an atomic has a result.
  void flat() {
    number("offset", instruction_.offset);
    cache_policy();
    if (returns_data(instruction_)) result(0);
    for (unsigned i = 0; i < 3; ++i) {
      if (has(op_.src[i])) source(i);
    }
  }

  void buffer() {
    if (!has(op_.src[2])) return cache_policy();
    flag("idxen", Flag::idxen);
    flag("offen", Flag::offen);
    flag("addr64", Flag::addr64);
    number("offset", instruction_.offset);
    cache_policy();
    const bool stores = op_.traits.has(Trait::stores);
    stores ? source(1) : result(0);
    if (stores && returns_data(instruction_)) {
      dst_[0] = Operand::make(src_[1].kind, src_[1].value, dwords_of(op_.dst[0], target_));
    }
    source(0);
    source(2);
    src_[3] = buffer_offset(src_[3], target_);
    source(3);
  }

  Io& io_;
  Instruction& instruction_;
  std::array<Operand, 2>& dst_;
  std::array<Operand, 4>& src_;
  const OpInfo& op_;
  const Target& target_;
  Generation generation_;
};

}  // namespace wk::isa
