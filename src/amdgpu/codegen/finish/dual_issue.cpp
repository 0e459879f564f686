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
#include "amdgpu/isa/codec.h"

namespace wk::amdgpu {
namespace {

using namespace isa;
using Kind = Operand::Kind;

constexpr size_t kWindow = 12;
constexpr unsigned kScalarSourceLimit = 2;

bool can_be_half(const Instruction& instruction) {
  return instruction.encoding == Encoding::native && dual_number(instruction.op) &&
         instruction.src[0].kind != Kind::symbol;
}
bool can_be_x(const Instruction& half) { return dual_number(half.op) < kDualYOnly; }

bool can_commute(const Instruction& half) {
  const Op commuted = info(half.op).commuted;
  return commuted != Op::none && dual_number(commuted) && half.src[0].kind == Kind::vgpr;
}
void commute(Instruction& half) {
  half.op = info(half.op).commuted;
  std::swap(half.src[0], half.src[1]);
}

bool share_bank(const Operand& a, const Operand& b, unsigned banks) {
  return a.kind == Kind::vgpr && b.kind == Kind::vgpr && (a.value - b.value) % banks == 0;
}

// v_fmamk's addend is read as a third source but encoded as the second, so it obeys both rules.
const Operand& second_field(const Instruction& half) {
  return half.src[half.op == Op::v_fmamk_f32 ? 2 : 1];
}

bool fit_scalar_limits(const Instruction& a, const Instruction& b) {
  std::array<const Operand*, 6> distinct{};
  unsigned count = 0;
  unsigned literals = 0;
  for (const Instruction* half : {&a, &b}) {
    for (const Operand& source : std::span(half->src).first(3)) {
      if (source.kind != Kind::sgpr && source.kind != Kind::literal) continue;
      const auto is_same = [&](const Operand* other) {
        return other->kind == source.kind && other->value == source.value;
      };
      if (std::any_of(distinct.begin(), distinct.begin() + count, is_same)) continue;
      distinct[count++] = &source;
      if (source.kind == Kind::literal) ++literals;
    }
  }
  return literals <= 1 && count <= kScalarSourceLimit;
}

enum class Commute : uint8_t { neither, first, second };

// How two halves can share a VOPD, if they can. Both read before either writes.
std::optional<Commute> try_to_match(const Instruction& first, const Instruction& second) {
  if (share_bank(first.dst[0], second.dst[0], 2) || share_bank(first.src[2], second.src[2], 2))
    return {};
  if (!can_be_x(first) && !can_be_x(second)) return {};
  if (any_overlaps(second.src, slots_of(first.dst[0])) || !fit_scalar_limits(first, second))
    return {};
  if (!share_bank(first.src[0], second.src[0], 4) &&
      !share_bank(second_field(first), second_field(second), 4)) {
    return Commute::neither;
  }
  if (share_bank(first.src[0], second_field(second), 4) ||
      share_bank(second_field(first), second.src[0], 4))
    return {};
  if (can_commute(second)) return Commute::second;
  return can_commute(first) ? std::optional(Commute::first) : std::nullopt;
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
  if (which != Commute::neither) commute(which == Commute::first ? first : second);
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
