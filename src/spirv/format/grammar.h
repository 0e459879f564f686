// The operands of each instruction, and the names of opcodes and enumerants.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>

namespace wk::spirv {

using Id = uint32_t;  // Zero names nothing.

enum class Kind : uint8_t {
  none,
#define WK_KIND(name, category) name,
#include "spirv/format/grammar.def"
#undef WK_KIND
};

enum class Category : uint8_t { BitEnum, ValueEnum, Id, Literal, Composite };
enum class Count : uint8_t { one, maybe, many };

struct OperandRule {
  Kind kind = Kind::none;
  Count count = Count::one;
};

// The list ends at the first rule of no kind.
using OperandRules = std::array<OperandRule, 10>;

struct InstructionRule {
  std::string_view name;  // Without "Op".
  uint16_t opcode;
  bool is_for_graphics;
  OperandRules operands;

  bool has_type() const { return operands[0].kind == Kind::IdResultType; }
  bool has_result() const { return operands[has_type() ? 1 : 0].kind == Kind::IdResult; }
};

struct Enumerant {
  Kind kind;
  std::string_view name;
  uint32_t value;
  OperandRules parameters;
};

struct GlslRule {
  std::string_view name;
  uint32_t number;
  uint32_t operand_count;
};

inline constexpr std::string_view kGlslSet = "GLSL.std.450";

std::span<const InstructionRule> instruction_rules();
std::span<const Enumerant> enumerants_of(Kind kind);

// Each gives null if there is no such row.
const InstructionRule* find_instruction(uint32_t opcode);
const InstructionRule* find_instruction(std::string_view name);
const Enumerant* find_enumerant(Kind kind, uint32_t value);
const Enumerant* find_enumerant(Kind kind, std::string_view name);
const GlslRule* find_glsl(uint32_t number);
const GlslRule* find_glsl(std::string_view name);

Category category_of(Kind kind);
std::string_view name_of(Kind kind);
// The names of a mask's bits are joined by '|'.
std::string name_of(Kind kind, uint32_t value);

}  // namespace wk::spirv
