// gfx90a misreads the amount of a 64-bit shift from the last VGPR of an allocation block, if the
// next block is not allocated. This swaps such an amount into a low register, and back afterwards.
#include <optional>

#include "amdgpu/codegen/finish/insertions.h"
#include "amdgpu/codegen/finish/passes.h"
#include "amdgpu/codegen/finish/registers.h"

namespace wk::amdgpu {
namespace {

using namespace isa;

constexpr unsigned kAllocationBlock = 8;

bool has_amount_at_end_of_block(const Instruction& instruction) {
  const Op op = instruction.op;
  const Operand& amount = instruction.src[0];
  return (op == Op::v_lshlrev_b64 || op == Op::v_lshrrev_b64 || op == Op::v_ashrrev_i64) &&
         amount.kind == Operand::Kind::vgpr &&
         amount.value % kAllocationBlock == kAllocationBlock - 1;
}

VgprSet used_vgprs(const Code& code) {
  VgprSet used;
  for (const Instruction& instruction : code.instructions) {
    used.add(instruction.dst);
    used.add(instruction.src);
  }
  return used;
}

bool uses(const Instruction& instruction, Slots slots) {
  return any_overlaps(instruction.dst, slots) || any_overlaps(instruction.src, slots);
}

Instruction swap_of(unsigned a, unsigned b) {
  return {.op = Op::v_swap_b32,
          .dst = {Operand::vgpr(a), Operand::vgpr(b)},
          .src = {Operand::vgpr(b), Operand::vgpr(a)}};
}

// The amount may be the high half of the value or of the result. Then its whole pair moves.
void move_amount(Instruction& shift, uint32_t index, std::vector<Insertion>& insertions) {
  const unsigned pair = shift.src[0].value - 1;
  unsigned spare = 0;
  while (uses(shift, {spare, spare + 2})) spare += 2;
  const unsigned first_half = uses(shift, {pair, pair + 1}) ? 0 : 1;
  for (Operand* operand : {shift.dst.data(), shift.src.data(), &shift.src[1]}) {
    if (slots_of(*operand).overlaps({pair, pair + 2})) operand->value -= pair - spare;
  }
  const auto insert_swaps = [&] {
    for (unsigned half = first_half; half < 2; ++half)
      insertions.push_back({index, swap_of(pair + half, spare + half)});
  };
  insert_swaps();
  insertions.push_back({index, shift});
  insert_swaps();
  // The last swap takes the shift's place, since a label may follow that.
  shift = insertions.back().instruction;
  insertions.pop_back();
}

}  // namespace

void move_shift_amounts(Code& code) {
  std::vector<Insertion>& insertions = fresh_insertions();
  std::optional<VgprSet> used;
  for (uint32_t index = 0; index < code.instructions.size(); ++index) {
    Instruction& shift = code.instructions[index];
    if (!has_amount_at_end_of_block(shift)) continue;
    if (!used) used = used_vgprs(code);
    const unsigned next = shift.src[0].value + 1;
    if (!used->has_any(Slots{next, next + 1})) move_amount(shift, index, insertions);
  }
  insert_all(insertions, code);
}

}  // namespace wk::amdgpu
