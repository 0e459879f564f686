// From instructions to the text that llvm-mc reads.
#include <utility>

#include "amdgpu/isa/codec.h"
#include "amdgpu/isa/immediates.h"
#include "amdgpu/isa/syntax.h"
#include "support/strings.h"

namespace wk::isa {
namespace {

using Kind = Operand::Kind;
using Value = std::optional<int32_t>;

class NumberedNames final : public OperandNames {
 public:
  void append(Operand operand, std::string& text) const override {
    wk::append(text, "{}{}", operand.kind == Kind::label ? "block" : "symbol", operand.value);
  }
};

void append_registers(std::string_view file, unsigned first, unsigned dwords, std::string& text) {
  dwords <= 1 ? append(text, "{}{}", file, first)
              : append(text, "{}[{}:{}]", file, first, first + dwords - 1);
}

void append_scalar(unsigned number, unsigned dwords, std::string& text) {
  if (number < kVcc) return append_registers("s", number, dwords, text);
  if (number >= kTtmp0 && number < kM0)
    return append_registers("ttmp", number - kTtmp0, dwords, text);
  const unsigned pair = number & ~1U;
  if (!is_special_pair(pair)) return append(text, "{}", special_register_name(number));
  append(text, "{}{}", special_register_name(pair),
         number != pair ? "_hi"
         : dwords == 2  ? ""
                        : "_lo");
}

void append_inline_constant(Operand operand, OperandType type, std::string& text) {
  if (operand.value < kInlineHalf) {
    return append(text, "{}", static_cast<int32_t>(constant_bits(operand, OperandType::b32)));
  }
  const bool is_double = type == OperandType::f64 || type == OperandType::b64;
  text += is_double && operand.value == kInlineInverseTwoPi
              ? "0.15915494309189532"
              : nth_word(kInlineFloats, operand.value - kInlineHalf);
}

bool append_waitcnt(int32_t bits, Generation generation, std::string& text) {
  const Waitcnt counts = unpack_waitcnt(bits, generation);
  const Waitcnt none = no_waitcnt(generation);
  if (pack(counts, generation) != bits || counts == none) return false;
  if (counts.vm != none.vm) append(text, "vmcnt({}) ", counts.vm);
  if (counts.exp != none.exp) append(text, "expcnt({}) ", counts.exp);
  if (counts.lgkm != none.lgkm) append(text, "lgkmcnt({}) ", counts.lgkm);
  text.pop_back();
  return true;
}

bool append_delay(int32_t bits, std::string& text) {
  const std::string_view first = nth_word(kDelayNames, bits & 15);
  const std::string_view skip = nth_word(kDelaySkipNames, bits >> kDelaySkipShift & 7);
  const std::string_view second = nth_word(kDelayNames, bits >> kSecondDelayShift);
  if (first.empty() || skip.empty() || second.empty()) return false;
  append(text, "instid0({})", first);
  if (bits > 15) append(text, " | instskip({}) | instid1({})", skip, second);
  return true;
}

// The Io of Syntax that writes text.
class TextWriter {
 public:
  TextWriter(const Target& target, const OperandNames& names, std::string& text)
      : target_(target), names_(names), text_(text) {}

  Operand operand(Operand operand, OperandType type, OperandStyle style) {
    separate();
    const Modifiers shown = style.shows_modifiers ? operand.modifiers : Modifiers();
    const bool is_constant = operand.kind == Kind::inline_constant || operand.kind == Kind::literal;
    // A minus sign would become part of a constant.
    const bool spells_neg = shown.has(Modifier::neg) && is_constant && !shown.has(Modifier::abs);
    if (shown.has(Modifier::sext)) text_ += "sext(";
    if (shown.has(Modifier::neg)) text_ += spells_neg ? "neg(" : "-";
    if (shown.has(Modifier::abs)) text_ += '|';
    append_bare(operand, type, style);
    if (shown.has(Modifier::abs)) text_ += '|';
    if (spells_neg) text_ += ')';
    if (shown.has(Modifier::sext)) text_ += ')';
    return operand;
  }

  int32_t immediate(int32_t value, ImmediateStyle style) {
    using enum ImmediateStyle;
    if (style == omitted_if_zero && value == 0) return value;
    separate();
    if (style == decimal) {
      append(text_, "{}", value);
    } else if (style == hardware_register) {
      append(text_, "hwreg({}, {}, {})", value & 63, value >> 6 & 31, (value >> 11) + 1);
    } else {
      const bool is_named =
          (style == waitcnt && append_waitcnt(value, target_.generation(), text_)) ||
          (style == delay && append_delay(value, text_));
      if (!is_named) append(text_, "{:#x}", value);
    }
    return value;
  }

