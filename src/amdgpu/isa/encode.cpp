// From instructions to machine words.
#include <algorithm>

#include "amdgpu/isa/codec.h"
#include "amdgpu/isa/dual.h"
#include "amdgpu/isa/fields.h"
#include "support/error.h"

namespace wk::isa {
namespace {

using Kind = Operand::Kind;

// The Io of Fields that writes bits. It notes, rather than drops, whatever does not fit.
class BitWriter {
 public:
  explicit BitWriter(const Target& target) : target_(target) {}

  void start(const Frame& frame, unsigned number) {
    low_ = frame.mark | number << frame.number_shift;
    dwords_ = frame.dwords;
  }

  void bits(uint32_t value, unsigned position, unsigned width) {
    require(value >> width == 0);
    put(value, position);
  }
  void signed_bits(int32_t value, unsigned position, unsigned width) {
    require(fits_signed(value, width));
    part(value, 0, position, width);
  }
  void part(uint32_t value, unsigned first, unsigned position, unsigned width) {
    put(value >> first & low_bits(width), position);
  }
  void filler(unsigned code, unsigned position, unsigned /*width*/) { put(code, position); }
  void source(const Operand& operand, unsigned position, unsigned width) {
    bits(source_code(operand), position, width);
  }
  void vector(const Operand& operand, unsigned position, Kind kind) {
    require(operand.kind == kind);
    bits(operand.value, position, 8);
  }
  void tuple(const Operand& operand, unsigned position, unsigned width, unsigned alignment) {
    const unsigned code = source_code(operand);
    require(code % alignment == 0);
    bits(code / alignment, position, width);
  }
  // The linker fills in a symbol, so no other operand can share its word.
  void literal(const Operand& operand) {
    const bool is_symbol = operand.kind == Kind::symbol;
    require(is_symbol || operand.kind == Kind::literal);
    require(!literal_ || (literal_.kind == operand.kind && literal_.value == operand.value));
    literal_ = operand;
  }
  void implied(const Operand& operand, const Operand& value) {
    require(operand.kind == value.kind && operand.value == value.value);
  }
  void extend() { ++dwords_; }
  bool has_literal() const { return static_cast<bool>(literal_); }
  void require(bool condition) { fits_ &= condition; }

  bool fits() const { return fits_; }

  void append_to(std::vector<uint32_t>& words) const {
    words.push_back(static_cast<uint32_t>(low_));
    if (dwords_ > 1) words.push_back(low_ >> 32);
    if (dwords_ > 2) words.push_back(high_);
    if (literal_) words.push_back(literal_.kind == Kind::literal ? literal_.value : 0);
  }

 private:
  void put(uint64_t value, unsigned position) {
    if (position < 64) {
      low_ |= value << position;
    } else {
      high_ |= value << (position - 64);
    }
  }

  unsigned source_code(const Operand& operand) {
    switch (operand.kind) {
      case Kind::vgpr: return kFirstVgprCode + operand.value;
      case Kind::sgpr: return scalar_code(operand.value, target_);
      case Kind::inline_constant: return operand.value;
      default: literal(operand); return kLiteralCode;
    }
  }

  const Target& target_;
  uint64_t low_ = 0;
  uint32_t high_ = 0;
  unsigned dwords_ = 0;
  Operand literal_;

  bool fits_ = true;
};

// Flattened, so that the writer and the copy of the instruction live in registers.
[[gnu::flatten]] BitWriter write_single(Instruction instruction, const Target& target) {
  const OpForm form = form_on(instruction.op, target);
  const bool is_short = form.format >= Format::vop1 && form.format <= Format::vopc;
  const bool is_promoted = is_short && asks_for_vop3(instruction.encoding);
  const Format format = is_promoted ? Format::vop3 : form.format;
  BitWriter writer(target);
  if (is_short && instruction.encoding == Encoding::native) {
    writer.require(fits_native_encoding(instruction, target));
  }

  writer.start(frame_of(format, target),
               form.number + (is_promoted ? first_vop3_number(form.format, target) : 0));
  Fields(writer, instruction, target).transfer(format);
  return writer;
}

BitWriter write_dual(Instruction x, Instruction y, const Target& target) {
  const unsigned x_number = dual_number(x.op).value_or(kDualYOnly);
  BitWriter writer(target);
  writer.start(kDualFrame, x_number);
  writer.require(x_number < kDualYOnly && y.encoding == Encoding::dual_y);
  writer.bits(dual_number(y.op).value_or(kInvalidCode), kDualYShift, 5);
  Fields(writer, x, target).dual_sources(0);
  Fields(writer, y, target).dual_sources(32);
  writer.require((x.dst[0].value + y.dst[0].value) % 2 == 1);
  writer.bits(y.dst[0].value / 2, 49, 7);
  writer.vector(x.dst[0], 56, Kind::vgpr);
  return writer;
}

bool starts_pair(std::span<const Instruction> code) {
  return code[0].encoding == Encoding::dual_x && code.size() > 1;
}

BitWriter write(std::span<const Instruction> code, const Target& target) {
  return starts_pair(code) ? write_dual(code[0], code[1], target) : write_single(code[0], target);
}

[[noreturn]] void report_misfit(std::span<const Instruction> code, const Target& target) {
  std::string text;
  print(code, target, text);
  bug("{} cannot encode '{}'", target.name(), text);
}

}  // namespace

bool is_encodable(std::span<const Instruction> code, const Target& target) {
  return write(code, target).fits();
}

unsigned encode(std::span<const Instruction> code, const Target& target,
                std::vector<uint32_t>& words) {
  const BitWriter writer = write(code, target);
  if (!writer.fits()) report_misfit(code, target);
  writer.append_to(words);
  return starts_pair(code) ? 2 : 1;
}

}  // namespace wk::isa
