// From machine words to instructions.
#include <algorithm>

#include "amdgpu/isa/codec.h"
#include "amdgpu/isa/fields.h"

namespace wk::isa {
namespace {

using Kind = Operand::Kind;

// The Io of Fields that reads bits. A set bit that no field claims has a meaning that Instruction
// cannot express, so the words are then refused.
class BitReader {
 public:
  BitReader(std::span<const uint32_t> words, const Frame& frame, const Target& target)
      : words_(words), dwords_(frame.dwords), target_(target) {
    claimed_[0] = frame.mask | low_bits(frame.number_width) << frame.number_shift;
  }

  uint32_t take(unsigned position, unsigned width) {
    const unsigned index = position / 32;
    claimed_[index] |= low_bits(width) << position % 32;
    return word(index) >> position % 32 & low_bits(width);
  }

  template <class T>
  void bits(T& value, unsigned position, unsigned width) {
    value = static_cast<T>(take(position, width));
  }
  void signed_bits(int32_t& value, unsigned position, unsigned width) {
    value = static_cast<int32_t>(sign_extend(take(position, width), width));
  }
  template <class T>
  void part(T& value, unsigned first, unsigned position, unsigned width) {
    value |= static_cast<T>(take(position, width) << first);
  }
  void filler(unsigned /*code*/, unsigned position, unsigned width) { take(position, width); }
  void source(Operand& operand, unsigned position, unsigned width) {
    read_source(operand, take(position, width));
  }
  void vector(Operand& operand, unsigned position, Kind kind) {
    set(operand, kind, take(position, 8));
  }
  void tuple(Operand& operand, unsigned position, unsigned width, unsigned alignment) {
    read_source(operand, take(position, width) * alignment);
  }
  void literal(Operand& operand) {
    has_literal_ = true;
    set(operand, Kind::literal, word(dwords_));
  }
  static void implied(Operand& operand, const Operand& value) {
    set(operand, value.kind, value.value);
  }
  void extend() { ++dwords_; }
  bool has_literal() const { return has_literal_; }
  void require(bool condition) { is_valid_ &= condition; }

  // The instruction's length, or zero if it is refused.
  unsigned finish() const {
    for (unsigned i = 0; i < dwords_; ++i) {
      if ((word(i) & ~claimed_[i]) != 0) return 0;
    }
    const unsigned dwords = dwords_ + (has_literal_ ? 1 : 0);
    return is_valid_ && dwords <= words_.size() ? dwords : 0;
  }

 private:
  uint32_t word(unsigned index) const { return index < words_.size() ? words_[index] : 0; }

  static void set(Operand& operand, Kind kind, uint32_t value) {
    operand.kind = kind;
    operand.value = value;
  }

  void read_source(Operand& operand, unsigned code) {
    const unsigned last_float =
        kInlineInverseTwoPi - (target_.has(Feature::inverse_two_pi) ? 0 : 1);
    if (code >= kFirstVgprCode) return set(operand, Kind::vgpr, code - kFirstVgprCode);
    if (code == kLiteralCode) return literal(operand);
    if ((code >= kInlineZero && code <= kInlineMinusSixteen) ||
        (code >= kInlineHalf && code <= last_float)) {
      return set(operand, Kind::inline_constant, code);
    }
    if (scalar_code(code, target_) == code) return set(operand, Kind::sgpr, code);
    for (unsigned number = kTtmp0; number <= kXnackMaskHi; ++number) {
      if (scalar_code(number, target_) == code) return set(operand, Kind::sgpr, number);
    }
    is_valid_ = false;
  }

  std::span<const uint32_t> words_;
  unsigned dwords_;
  const Target& target_;
  std::array<uint32_t, 3> claimed_{};
  bool has_literal_ = false;
  bool is_valid_ = true;
};

bool matches(const Frame& frame, uint32_t word) {
  return frame.mask != 0 && (word & frame.mask) == frame.mark;
}

// Some marks are prefixes of others, so the longest that matches decides.
Format format_of(uint32_t word, const Target& target) {
  Format found = Format::pseudo;
  for (unsigned index = 0; index < static_cast<unsigned>(Format::pseudo); ++index) {
    const Frame& frame = frame_of(static_cast<Format>(index), target);
    if (matches(frame, word) && frame.mask > frame_of(found, target).mask) {
      found = static_cast<Format>(index);
    }
  }
  return found;
}

Op find_promoted(unsigned number, const Target& target) {
  for (const Format format : {Format::vop1, Format::vop2, Format::vopc}) {
    const unsigned first = first_vop3_number(format, target);
    if (number >= first) return find_opcode(format, number - first, target);
  }
  return Op::none;
}

// The encoding that a VALU instruction announces in the field of src0.
Encoding announced_encoding(unsigned code, bool is_long, Encoding otherwise, const Target& target) {
  const Generation generation = target.generation();
  if (is_long && generation < Generation::gfx11) return otherwise;
  if (code == kSdwaCode && !is_long && generation >= Generation::gfx8 &&
      generation <= Generation::gfx10) {
    return Encoding::sdwa;
  }
  if (code == kDpp16Code && generation >= Generation::gfx8) {
    return is_long ? Encoding::vop3_dpp16 : Encoding::dpp16;
  }
  if ((code == kDpp8Code || code == kDpp8FetchInactiveCode) && generation >= Generation::gfx10) {
    return is_long ? Encoding::vop3_dpp8 : Encoding::dpp8;
  }
  return otherwise;
}

Decoded decode_dual(std::span<const uint32_t> words, const Target& target) {
  BitReader reader(words, kDualFrame, target);
  const unsigned y_number = reader.take(kDualYShift, 5);
  if (y_number >= kDualOpcodes.size()) return {};
  Instruction x{kDualOpcodes[reader.take(kDualFrame.number_shift, kDualFrame.number_width)],
                Encoding::dual_x};
  Instruction y{kDualOpcodes[y_number], Encoding::dual_y};
  if (x.op == Op::none || y.op == Op::none) return {};
  Fields(reader, x, target).dual_sources(0);
  Fields(reader, y, target).dual_sources(32);
  x.dst[0] = Operand::vgpr(reader.take(56, 8));
  y.dst[0] = Operand::vgpr(reader.take(49, 7) * 2 + (x.dst[0].value + 1) % 2);
  complete_operands(x, target);
  complete_operands(y, target);
  return {reader.finish(), x, y};
}

}  // namespace

Decoded decode(std::span<const uint32_t> words, const Target& target) {
  if (words.empty()) return {};
  if (target.generation() >= Generation::gfx11 && matches(kDualFrame, words[0])) {
    return decode_dual(words, target);
  }
  const Format format = format_of(words[0], target);
  if (format == Format::pseudo) return {};
  const Frame& frame = frame_of(format, target);
  BitReader reader(words, frame, target);
  const unsigned number = reader.take(frame.number_shift, frame.number_width);

  Instruction instruction{find_opcode(format, number, target)};
  if (instruction.op == Op::none && format == Format::vop3) {
    instruction = {find_promoted(number, target), Encoding::vop3};
  }
  if (instruction.op == Op::none) return {};
  if (is_valu(format) && info(instruction.op).src[0] != OperandType::none) {
    const bool is_long = format >= Format::vop3;
    const unsigned src0 = reader.take(is_long ? 32 : 0, 9);
    instruction.encoding = announced_encoding(src0, is_long, instruction.encoding, target);
  }
  Fields(reader, instruction, target).transfer(format);
  complete_operands(instruction, target);
  return {reader.finish(), instruction, {}};
}

}  // namespace wk::isa