  bool flag(std::string_view name, bool present) {
    if (present) append(options_, " {}", name);
    return present;
  }
  Value number(std::string_view name, Value value) {
    if (value) append(options_, " {}:{}", name, *value);
    return value;
  }
  Value word(std::string_view name, Value index, std::string_view words) {
    if (index) append(options_, " {}:{}", name, nth_word(words, *index));
    return index;
  }
  Value list(std::string_view name, Value packed, unsigned count, unsigned bits) {
    if (!packed) return packed;
    append(options_, " {}:[", name);
    for (unsigned i = 0; i < count; ++i)
      append(options_, "{},", *packed >> (i * bits) & low_bits(bits));
    options_.back() = ']';
    return packed;
  }
  static bool next_is_register(Operand operand) { return static_cast<bool>(operand); }
  void require(bool /*condition*/, std::string_view /*name*/) {}

  void finish() { text_ += options_; }

 private:
  void separate() { text_ += std::exchange(is_first_, false) ? " " : ", "; }

  // The assembler would turn such a literal into an inline constant, unless told not to.
  bool looks_inline(uint32_t word, OperandType type) const {
    const bool is_wide = dwords_of(type, target_) == 2 && type != OperandType::v2f32;
    const uint64_t as_written = is_wide ? word : constant_bits(Operand::literal(word), type);
    return inline_constant(as_written, type, target_) ||
           inline_constant(constant_bits(Operand::literal(word), type), type, target_);
  }

  void append_bare(Operand operand, OperandType type, OperandStyle style) {
    switch (operand.kind) {
      case Kind::none: text_ += "off"; break;
      case Kind::sgpr: append_scalar(operand.value, operand.dwords, text_); break;
      case Kind::agpr: append_registers("a", operand.value, operand.dwords, text_); break;
      case Kind::vgpr:
        append_registers("v", operand.value, operand.dwords, text_);
        if (style.shows_half && is_16_bit(type))
          text_ += operand.modifiers.has(Modifier::op_sel) ? ".h" : ".l";
        break;
      case Kind::inline_constant: append_inline_constant(operand, type, text_); break;
      case Kind::literal:
        !style.is_always_literal&& looks_inline(operand.value, type)
            ? append(text_, "lit({:#x})", operand.value)
            : append(text_, "{:#x}", operand.value);
        break;
      case Kind::sgpr_temp: append_registers("%s", operand.value, operand.dwords, text_); break;
      case Kind::vgpr_temp: append_registers("%v", operand.value, operand.dwords, text_); break;
      default: names_.append(operand, text_);
    }
  }

  const Target& target_;
  const OperandNames& names_;
  std::string& text_;
  std::string options_;
  bool is_first_ = true;
};

std::string_view encoding_suffix(const Instruction& instruction, const Target& target) {
  const Format format = format_on(instruction.op, target);
  const OpInfo& op = info(instruction.op);
  if (!is_valu(format) || is_dual(instruction.encoding)) return "";
  if (instruction.encoding == Encoding::sdwa) return "_sdwa";
  if (is_dpp(instruction.encoding)) {
    return asks_for_vop3(instruction.encoding) || format >= Format::vop3 ? "_e64_dpp" : "_dpp";
  }
  if (format >= Format::vop3) return "";
  if (instruction.encoding == Encoding::vop3) return "_e64";
  const bool has_one_form = op.traits.has_any({Trait::has_constant_k, Trait::scalar_result,
                                               Trait::swaps, Trait::permutes_lanes}) ||
                            op.src[0] == OperandType::none ||
                            instruction.op == Op::v_writelane_b32 ||
                            instruction.op == Op::v_accvgpr_mov_b32;
  return has_one_form ? "" : "_e32";
}

void print_one(Instruction instruction, const Target& target, const OperandNames& names,
               std::string& text) {
  const std::string_view name = mnemonic(instruction.op, target);
  is_dual(instruction.encoding) ? append(text, "v_dual_{}", name.substr(2))
                                : append(text, "{}{}", name, encoding_suffix(instruction, target));
  TextWriter writer(target, names, text);
  Syntax(writer, instruction, target).transfer();
  writer.finish();
}

}  // namespace

unsigned print(std::span<const Instruction> code, const Target& target, const OperandNames& names,
               std::string& text) {
  print_one(code[0], target, names, text);
  if (code[0].encoding != Encoding::dual_x || code.size() < 2) return 1;
  text += " :: ";
  print_one(code[1], target, names, text);
  return 2;
}

unsigned print(std::span<const Instruction> code, const Target& target, std::string& text) {
  return print(code, target, NumberedNames(), text);
}

}  // namespace wk::isa
