#include "spirv/format/operands.h"

namespace wk::spirv {
namespace {

class Splitter {
 public:
  Splitter(const Binary& binary, const Instruction& instruction, std::vector<Operand>& operands)
      : binary_(binary), instruction_(instruction), operands_(operands) {}

  void run() {
    take_all(find_instruction(instruction_.opcode)->operands);
    if (is_bfloat(instruction_)) ++next_;
    if (has_more()) fail(instruction_.location, "Op{} has too many operands", instruction_.name());
  }

 private:
  bool has_more() const { return next_ < instruction_.size(); }

  void take_all(const OperandRules& rules) {
    for (const auto [kind, count] : rules) {
      if (kind == Kind::none) return;
      if (kind == Kind::IdResultType || kind == Kind::IdResult) continue;
      if (kind == Kind::IdRef && count == Count::one) {
        take_words(kind, 1);
      } else if (count == Count::one || has_more()) {
        take(kind);
      }
      while (count == Count::many && has_more()) take(kind);
    }
  }

  [[noreturn, gnu::noinline]] void fail_too_few() const {
    fail(instruction_.location, "Op{} has too few operands", instruction_.name());
  }

  [[gnu::always_inline]] uint32_t take_words(Kind kind, size_t count) {
    if (next_ + count > instruction_.size()) fail_too_few();
    operands_.push_back({kind, static_cast<uint16_t>(next_)});
    next_ += count;
    return instruction_[next_ - count];
  }

  void take_parameters(Kind kind, uint32_t value) {
    const Enumerant* enumerant = find_enumerant(kind, value);
    if (enumerant == nullptr) {
      fail(instruction_.location, "{} is not a known {}", value, name_of(kind));
    }
    take_all(enumerant->parameters);
  }

  void take_embedded_operation() {
    const uint32_t opcode = take_words(Kind::LiteralInteger, 1);
    const InstructionRule* rule = find_instruction(opcode);
    if (rule == nullptr || !rule->has_type() || opcode < spv::OpAccessChain) {
      fail(instruction_.location, "opcode {} cannot make a specialization constant", opcode);
    }
    take_all(rule->operands);
  }

  void take(Kind kind) {
    switch (kind) {
      case Kind::IdRef: take_words(kind, 1); return;
      case Kind::LiteralString: take_words(kind, word_count(instruction_.string(next_))); return;
      case Kind::LiteralContextDependentNumber:
        take_words(kind, literal_words(binary_[instruction_.type]));
        return;
      case Kind::LiteralSpecConstantOpInteger: return take_embedded_operation();
      case Kind::PairLiteralIntegerIdRef:
        take_words(Kind::LiteralInteger, literal_words(binary_.type_of(instruction_[0])));
        return take(Kind::IdRef);
      case Kind::PairIdRefLiteralInteger: take(Kind::IdRef); return take(Kind::LiteralInteger);
      case Kind::PairIdRefIdRef: take(Kind::IdRef); return take(Kind::IdRef);
      default: break;
    }
    const uint32_t value = take_words(kind, 1);
    if (category_of(kind) == Category::ValueEnum) take_parameters(kind, value);
    if (category_of(kind) != Category::BitEnum) return;
    for (uint32_t rest = value; rest != 0; rest &= rest - 1) take_parameters(kind, rest & -rest);
  }

  const Binary& binary_;
  const Instruction& instruction_;
  std::vector<Operand>& operands_;
  size_t next_ = 0;
};

}  // namespace

void split_operands(const Binary& binary, const Instruction& instruction,
                    std::vector<Operand>& operands) {
  operands.clear();
  Splitter(binary, instruction, operands).run();
}

}  // namespace wk::spirv
