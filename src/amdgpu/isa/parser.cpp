#include "amdgpu/isa/parser.h"

#include <algorithm>

#include "amdgpu/isa/codec.h"
#include "amdgpu/isa/dual.h"
#include "amdgpu/isa/parse_operand.h"

namespace wk::isa {
namespace {

using Kind = Operand::Kind;
using Value = std::optional<int32_t>;

// The Io of Syntax that reads text.
class TextReader {
 public:
  TextReader(Statement& statement, Op op, const Target& target)
      : statement_(statement), op_(op), target_(target) {}

  Operand operand(Operand /*held*/, OperandType type, OperandStyle style) {
    const std::optional<std::string> word = statement_.take_operand();
    if (!word) statement_.fail("an operand is missing");
    return parse_operand(*word, type, style, statement_, target_);
  }
  int32_t immediate(int32_t /*held*/, ImmediateStyle style) {
    return parse_immediate(style, op_, statement_, target_);
  }
  bool flag(std::string_view name, bool /*held*/) { return statement_.take_flag(name); }

  Value number(std::string_view name, Value /*held*/) {
    const std::optional<std::string> text = statement_.take_option(name);
    if (!text) return {};
    const int64_t value = statement_.integer(*text);
    require(fits_signed(value, 32), name);
    return static_cast<int32_t>(value);
  }

  Value word(std::string_view name, Value /*held*/, std::string_view words) {
    const std::optional<std::string> text = statement_.take_option(name);
    if (!text) return {};
    const Value index = index_of_word(*text, words);
    if (!index) statement_.fail("{} must be one of: {}", name, words);
    return index;
  }

  Value list(std::string_view name, Value /*held*/, unsigned count, unsigned bits) {
    const std::optional<std::string> text = statement_.take_option(name);
    if (!text) return {};
    std::string_view elements = *text;
    require(unwrap(elements, "[", "]"), name);
    int32_t packed = 0;
    for (unsigned i = 0; !elements.empty(); ++i) {
      const int64_t element = statement_.integer(take_until(elements, ","));
      require(element == 0 || (i < count && element >> bits == 0), name);
      if (element != 0) packed |= static_cast<int32_t>(element) << (i * bits);
    }
    return packed;
  }

  bool next_is_register(Operand /*held*/) const {
    return parse_register(statement_.next_operand(), statement_).has_value();
  }
  void require(bool condition, std::string_view name) const {
    if (!condition) statement_.fail("{} is missing or out of range", name);
  }

 private:
  Statement& statement_;
  Op op_;
  const Target& target_;
};

std::string text_of(std::span<const Instruction> code, const Target& target) {
  std::string text;
  print(code, target, text);
  return text;
}

// Whether the encoding holds all that the instructions say.
bool survives_encoding(std::span<const Instruction> code, const Target& target) {
  if (!is_encodable(code, target)) return false;
  std::vector<uint32_t> words;
  encode(code, target, words);
  const Decoded decoded = decode(words, target);
  const auto is_same = [](const Instruction& a, const Instruction& b) {
    return a.dst == b.dst && a.src == b.src && a.flags == b.flags;
  };
  return decoded.dwords != 0 && is_same(decoded.instruction, code[0]) &&
         (code.size() == 1 || is_same(decoded.dual_y, code[1])) &&
         text_of(std::array{decoded.instruction, decoded.dual_y}, target) == text_of(code, target);
}

class InstructionParser {
 public:
  InstructionParser(std::string_view text, const Target& target, Location location)
      : statement_(text, location), target_(target) {}

  Instruction parse() {
    const std::vector<Encoding> encodings = read_mnemonic();
    read_operands(encodings.back());
    for (const Encoding encoding : encodings) {
      instruction_.encoding = encoding;
      if (survives_encoding({&instruction_, 1}, target_)) return instruction_;
    }
    statement_.fail("{} has no encoding for these operands and modifiers", target_.name());
  }

  Instruction parse_half(Encoding half) {
    const std::string word = statement_.take_operand().value_or("");
    std::string_view name = word;
    if (unwrap(name, "v_dual_")) instruction_.op = find_opcode("v_" + std::string(name), target_);
    if (instruction_.op == Op::none || !dual_number(instruction_.op))
      statement_.fail("'{}' is not a half of a VOPD", word);
    read_operands(half);
    return instruction_;
  }

 private:
  // Returns the encodings that it allows, the shortest first.
  std::vector<Encoding> read_mnemonic() {
    const std::string word = statement_.take_operand().value_or("");
    if (word.starts_with('.')) statement_.fail("directives are not supported");
    std::string_view name = word;
    const bool has_dpp_suffix = unwrap(name, "", "_dpp");
    const bool has_sdwa_suffix = unwrap(name, "", "_sdwa");
    const bool is_short = unwrap(name, "", "_e32");
    const bool is_long = unwrap(name, "", "_e64");
    const Op op = instruction_.op = find_opcode(name, target_);
    if (op == Op::none) statement_.fail("'{}' is no compute instruction that Wavekiln knows", word);
    if (!is_available(op, target_))
      statement_.fail("{} has no instruction '{}'", target_.name(), name);
    if (info(op).traits.has(Trait::branches) && op != Op::s_endpgm)
      statement_.fail("branches are not supported; write the control flow outside the assembly");

    const Format format = format_on(op, target_);
    if (!is_valu(format)) return {Encoding::native};
    if (has_sdwa_suffix || statement_.mentions("dst_sel") || statement_.mentions("src0_sel") ||
        statement_.mentions("src1_sel"))
      return {Encoding::sdwa};
    const bool has_short_form = format < Format::vop3;
    std::array forms{Encoding::native, has_short_form ? Encoding::vop3 : Encoding::native};
    if (statement_.mentions("dpp8:")) {
      forms = {Encoding::dpp8, Encoding::vop3_dpp8};
    } else if (has_dpp_suffix || statement_.mentions("quad_perm") || statement_.mentions("row_") ||
               statement_.mentions("wave_")) {
      forms = {Encoding::dpp16, Encoding::vop3_dpp16};
    }
    if (is_long || !has_short_form) return {forms[1]};
    if (is_short) return {forms[0]};
    return {forms[0], forms[1]};
  }

