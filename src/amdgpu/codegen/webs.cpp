#include "amdgpu/codegen/webs.h"

#include <algorithm>

namespace wk::amdgpu {
namespace {

// Joining may not make a web wider than this, unless one side already is.
constexpr int kMaxGrownSize = 4;

}  // namespace

Webs::Webs(const MachineFunction& function, Intervals& intervals, const Target& target)
    : intervals_(intervals) {
  webs_.reserve(function.temps.size());
  for (uint32_t temp = 0; temp < function.temps.size(); ++temp) {
    webs_.push_back({.first_list = temp,
                     .parent = temp,
                     .bank = function.temps[temp].bank,
                     .is_spill_temp = function.temps[temp].is_spill_temp});
  }
  tie_operands(function, target);
  coalesce_copies(function);
  join_accumulators(function);
  for (uint32_t temp = 0; temp < webs_.size(); ++temp) {
    if (find(temp).web == temp &&
        (webs_[temp].size > 1 || intervals.lists[webs_[temp].first_list].first != kNoRange)) {
      roots_.push_back(temp);
    }
  }
}

void Webs::tie_operands(const MachineFunction& function, const Target& target) {
  // First each tied temporary points at the one before it.
  const auto tie = [&](const Operand& x) {
    if (x.dwords < 2 || !is_temp(x)) return;
    for (uint32_t temp = x.value + 1; temp < x.value + x.dwords; ++temp)
      webs_[temp].parent = temp - 1;
    uint8_t& alignment = webs_[x.value].alignment;
    alignment = std::max<unsigned>(alignment, tuple_alignment(bank_of(x), x.dwords, target));
  };
  for (const Instruction& instruction : function.instructions) {
    for_each_result(function, instruction, tie);
    for_each_source(function, instruction, tie);
  }
  for (uint32_t temp = 0; temp < webs_.size(); ++temp) {
    Web& member = webs_[temp];
    if (member.parent == temp) continue;
    member.parent = webs_[temp - 1].parent;
    Web& root = webs_[member.parent];
    member.shift = root.size++;
    root.alignment = std::max(root.alignment, member.alignment);
    root.phase = function.temps[member.parent].index % root.alignment;
  }
}

// Copies in inner loops go first.
void Webs::coalesce_copies(const MachineFunction& function) {
  std::vector<const MachineBlock*> blocks;
  blocks.reserve(function.blocks.size());
  for (const MachineBlock& block : function.blocks) blocks.push_back(&block);
  std::ranges::sort(blocks, {}, [](const MachineBlock* block) {
    return std::pair(~block->loop_depth, block->begin);
  });
  for (const MachineBlock* block : blocks) {
    for (const Instruction& copy : function.code(*block)) {
      if (copy.op != Op::p_copy || !is_temp(copy.dst[0]) || copy.src[0].kind != copy.dst[0].kind)
        continue;
      for (unsigned i = 0; i < copy.dst[0].dwords; ++i)
        try_to_join(copy.dst[0].value + i, copy.src[0].value + i);
    }
  }
}

// A sum that stays in its register takes the short v_fmac, which can also be dual-issued.
void Webs::join_accumulators(const MachineFunction& function) {
  for (const Instruction& fma : function.instructions) {
    if (fma.op != Op::v_fma_f32 || fma.src[2].kind != Operand::Kind::vgpr_temp ||
        has_modifiers(fma))
      continue;
    if (webs_[find(fma.dst[0].value).web].size == 1 && webs_[find(fma.src[2].value).web].size == 1)
      try_to_join(fma.dst[0].value, fma.src[2].value);
  }
}

Webs::Place Webs::find(uint32_t temp) {
  Place found{temp, 0};
  for (; webs_[found.web].parent != found.web; found.web = webs_[found.web].parent)
    found.slot += webs_[found.web].shift;
  for (int slot = found.slot; temp != found.web;) {
    Web& member = webs_[temp];
    temp = std::exchange(member.parent, found.web);
    slot -= std::exchange(member.shift, static_cast<int16_t>(slot));
  }
  return found;
}

void Webs::try_to_join(uint32_t temp, uint32_t other) {
  Place a = find(temp);
  Place b = find(other);
  if (a.web == b.web) return;
  // The second web starts `shift` slots into the first.
  if (a.slot < b.slot || (a.slot == b.slot && webs_[a.web].size < webs_[b.web].size))
    std::swap(a, b);
  Web& first = webs_[a.web];
  Web& second = webs_[b.web];
  const int shift = a.slot - b.slot;
  const int size = std::max<int>(first.size, shift + second.size);
  if (first.is_spill_temp || second.is_spill_temp ||
      size > std::max<int>({first.size, second.size, kMaxGrownSize}) ||
      (first.phase + shift - second.phase) % std::min(first.alignment, second.alignment) != 0) {
    return;
  }
  std::vector<RangeList>& lists = intervals_.lists;
  const int shared = std::min<int>(second.size, first.size - shift);
  for (int slot = 0; slot < shared; ++slot) {
    if (intervals_.interfere(lists[first.first_list + shift + slot],
                             lists[second.first_list + slot]))
      return;
  }

  if (size > first.size) {
    const uint32_t old = std::exchange(first.first_list, lists.size());
    lists.resize(lists.size() + size);
    std::copy_n(&lists[old], first.size, &lists[first.first_list]);
    first.size = size;
  }
  for (int slot = 0; slot < second.size; ++slot) {
    RangeList& list = lists[first.first_list + shift + slot];
    list = intervals_.merge(list, lists[second.first_list + slot]);
  }
  if (second.alignment > first.alignment) {
    first.alignment = second.alignment;
    first.phase = (second.phase - shift) & (second.alignment - 1);
  }
  second.parent = a.web;
  second.shift = static_cast<int16_t>(shift);
}

}  // namespace wk::amdgpu
