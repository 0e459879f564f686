#include "amdgpu/isa/parse_operand.h"

#include <bit>
#include <charconv>

#include "amdgpu/isa/immediates.h"
#include "support/characters.h"
#include "support/small_floats.h"

namespace wk::isa {
namespace {

using Kind = Operand::Kind;

bool starts_number(std::string_view word) {
  unwrap(word, "-");
  return !word.empty() && is_digit(word[0]);
}
bool fits(int64_t number, unsigned width) {
  return fits_signed(number, width) || number >> width == 0;
}

std::optional<Operand> parse_special_register(std::string_view word) {
  const bool is_high = unwrap(word, "", "_hi");
  const bool is_half = is_high || unwrap(word, "", "_lo");
  unwrap(word, "src_");
  for (unsigned number = kVcc; number <= kScc; ++number) {
    std::string_view name = special_register_name(number);
    unwrap(name, "src_");
    if (name.empty() || name != word || (is_half && !is_special_pair(number))) continue;
    return Operand::sgpr(number + (is_high ? 1 : 0), is_special_pair(number) && !is_half ? 2 : 1);
  }
  return std::nullopt;
}

uint64_t float_bits(double number, OperandType type) {
  switch (type) {
    case OperandType::b16:
    case OperandType::f16:
    case OperandType::v2f16: return to_half(number);
    case OperandType::bf16:
    case OperandType::v2bf16: return to_bfloat(number);
    case OperandType::b64:
    case OperandType::f64: return std::bit_cast<uint64_t>(number);
    default: return std::bit_cast<uint32_t>(static_cast<float>(number));
  }
}

Operand parse_constant(std::string_view word, OperandType type, bool is_literal,
                       const Statement& statement, const Target& target) {
  is_literal |= unwrap(word, "lit(", ")");
  if (!starts_number(word)) statement.fail("'{}' is neither a register nor a number", word);
  const bool is_wide = dwords_of(type, target) == 2 && type != OperandType::v2f32;
  const bool is_float = word.find('x') == std::string_view::npos &&
                        word.find_first_of(".e") != std::string_view::npos;
  uint64_t bits = 0;
  if (is_float) {
    const std::optional<int32_t> index = index_of_word(word, kInlineFloats);
    const bool is_plainly_inline = index && kInlineHalf + *index != kInlineInverseTwoPi;
    if (is_plainly_inline && !is_literal)
      return Operand::make(Kind::inline_constant, kInlineHalf + *index);
    double number = 0;
    if (std::from_chars(word.begin(), word.end(), number).ptr != word.end())
      statement.fail("'{}' is not a number", word);
    bits = float_bits(number, type);
  } else {
    const int64_t number = statement.integer(word);
    const unsigned width = is_16_bit(type) ? 16 : 32;
    if (!is_wide && !fits(number, width)) statement.fail("{} does not fit in {} bits", word, width);
    bits = is_wide ? number : number & low_bits(width);
  }
  if (const std::optional<Operand> constant = inline_constant(bits, type, target);
      constant && !is_literal)
    return *constant;
  const bool is_high_word = type == OperandType::f64 && static_cast<uint32_t>(bits) == 0;
  if (is_wide && !is_high_word && (is_float || !fits(static_cast<int64_t>(bits), 32)))
    statement.fail("{} does not fit in a 32-bit literal", word);
  return Operand::literal(is_high_word ? bits >> 32 : bits);
}

// Calls visit(name, argument) for each part of "name(argument) & name(argument)".
template <class Visit>
void for_each_field(std::string_view text, Visit visit) {
  while (!text.empty()) {
    if (!unwrap(text, "&")) unwrap(text, "|");
    const std::string_view name = take_until(text, "(");
    visit(name, take_until(text, ")"));
  }
}

int32_t bounded(std::string_view word, int64_t least, int64_t most, const Statement& statement) {
  const int64_t number = statement.integer(word);
  if (number < least || number > most)
    statement.fail("{} is not between {} and {}", word, least, most);
  return static_cast<int32_t>(number);
}

int32_t parse_waitcnt(std::string_view text, const Statement& statement, Generation generation) {
  Waitcnt counts = no_waitcnt(generation);
  for_each_field(text, [&](std::string_view name, std::string_view argument) {
    if (!index_of_word(name, "vmcnt expcnt lgkmcnt"))
      statement.fail("'{}' is not a counter; write vmcnt, expcnt or lgkmcnt", name);
    uint8_t& count = name == "vmcnt" ? counts.vm : name == "expcnt" ? counts.exp : counts.lgkm;
    count = bounded(argument, 0, count, statement);
  });
  return pack(counts, generation);
}

int32_t parse_delay(std::string_view text, const Statement& statement) {
  int32_t bits = 0;
  for_each_field(text, [&](std::string_view name, std::string_view argument) {
    const std::optional<int32_t> field = index_of_word(name, "instid0 instskip instid1");
    const std::optional<int32_t> value =
        index_of_word(argument, field == 1 ? kDelaySkipNames : kDelayNames);
    if (!field || !value) statement.fail("'{}({})' is not a delay", name, argument);
    bits |= *value << (field == 0 ? 0 : field == 1 ? kDelaySkipShift : kSecondDelayShift);
  });
  return bits;
}

int32_t parse_dependencies(std::string_view text, const Statement& statement) {
  constexpr std::array kFields{kSaluWritesSgpr, kValuWritesVcc,  kMemoryReadsSources,
                               kValuReadsSgpr,  kValuWritesSgpr, kValuWritesVgpr};
  int32_t bits = kNoDependency;
  for_each_field(text, [&](std::string_view name, std::string_view argument) {
    unwrap(name, "depctr_");
    const std::optional<int32_t> index =
        index_of_word(name, "sa_sdst va_vcc vm_vsrc va_ssrc va_sdst va_vdst");
    if (!index) statement.fail("'{}' is not a dependency counter", name);
    const unsigned mask = kFields[*index];
    const int shift = std::countr_zero(mask);
    bits = (bits & ~mask) | bounded(argument, 0, mask >> shift, statement) << shift;
  });
  return bits;
}

// Only these numbers are the same on every generation.
int32_t parse_hardware_register(std::string_view text, const Statement& statement) {
  if (!unwrap(text, "hwreg(", ")"))
    statement.fail("'{}' is not like hwreg(HW_REG_MODE, 0, 32)", text);
  std::string_view name = take_until(text, ",");
  const bool is_named = unwrap(name, "HW_REG_");
  unwrap(name, "WAVE_");
  const std::optional<int32_t> id =
      is_named ? index_of_word(name, "- MODE STATUS - - GPR_ALLOC LDS_ALLOC IB_STS")
               : bounded(name, 0, 63, statement);
  if (!id) statement.fail("write the number of the hardware register {}", name);
  if (text.empty()) return hardware_register(*id);
  const int32_t first_bit = bounded(take_until(text, ","), 0, 31, statement);
  return hardware_register(*id, first_bit, bounded(text, 1, 32, statement));
}

}  // namespace

std::optional<int32_t> index_of_word(std::string_view word, std::string_view words) {
  for (int32_t index = 0; !words.empty(); ++index) {
    if (take_until(words, " ") == word) return index;
  }
  return std::nullopt;
}

std::optional<Operand> parse_register(std::string_view word, const Statement& statement) {
  const size_t letters = std::min(word.find_first_of("[0123456789"), word.size());
  const std::string_view file = word.substr(0, letters);
  if (letters == word.size() || !index_of_word(file, "v s a acc ttmp"))
    return parse_special_register(word);
  std::string_view range = word.substr(letters);
  unwrap(range, "[", "]");
  const int64_t limit = file == "s" ? kVcc : file == "ttmp" ? kM0 - kTtmp0 : 256;
  const int32_t first = bounded(take_until(range, ":"), 0, limit - 1, statement);
  const int32_t last =
      range.empty() ? first
                    : bounded(range, first, std::min<int64_t>(first + 32, limit) - 1, statement);
  const Kind kind = file == "v" ? Kind::vgpr : file.starts_with('a') ? Kind::agpr : Kind::sgpr;
  return Operand::make(kind, first + (file == "ttmp" ? kTtmp0 : 0), last - first + 1);
}

Operand parse_operand(std::string_view word, OperandType type, OperandStyle style,
                      const Statement& statement, const Target& target) {
  if (word == "off") return {};
  Modifiers modifiers;
  modifiers.set(Modifier::sext, unwrap(word, "sext(", ")"));
  modifiers.set(Modifier::neg,
                unwrap(word, "neg(", ")") || (!starts_number(word) && unwrap(word, "-")));
  modifiers.set(Modifier::abs, unwrap(word, "abs(", ")") || unwrap(word, "|", "|"));
  if (is_16_bit(type) && word.starts_with('v') && !unwrap(word, "", ".l"))
    modifiers.set(Modifier::op_sel, unwrap(word, "", ".h"));
  const std::optional<Operand> named = parse_register(word, statement);
  Operand operand =
      named ? *named : parse_constant(word, type, style.is_always_literal, statement, target);
  operand.modifiers = modifiers;
  return operand;
}

int32_t parse_immediate(ImmediateStyle style, Op op, Statement& statement, const Target& target) {
  const std::string_view next = statement.next_operand();
  if (next.empty() && style == ImmediateStyle::omitted_if_zero) return 0;
  if (next.empty()) statement.fail("an operand is missing");
  if (!starts_number(next)) {
    if (style == ImmediateStyle::waitcnt)
      return parse_waitcnt(statement.take_rest(), statement, target.generation());
    if (style == ImmediateStyle::delay) return parse_delay(statement.take_rest(), statement);
    if (op == Op::s_waitcnt_depctr) return parse_dependencies(statement.take_rest(), statement);
    if (style == ImmediateStyle::hardware_register)
      return parse_hardware_register(*statement.take_operand(), statement);
  }
  const std::string word = *statement.take_operand();
  const OpInfo& details = info(op);
  if (details.format == Format::smem) return bounded(word, INT32_MIN, INT32_MAX, statement);
  const int32_t number = bounded(word, INT16_MIN, UINT16_MAX, statement);
  return details.traits.has(Trait::signed_immediate) ? static_cast<int16_t>(number)
                                                     : static_cast<uint16_t>(number);
}

}  // namespace wk::isa
