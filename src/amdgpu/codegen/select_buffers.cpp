// Addresses inside a buffer resource.
#include "amdgpu/codegen/selector.h"

namespace wk::amdgpu {
namespace {

constexpr uint32_t kLargestInlineInteger = 64;

// The bits of an intrinsic's policy that this instruction has. They lie as in Instruction::cache.
uint8_t cache_bits_of(uint32_t policy, bool is_atomic, const Target& target) {
  using namespace isa;
  const Generation generation = target.generation();
  uint8_t known = kGlc | kSlc;
  if (generation >= Generation::gfx11 || (generation == Generation::gfx10 && !is_atomic))
    known |= kDlc;
  if (generation >= Generation::gfx12) known |= 3 << kScopeShift;
  if (target.has(Feature::scope_cache_bits)) known |= kSc1;
  // Whether an atomic returns its old value depends on the users of that value.
  return policy & known & (is_atomic ? ~kGlc : ~0);
}

}  // namespace

void Selector::address_in_resource(Addressing family, const Pointer& pointer,
                                   Instruction& instruction) {
  using legalize::kResourceOperand;
  const Value buffer = input(pointer.access, 0);
  std::array<Operand, 4> words;
  for (unsigned i = 0; i < words.size(); ++i) words[i] = source(buffer, kResourceOperand + i);
  const Operand resource = out_.tuple(Bank::scalar, words);
  const Operand base = pointer.base.low ? pointer.base.low : literal(0);
  const auto distance = static_cast<int32_t>(pointer.offset);
  const OffsetRange range = target_.offset_range(family);

  if (family == Addressing::scalar) {
    instruction.src[0] = resource;
    if (is_literal(base, 0) && distance >= 0 && distance % 4 == 0 && range.contains(distance)) {
      instruction.offset = distance;
    } else {
      instruction.src[1] = out_.in_sgpr(out_.displace(base, distance));
    }
    return;
  }

  // What does not fit goes to the VGPR, since soffset would escape the range check.
  instruction.offset = distance < 0 ? 0 : distance & range.max;
  const Operand offset = out_.displace(base, distance - instruction.offset);
  std::array<Operand, 2> address;
  unsigned count = 0;
  if (body_.operands(buffer).size() > legalize::kIndexOperand) {
    instruction.flags |= isa::Flag::idxen;
    address[count++] = source(buffer, legalize::kIndexOperand);
  }
  if (!is_literal(offset, 0)) {
    instruction.flags |= isa::Flag::offen;
    address[count++] = offset;
  }
  if (count > 0) instruction.src[0] = out_.tuple(Bank::vector, {address.data(), count});
  instruction.src[2] = resource;

  if (const Operand soffset = source(buffer, legalize::kSoffsetOperand); soffset) {
    const uint32_t most = target_.generation() >= Generation::gfx12 ? 0 : kLargestInlineInteger;
    instruction.src[3] = is_literal(soffset) && soffset.value <= most
                             ? isa::inline_integer(static_cast<int>(soffset.value))
                             : out_.in_sgpr(soffset);
  }
  const ir::Op op = body_.op(pointer.access);
  instruction.cache =
      cache_bits_of(body_.imm(buffer), op == ir::Op::atomicrmw || op == ir::Op::cmpxchg, target_);
  // On gfx12 a store at system scope could overtake earlier accesses.
  if (op == ir::Op::store && target_.generation() >= Generation::gfx12 &&
      instruction.cache >> isa::kScopeShift == 3) {
    append_before({.kind = OrderedAccess::Kind::store, .space = pointer.space, .is_volatile = true},
                  target_, function_.instructions);
  }
}

}  // namespace wk::amdgpu
