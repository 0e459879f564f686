// Turns the rows of opcodes.def into dense tables, at compile time. The tables hold no pointers, so
// they cost nothing at start-up and only the pages of one instruction set are ever read.
#include "amdgpu/isa/opcodes.h"

#include <algorithm>
#include <initializer_list>

namespace wk::isa {
namespace {

using enum InstructionSet;
using enum Format;
using enum OperandType;
using enum Trait;

constexpr size_t kOpCount = static_cast<size_t>(Op::count);

struct FormRange {
  InstructionSet first;
  InstructionSet last;
  Format format;
  uint16_t number;
  const char* spelling = nullptr;
};

struct Row {
  std::array<OperandType, 2> dst;
  std::array<OperandType, 4> src;
  Traits traits;
  Op commuted;
  std::initializer_list<FormRange> forms;
};

// Each format's numbers follow those of the format before.
constexpr unsigned kNumbersPerFormat = 256;
constexpr unsigned kVop3Numbers = 1024;
constexpr unsigned first_slot(Format format) {
  return static_cast<unsigned>(format) * kNumbersPerFormat +
         (format > vop3 ? kVop3Numbers - kNumbersPerFormat : 0);
}

struct Tables {
  std::array<OpInfo, kOpCount> infos{};
  std::array<OpForms, kInstructionSetCount> forms{};
  std::array<uint16_t, kOpCount> names{};
  // One more than the opcode, so that zero is none.
  std::array<std::array<uint16_t, first_slot(pseudo)>, kInstructionSetCount> by_number{};
  std::array<char, 1 << 16> spellings{};
  uint16_t spellings_end = 0;

  constexpr uint16_t add_spelling(const char* text) {
    const uint16_t start = spellings_end;
    while (*text != 0) spellings[spellings_end++] = *text++;
    ++spellings_end;
    return start;
  }

  constexpr void add(Op op, const char* name, const Row& row) {
    const auto index = static_cast<size_t>(op);
    names[index] = add_spelling(name);
    infos[index] = {pseudo, row.traits, row.dst, row.src, row.commuted};
    for (const FormRange& range : row.forms) {
      infos[index].format = range.format;
      const OpForm form{range.number, range.format,
                        range.spelling != nullptr ? add_spelling(range.spelling) : names[index]};
      for (auto set = static_cast<size_t>(range.first); set <= static_cast<size_t>(range.last);
           ++set) {
        forms[set][index] = form;
        by_number[set][first_slot(range.format) + range.number] = index + 1;
      }
    }
  }

  constexpr void add_pseudo(Op op, const char* name, Traits traits = {}) {
    add(op, name, {.traits = traits, .commuted = Op::none});
  }
};

consteval Tables build_tables() {
  Tables tables;
  tables.infos.fill({.format = pseudo, .commuted = Op::none});
  tables.add_spelling("pseudo");
  for (OpForms& forms : tables.forms) forms.fill(OpForm{0, pseudo, 0});
#define WK_OPCODE(name, ...) tables.add(Op::name, #name, {__VA_ARGS__});
#include "amdgpu/isa/opcodes.def"
#undef WK_OPCODE
  tables.add_pseudo(Op::p_copy, "p_copy");
  tables.add_pseudo(Op::p_undefined, "p_undefined");
  tables.add_pseudo(Op::p_call, "p_call", {has_effects, writes_scc, loads, stores});
  tables.add_pseudo(Op::p_return, "p_return", has_effects);
  tables.add_pseudo(Op::p_inline_asm, "p_inline_asm", {has_effects, writes_scc});
  tables.add_pseudo(Op::p_wait, "p_wait", has_effects);
  tables.add_pseudo(Op::p_barrier, "p_barrier", has_effects);
  tables.add_pseudo(Op::p_frame_address, "p_frame_address");
  tables.add_pseudo(Op::p_symbol_address, "p_symbol_address", writes_scc);
  tables.add_pseudo(Op::p_spill, "p_spill", has_effects);
  tables.add_pseudo(Op::p_reload, "p_reload", has_effects);
  return tables;
}

constexpr Tables kTables = build_tables();
constexpr auto kNames = kTables.names;
constexpr auto kByNumber = kTables.by_number;
constexpr auto kSpellings = kTables.spellings;

}  // namespace

constexpr std::array<OpInfo, kOpCount> kOpInfo = kTables.infos;
constexpr std::array<OpForms, kInstructionSetCount> kOpForms = kTables.forms;

std::string_view mnemonic(Op op, const Target& target) {
  const bool is_own = is_available(op, target);
  return &kSpellings[is_own ? form_on(op, target).spelling : kNames[static_cast<size_t>(op)]];
}

Op find_opcode(std::string_view mnemonic, const Target& target) {
  const auto find_in = [&](const OpForms& forms) {
    const auto* form = std::ranges::find_if(forms, [&](OpForm each) {
      const size_t end = each.spelling + mnemonic.size();
      return each.format != pseudo && end < kSpellings.size() && kSpellings[end] == 0 &&
             mnemonic == std::string_view(kSpellings.data() + each.spelling, mnemonic.size());
    });
    return static_cast<Op>(form - forms.begin());
  };
  Op op = find_in(kOpForms[static_cast<size_t>(target.processor().instruction_set)]);
  for (size_t set = kInstructionSetCount; op == Op::none && set > 0; --set)
    op = find_in(kOpForms[set - 1]);
  return op;
}

Op find_opcode(Format format, unsigned number, const Target& target) {
  if (number >= (format == vop3 ? kVop3Numbers : kNumbersPerFormat)) return Op::none;
  const auto set = static_cast<size_t>(target.processor().instruction_set);
  const unsigned entry = kByNumber[set][first_slot(format) + number];
  return entry == 0 ? Op::none : static_cast<Op>(entry - 1);
}

}  // namespace wk::isa
