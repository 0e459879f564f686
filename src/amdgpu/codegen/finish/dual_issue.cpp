// Joins independent VALU instructions into VOPD pairs.
//
// Each instruction that has a VOPD form looks a few instructions ahead for a partner whose
// registers are in other banks, commuting either if that helps. The partner then moves up, or the
// instruction moves down, if nothing in between depends on the order.
//
// Cost: at most kWindow partners for each instruction.
#include <optional>

#include "amdgpu/codegen/finish/passes.h"
#include "amdgpu/codegen/finish/registers.h"

#include "amdgpu/isa/dual.h"

namespace wk::amdgpu {
namespace {

using namespace isa;
using Kind = Operand::Kind;

constexpr size_t kWindow = 12;

bool can_be_half(const Instruction& instruction) {
  return instruction.encoding == Encoding::native && dual_number(instruction.op) &&
         instruction.src[0].kind != Kind::symbol;
}
bool can_be_x(const Instruction& half) { return dual_number(half.op) < kDualYOnly; }

bool can_commute(const Instruction& half) {
  const Op mirror = info(half.op).commuted;
  return mirror != Op::none && dual_number(mirror) && half.src[0].kind == Kind::vgpr;
}
Instruction commuted(Instruction half) {
  half.op = info(half.op).commuted;
  std::swap(half.src[0], half.src[1]);
  return half;
}

enum class Commute : uint8_t { neither, first, second };

// How two halves can share a VOPD, if they can. Both read before either writes. Commuting both
// would change no bank.
std::optional<Commute> try_to_match(const Instruction& first, const Instruction& second) {
  if (share_bank(first.dst[0], second.dst[0], 2) || (!can_be_x(first) && !can_be_x(second)))
    return {};
  if (any_overlaps(second.src, slots_of(first.dst[0]))) return {};
  if (can_issue_together(first, second)) return Commute::neither;
  if (can_commute(second) && can_issue_together(first, commuted(second))) return Commute::second;
  if (can_commute(first) && can_issue_together(commuted(first), second)) return Commute::first;
  return {};
}

// Whether no VALU instruction may move across it, whatever its registers.
bool is_barrier(const Instruction& instruction) {
  const OpInfo& op = info(instruction.op);
  return op.traits.has_any({Trait::has_effects, Trait::branches, Trait::writes_exec}) ||
         (instruction.dst[0].kind == Kind::sgpr && writes_exec(instruction));
}

bool can_cross(const Instruction& half, std::span<const Instruction> others) {
  const Slots result = slots_of(half.dst[0]);
  return std::ranges::none_of(others, [&](const Instruction& other) {
    bool conflicts = any_overlaps(other.src, result);
    for_each_register(other.dst, [&](Slots written) {
      conflicts |= written.overlaps(result) || any_overlaps(half.src, written);
    });
    return conflicts;
  });
}

void join(Instruction& first, Instruction& second, Commute which) {
  if (which == Commute::first) first = commuted(first);
  if (which == Commute::second) second = commuted(second);
  if (!can_be_x(first)) std::swap(first, second);
  first.encoding = Encoding::dual_x;
  second.encoding = Encoding::dual_y;
}

// Returns whether the first instruction has found a partner.
bool pair_first(std::span<Instruction> window) {
  // Moving a partner above an access could make the access wait for the partner's operands.
  bool has_passed_access = false;
  for (auto partner = window.begin() + 1; partner != window.end(); ++partner) {
    if (!can_be_half(*partner)) {
      if (is_barrier(*partner)) return false;
      has_passed_access |= info(partner->op).traits.has(Trait::loads);
      continue;
    }
    const std::optional<Commute> match = try_to_match(window[0], *partner);
    if (!match) continue;
    const std::span<const Instruction> between(window.begin() + 1, partner);
    if (!has_passed_access && can_cross(*partner, between)) {
      std::rotate(window.begin() + 1, partner, partner + 1);
      join(window[0], window[1], *match);
      return true;
    }
    if (can_cross(window[0], between)) {
      std::rotate(window.begin(), window.begin() + 1, partner);
      join(partner[-1], *partner, *match);
      return true;
    }
  }
  return false;
}

}  // namespace

void pair_dual_issues(Code& code) {
  const std::span<Instruction> instructions = code.instructions;
  size_t index = 0;
  for (size_t block = 0; block <= code.block_starts.size(); ++block) {
    const size_t end =
        block < code.block_starts.size() ? code.block_starts[block] : instructions.size();
    while (index < end) {
      const std::span<Instruction> window =
          instructions.subspan(index, std::min(kWindow + 1, end - index));
      // After a pairing, another instruction may have moved here.
      if (!can_be_half(window[0]) || !pair_first(window)) ++index;
    }
  }
}

}  // namespace wk::amdgpu
