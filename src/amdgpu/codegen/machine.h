// Machine code between selection and register allocation.
//
// A temporary is one dword. An operand of several dwords names consecutive temporaries, which ties
// them to consecutive registers; each still lives and dies on its own. A temporary has one
// definition, except those that stand for phis and lane masks, and accumulators.
//
// There are two graphs over the same blocks. SGPRs live on the linear one, which the wave walks.
// VGPRs live on the logical one, which each lane walks.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "amdgpu/object/program.h"

namespace wk::amdgpu {

using isa::Instruction;
using isa::Op;
using isa::Operand;

enum class Bank : uint8_t { scalar, vector };

constexpr bool is_temp(Operand x) { return x.kind >= Operand::Kind::sgpr_temp; }
constexpr bool is_vgpr(Operand x) {
  return x.kind == Operand::Kind::vgpr_temp || x.kind == Operand::Kind::vgpr;
}
constexpr bool is_sgpr(Operand x) {
  return x.kind == Operand::Kind::sgpr_temp || x.kind == Operand::Kind::sgpr;
}
constexpr bool is_vcc(Operand x) { return x.kind == Operand::Kind::sgpr && x.value == isa::kVcc; }
constexpr bool is_literal(Operand x) { return x.kind == Operand::Kind::literal; }
constexpr bool is_literal(Operand x, uint32_t bits) { return is_literal(x) && x.value == bits; }
constexpr Bank bank_of(Operand x) { return is_vgpr(x) ? Bank::vector : Bank::scalar; }
constexpr bool same_place(Operand a, Operand b) { return a.kind == b.kind && a.value == b.value; }
constexpr Operand slice(Operand x, unsigned first, unsigned dwords = 1) {
  return Operand::make(x.kind, x.value + first, dwords);
}
constexpr Operand physical(Bank bank, unsigned number, unsigned dwords = 1) {
  return bank == Bank::vector ? Operand::vgpr(number, dwords) : Operand::sgpr(number, dwords);
}

inline bool has_modifiers(const Instruction& instruction) {
  const auto& [a, b, c, d] = instruction.src;
  return !instruction.flags.empty() || !(a.modifiers | b.modifiers | c.modifiers).empty();
}

inline Operand exec_mask(const Target& target) {
  return Operand::sgpr(isa::kExec, target.lane_mask_dwords());
}
inline Operand vcc_mask(const Target& target) {
  return Operand::sgpr(isa::kVcc, target.lane_mask_dwords());
}

// What the first register of a tuple must be a multiple of.
inline unsigned tuple_alignment(Bank bank, unsigned dwords, const Target& target) {
  if (bank == Bank::scalar) return dwords > 2 ? 4 : dwords;
  return dwords > 1 && target.has(Feature::aligned_vgpr_tuples) ? 2 : 1;
}

struct Temp {
  Bank bank;
  uint8_t index;  // Among those made together. A tuple is aligned if this is.
  bool is_spill_temp = false;
  bool is_filler =
      false;  // Completes a tuple, and needs no register of its own: nothing depends on it.
};

struct MachineBlock {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t loop_depth = 0;
};

struct Edge {
  uint32_t from;
  uint32_t to;
};

// Inline assembly names its operands by register, so its text waits until they have one.
struct InlineAssembly {
  struct Argument {
    Operand operand;
    bool is_output = false;
    bool is_early_clobber = false;
  };

  std::string_view text;
  uint32_t location;
  std::vector<Argument> arguments;  // Those that the text can name, then the clobbers.
};

struct MachineFunction {
  std::vector<Instruction> instructions;
  std::vector<MachineBlock> blocks;  // A label is an index here.
  std::vector<Edge> linear_edges;
  std::vector<Edge> logical_edges;
  std::vector<Temp> temps;
  std::vector<InlineAssembly> inline_assembly;  // Indexed by the `offset` of p_inline_asm.
  uint32_t mask_slots = 0;  // The spill slots for SGPRs that selection has used.

  Operand add_temps(Bank bank, unsigned dwords) {
    const auto first = static_cast<uint32_t>(temps.size());
    for (unsigned i = 0; i < dwords; ++i) temps.push_back({bank, static_cast<uint8_t>(i)});
    return Operand::make(bank == Bank::vector ? Operand::Kind::vgpr_temp : Operand::Kind::sgpr_temp,
                         first, dwords);
  }

  std::span<Instruction> code(const MachineBlock& block) {
    return {instructions.data() + block.begin, instructions.data() + block.end};
  }
  std::span<const Instruction> code(const MachineBlock& block) const {
    return {instructions.data() + block.begin, instructions.data() + block.end};
  }
};

// These take a function and its instruction that are both constant or both not.
template <class Function, class In, class Visitor>
void for_each_result(Function& function, In& instruction, Visitor visit) {
  if (instruction.dst[0]) visit(instruction.dst[0]);
  if (instruction.dst[1]) visit(instruction.dst[1]);
  if (instruction.op != Op::p_inline_asm) [[likely]]
    return;
  for (auto& argument : function.inline_assembly[instruction.offset].arguments) {
    if (argument.is_output) visit(argument.operand);
  }
}

template <class Function, class In, class Visitor>
void for_each_source(Function& function, In& instruction, Visitor visit) {
  for (auto& source : instruction.src) {
    if (source) visit(source);
  }
  if (instruction.op != Op::p_inline_asm) [[likely]]
    return;
  for (auto& argument : function.inline_assembly[instruction.offset].arguments) {
    if (!argument.is_output) visit(argument.operand);
  }
}

// Calls `visit` with the number of each temporary that an operand names.
template <class Visitor>
auto each_temp(Visitor visit) {
  return [visit](const Operand& operand) {
    if (!is_temp(operand)) return;
    const uint32_t first = operand.value;
    const uint32_t dwords = operand.dwords;
    if (dwords == 1) [[likely]] {
      visit(first);
    } else {
      for (uint32_t temp = first; temp < first + dwords; ++temp) visit(temp);
    }
  };
}

}  // namespace wk::amdgpu
