#include "spirv/format/grammar.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace wk::spirv {
namespace {

using enum Kind;

constexpr OperandRule one(Kind kind) { return {kind, Count::one}; }
constexpr OperandRule maybe(Kind kind) { return {kind, Count::maybe}; }
constexpr OperandRule many(Kind kind) { return {kind, Count::many}; }

constexpr std::pair<std::string_view, Category> kKinds[] = {
    {"", Category::Literal},
#define WK_KIND(name, category) {#name, Category::category},
#include "spirv/format/grammar.def"
#undef WK_KIND
};

// Sorted by opcode.
constexpr InstructionRule kInstructions[] = {
#define WK_INSTRUCTION(name, opcode, graphics, ...) {#name, opcode, graphics, {__VA_ARGS__}},
#include "spirv/format/grammar.def"
#undef WK_INSTRUCTION
};

// Sorted by kind, then by value.
constexpr Enumerant kEnumerants[] = {
#define WK_ENUMERANT(kind, name, value, ...) {kind, #name, value, {__VA_ARGS__}},
#include "spirv/format/grammar.def"
#undef WK_ENUMERANT
};

constexpr GlslRule kGlsl[] = {
#define WK_GLSL(name, number, count) {#name, number, count},
#include "spirv/format/grammar.def"
#undef WK_GLSL
};

// The core opcodes are dense, so they skip the search.
constexpr auto kFirstRowFrom = [] {
  std::array<uint16_t, 512> rows{};
  for (size_t opcode = 0, row = 0; opcode < rows.size(); ++opcode) {
    while (kInstructions[row].opcode < opcode) ++row;
    rows[opcode] = row;
  }
  return rows;
}();

constexpr auto kFirstEnumerantOf = [] {
  std::array<uint16_t, std::size(kKinds) + 1> rows{};
  for (const Enumerant& enumerant : kEnumerants) ++rows[static_cast<size_t>(enumerant.kind) + 1];
  std::partial_sum(rows.begin(), rows.end(), rows.begin());
  return rows;
}();

template <class Rows, class Key, class Field>
auto find_row(const Rows& rows, const Key& key, Field field) -> decltype(&rows[0]) {
  const auto row = std::ranges::find(rows, key, field);
  return row == std::ranges::end(rows) ? nullptr : &*row;
}

}  // namespace

std::span<const InstructionRule> instruction_rules() { return kInstructions; }

std::span<const Enumerant> enumerants_of(Kind kind) {
  const auto number = static_cast<size_t>(kind);
  return {kEnumerants + kFirstEnumerantOf[number], kEnumerants + kFirstEnumerantOf[number + 1]};
}

const InstructionRule* find_instruction(uint32_t opcode) {
  const size_t first = kFirstRowFrom[std::min<size_t>(opcode, kFirstRowFrom.size() - 1)];
  if (kInstructions[first].opcode == opcode) return &kInstructions[first];
  return find_row(std::span(kInstructions).subspan(first), opcode, &InstructionRule::opcode);
}

const InstructionRule* find_instruction(std::string_view name) {
  return find_row(kInstructions, name, &InstructionRule::name);
}

const Enumerant* find_enumerant(Kind kind, uint32_t value) {
  return find_row(enumerants_of(kind), value, &Enumerant::value);
}

const Enumerant* find_enumerant(Kind kind, std::string_view name) {
  return find_row(enumerants_of(kind), name, &Enumerant::name);
}

const GlslRule* find_glsl(uint32_t number) { return find_row(kGlsl, number, &GlslRule::number); }
const GlslRule* find_glsl(std::string_view name) { return find_row(kGlsl, name, &GlslRule::name); }

Category category_of(Kind kind) { return kKinds[static_cast<size_t>(kind)].second; }
std::string_view name_of(Kind kind) { return kKinds[static_cast<size_t>(kind)].first; }

std::string name_of(Kind kind, uint32_t value) {
  if (category_of(kind) == Category::BitEnum && value == 0) return "None";
  const uint32_t lowest = value & -value;
  if (category_of(kind) == Category::BitEnum && value != lowest) {
    return name_of(kind, lowest) + '|' + name_of(kind, value - lowest);
  }
  const Enumerant* enumerant = find_enumerant(kind, value);
  return enumerant != nullptr ? std::string(enumerant->name) : std::to_string(value);
}

}  // namespace wk::spirv
