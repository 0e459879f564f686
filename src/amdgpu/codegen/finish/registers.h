// Physical registers of all files under one numbering, and sets of them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "amdgpu/isa/instruction.h"

namespace wk::amdgpu {

inline constexpr unsigned kFirstAgprSlot = 256;
inline constexpr unsigned kFirstSgprSlot = 512;
inline constexpr unsigned kRegisterSlots = kFirstSgprSlot + 128;

// The slots from `first` up to, but without, `end`.
struct Slots {
  unsigned first = 0;
  unsigned end = 0;

  bool empty() const { return first == end; }
  bool is_scalar() const { return first >= kFirstSgprSlot; }
  bool is_vector() const { return !empty() && !is_scalar(); }
  bool overlaps(Slots other) const { return first < other.end && other.first < end; }
};

constexpr Slots scalar_slots(unsigned number, unsigned dwords = 1) {
  return {kFirstSgprSlot + number, kFirstSgprSlot + number + dwords};
}
inline constexpr Slots kVccSlots = scalar_slots(isa::kVcc, 2);
inline constexpr Slots kExecSlots = scalar_slots(isa::kExec, 2);
inline constexpr Slots kM0Slots = scalar_slots(isa::kM0);

// None for a constant, for null, and for the registers that are state of the hardware.
inline Slots slots_of(const isa::Operand& operand) {
  using Kind = isa::Operand::Kind;
  const unsigned number = operand.value;
  if (operand.kind == Kind::vgpr) return {number, number + operand.dwords};
  if (operand.kind == Kind::sgpr && number <= isa::kExecHi && number != isa::kNull)
    return scalar_slots(number, operand.dwords);
  if (operand.kind == Kind::agpr)
    return {kFirstAgprSlot + number, kFirstAgprSlot + number + operand.dwords};
  return {};
}

template <size_t kCount, class Visit>
void for_each_register(const std::array<isa::Operand, kCount>& operands, Visit visit) {
  for (const isa::Operand& operand : operands) {
    if (!operand) continue;
    if (const Slots slots = slots_of(operand); !slots.empty()) visit(slots);
  }
}

template <size_t kCount>
bool any_overlaps(const std::array<isa::Operand, kCount>& operands, Slots slots) {
  return std::ranges::any_of(
      operands, [&](const isa::Operand& operand) { return slots_of(operand).overlaps(slots); });
}

inline bool writes_exec(const isa::Instruction& instruction) {
  return isa::info(instruction.op).traits.has(isa::Trait::writes_exec) ||
         any_overlaps(instruction.dst, kExecSlots);
}

inline bool branches_on_vcc(isa::Op op) {
  return op == isa::Op::s_cbranch_vccz || op == isa::Op::s_cbranch_vccnz;
}
inline bool is_call(isa::Op op) { return op == isa::Op::s_swappc_b64 || op == isa::Op::s_call_b64; }
inline bool is_return(isa::Op op) { return op == isa::Op::s_setpc_b64; }

// A set of the slots from kFirst up to kEnd. It ignores all others.
template <unsigned kFirst, unsigned kEnd>
class SlotSet {
 public:
  void add(Slots slots) {
    for (unsigned slot = std::max(slots.first, kFirst); slot < std::min(slots.end, kEnd); ++slot)
      word(slot) |= bit(slot);
  }
  template <size_t kCount>
  void add(const std::array<isa::Operand, kCount>& operands) {
    for_each_register(operands, [&](Slots slots) { add(slots); });
  }
  void remove(Slots slots) {
    for (unsigned slot = std::max(slots.first, kFirst); slot < std::min(slots.end, kEnd); ++slot)
      word(slot) &= ~bit(slot);
  }
  void keep(Slots slots) {
    SlotSet kept;
    kept.add(slots);
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= kept.words_[i];
  }
  void fill() { words_.fill(~uint64_t{0}); }

  bool empty() const { return *this == SlotSet(); }
  bool has_any(Slots slots) const {
    for (unsigned slot = std::max(slots.first, kFirst); slot < std::min(slots.end, kEnd); ++slot) {
      if ((words_[(slot - kFirst) / 64] & bit(slot)) != 0) return true;
    }
    return false;
  }
  template <size_t kCount>
  bool has_any(const std::array<isa::Operand, kCount>& operands) const {
    return std::ranges::any_of(
        operands, [&](const isa::Operand& operand) { return has_any(slots_of(operand)); });
  }
  bool intersects(const SlotSet& other) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      if ((words_[i] & other.words_[i]) != 0) return true;
    }
    return false;
  }

  SlotSet& operator|=(const SlotSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }
  bool operator==(const SlotSet&) const = default;

 private:
  static uint64_t bit(unsigned slot) { return uint64_t{1} << slot % 64; }
  uint64_t& word(unsigned slot) { return words_[(slot - kFirst) / 64]; }

  std::array<uint64_t, (kEnd - kFirst) / 64> words_{};
};

using VgprSet = SlotSet<0, kFirstAgprSlot>;
using SgprSet = SlotSet<kFirstSgprSlot, kRegisterSlots>;
using RegisterSet = SlotSet<0, kRegisterSlots>;

}  // namespace wk::amdgpu