  void read_operands(Encoding encoding) {
    instruction_.encoding = encoding;
    TextReader reader(statement_, instruction_.op, target_);
    Syntax(reader, instruction_, target_).transfer();
    statement_.expect_end();
    if (info(instruction_.op).format == Format::smem && instruction_.src[1] == Operand::sgpr(kNull))
      instruction_.src[1] = {};

    const Instruction written = instruction_;
    complete_operands(instruction_, target_);
    for (size_t i = 0; i < written.dst.size(); ++i) {
      if (written.dst[i].kind >= Kind::inline_constant)
        statement_.fail("a result must be a register");
      check_register(written.dst[i], instruction_.dst[i].dwords);
    }
    for (size_t i = 0; i < written.src.size(); ++i)
      check_register(written.src[i], instruction_.src[i].dwords);
    if (is_valu(info(instruction_.op).format)) check_constant_bus();
  }

  void check_register(const Operand& operand, unsigned dwords) const {
    const bool is_scalar = operand.kind == Kind::sgpr;
    if (!is_scalar && operand.kind != Kind::vgpr && operand.kind != Kind::agpr) return;
    if (is_scalar && (operand.value == kNull || operand.value >= kSharedBase)) return;
    if (operand.dwords != dwords)
      statement_.fail("an operand has {} registers where {} are needed", operand.dwords, dwords);
    const bool must_align = dwords > 1 && (is_scalar || target_.has(Feature::aligned_vgpr_tuples));
    const unsigned alignment = is_scalar && dwords > 2 ? 4 : 2;
    if (must_align && operand.value % alignment != 0)
      statement_.fail("a tuple must start at a multiple of {}", alignment);
  }

  void check_constant_bus() const {
    const Op op = instruction_.op;
    std::vector<std::pair<Kind, uint32_t>> scalars;
    for (const Operand& source : instruction_.src) {
      const bool is_free =
          source.kind == Kind::sgpr &&
          (source.value == kNull || (source.value == kM0 && op == Op::v_writelane_b32));
      const std::pair scalar{source.kind, source.value};
      if ((source.kind != Kind::sgpr && source.kind != Kind::literal) || is_free) continue;
      if (std::ranges::find(scalars, scalar) == scalars.end()) scalars.push_back(scalar);
    }
    const bool is_long_shift =
        op == Op::v_lshlrev_b64 || op == Op::v_lshrrev_b64 || op == Op::v_ashrrev_i64;
    const unsigned limit = is_long_shift ? 1 : target_.constant_bus_limit();
    if (scalars.size() > limit)
      statement_.fail("it reads {} SGPRs and literals, but may read {}", scalars.size(), limit);
  }

  Statement statement_;
  const Target& target_;
  Instruction instruction_{Op::none};
};

std::string without_comments(std::string_view text) {
  std::string code;
  while (!text.empty()) {
    if (unwrap(text, "/*")) {
      take_until(text, "*/");
      code += ' ';
    } else if (unwrap(text, ";") || unwrap(text, "//") || unwrap(text, "#")) {
      take_until(text, "\n");
      code += '\n';
    } else {
      code += text[0];
      text.remove_prefix(1);
    }
  }
  return code;
}

}  // namespace

std::vector<Instruction> parse_assembly(std::string_view text, const Target& target,
                                        Location location) {
  std::vector<Instruction> code;
  const std::string source = without_comments(text);
  for (std::string_view rest = source; !rest.empty();) {
    const std::string_view line = trimmed(take_until(rest, "\n"));
    if (line.empty()) continue;
    if (line.substr(0, line.find_first_of(" \t")).find(':') != std::string_view::npos) {
      Statement(line, location)
          .fail("labels are not supported; write the control flow outside the assembly");
    }
    std::string_view second = line;
    const std::string_view first = take_until(second, "::");
    if (first.size() == line.size()) {
      code.push_back(InstructionParser(line, target, location).parse());
      continue;
    }
    code.push_back(InstructionParser(first, target, location).parse_half(Encoding::dual_x));
    code.push_back(InstructionParser(second, target, location).parse_half(Encoding::dual_y));
    const auto pair = std::span(code).last(2);
    if (target.wave_size() != 32 || !survives_encoding(pair, target) ||
        !can_issue_together(pair[0], pair[1])) {
      Statement(line, location).fail("{} cannot issue these two together", target.name());
    }
  }
  return code;
}

}  // namespace wk::isa
