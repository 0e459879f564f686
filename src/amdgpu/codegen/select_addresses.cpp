// Addressing modes: how much of an address each family of memory instructions can absorb.
#include "amdgpu/codegen/memory_ops.h"
#include "amdgpu/codegen/selector.h"

namespace wk::amdgpu {
namespace {

using IrOp = ir::Op;

// The part of an offset that the instruction holds. The rest is round, so neighbours share it.
int32_t immediate_part(int64_t offset, OffsetRange range) {
  if (range.contains(offset)) return static_cast<int32_t>(offset);
  return static_cast<int32_t>(offset & (std::bit_floor(static_cast<uint32_t>(range.max) + 1) - 1));
}

// The last dword of a descriptor for plain global memory: a valid data format, translated
// addresses, and on gfx8 the uncached memory type that HSA needs.
uint32_t global_descriptor_flags(Generation generation) {
  return 0xf000 | (generation >= Generation::gfx7 ? 1 << 24 : 0) |
         (generation == Generation::gfx8 ? 2 << 27 : 0);
}

}  // namespace

Selector::Pointer Selector::pointer_of(Value access) const {
  const Value pointer = input(access, 0);
  return {pair(input(pointer, 0)),
          input(pointer, 0),
          static_cast<int64_t>(body_.imm(input(pointer, 1))),
          body_.type(pointer).address_space(),
          body_.flags(pointer).has(ir::Flag::inbounds),
          access};
}

Addressing Selector::family_of(const Pointer& pointer) const {
  switch (pointer.space) {
    case AddressSpace::flat: return Addressing::flat;
    case AddressSpace::local: return Addressing::local;
    case AddressSpace::buffer_fat:
    case AddressSpace::buffer_resource: return Addressing::buffer;
    case AddressSpace::scratch:
      return target_.has(Feature::scratch_instructions) ? Addressing::scratch : Addressing::buffer;
    default: {
      const bool prefers_buffer =
          !target_.has(Feature::global_instructions) && !target_.has(Feature::flat_for_global);
      return prefers_buffer && pointer.base.is_scalar() ? Addressing::buffer
                                                        : global_family(target_);
    }
  }
}

std::optional<std::pair<Pair, ir::Value>> Selector::scalar_base_and_index(
    const Pointer& pointer) const {
  const Value sum = pointer.base_value;
  if (!sum || body_.op(sum) != IrOp::add) return std::nullopt;
  for (const unsigned side : {0, 1}) {
    if (pair(input(sum, side)).is_scalar())
      return std::pair(pair(input(sum, side)), input(sum, 1 - side));
  }
  return std::nullopt;
}

void Selector::address_scalar(const Pointer& pointer, Instruction& instruction) {
  const bool is_immediate = pointer.offset >= 0 && pointer.offset % 4 == 0 &&
                            target_.offset_range(Addressing::scalar).contains(pointer.offset);
  instruction.offset = is_immediate ? static_cast<int32_t>(pointer.offset) : 0;
  instruction.src[0] =
      out_.tuple(Bank::scalar, out_.displace(pointer.base, pointer.offset - instruction.offset));
}

void Selector::address_global(const Pointer& pointer, Instruction& instruction) {
  instruction.offset = immediate_part(pointer.offset, target_.offset_range(Addressing::global));
  const int64_t rest = pointer.offset - instruction.offset;
  if (pointer.base.is_scalar()) {
    const bool is_index = rest >= 0 && rest <= INT32_MAX;
    instruction.src[0] = out_.in_vgpr(literal(is_index ? rest : 0));
    instruction.src[2] = out_.tuple(Bank::scalar, out_.displace(pointer.base, is_index ? 0 : rest));
  } else if (const auto parts = scalar_base_and_index(pointer);
             parts && is_literal(pair(parts->second).high, 0)) {
    instruction.src[0] = dword(parts->second);
    instruction.src[2] = out_.tuple(Bank::scalar, out_.displace(parts->first, rest));
  } else {
    instruction.src[0] = out_.tuple(Bank::vector, out_.displace(pointer.base, rest));
  }
}

// The hardware picks the aperture before it adds the offset, so the base must be inside it.
void Selector::address_flat(const Pointer& pointer, int64_t extra, Instruction& instruction) {
  instruction.flags.set(isa::Flag::global_only, pointer.space != AddressSpace::flat);
  const int64_t foldable = pointer.base_is_valid ? pointer.offset : extra;
  if (target_.offset_range(Addressing::flat).contains(foldable))
    instruction.offset = static_cast<int32_t>(foldable);
  instruction.src[0] =
      out_.tuple(Bank::vector, out_.displace(pointer.base, pointer.offset - instruction.offset));
}

void Selector::address_buffer(const Pointer& pointer, Instruction& instruction) {
  Pair base = pointer.base;
  Pair index;
  if (const auto parts = scalar_base_and_index(pointer); !base.is_scalar()) {
    index = parts ? pair(parts->second) : base;
    base = parts ? parts->first : Pair::constant(0);
  }
  if (pointer.offset >= 0 && pointer.offset <= INT32_MAX) {
    instruction.offset = immediate_part(pointer.offset, target_.offset_range(Addressing::buffer));
    const int64_t rest = pointer.offset - instruction.offset;
    if (rest != 0) instruction.src[3] = out_.in_sgpr(literal(rest));
  } else {
    Pair& displaced = index.low ? index : base;
    displaced = out_.displace(displaced, pointer.offset);
  }
  if (index.low) {
    instruction.flags |= isa::Flag::addr64;
    instruction.src[0] = out_.tuple(Bank::vector, index);
  }
  instruction.src[2] =
      out_.tuple(Bank::scalar, std::array{base.low, base.high, literal(index.low ? 0 : -1),
                                          literal(global_descriptor_flags(target_.generation()))});
}

// LDS and scratch, whose addresses have 32 bits.
void Selector::address_segment(Addressing family, const Pointer& pointer, int64_t extra,
                               Instruction& instruction) {
  // Where the base register alone is range-checked, a negative one must first take the offset in.
  const bool checks_base = family == Addressing::local ? target_.has(Feature::ds_negative_base_bug)
                                                       : target_.generation() < Generation::gfx12;
  const bool is_safe =
      !checks_base || pointer.base_is_valid || known(pointer.base_value).is_non_negative();
  const int64_t foldable = is_safe && pointer.offset >= 0 ? pointer.offset : extra;
  instruction.offset = immediate_part(foldable, target_.offset_range(family));
  const Operand base = out_.displace(pointer.base.low, pointer.offset - instruction.offset);

  if (family == Addressing::local) {
    instruction.src[0] = out_.in_vgpr(base);
  } else if (family == Addressing::buffer) {
    instruction.src[2] = kScratchDescriptor;
    if (is_literal(base, 0)) return;
    instruction.flags |= isa::Flag::offen;
    instruction.src[0] = out_.in_vgpr(base);
  } else if (is_vgpr(base)) {
    instruction.src[0] = base;
  } else if (!is_literal(base, 0) || !target_.has(Feature::architected_flat_scratch)) {
    instruction.src[2] = out_.in_sgpr(base);
  }
}

// `extra` is the distance from the start of the access to this part of it.
Instruction Selector::address(Addressing family, const Pointer& start, int64_t extra) {
  Pointer pointer = start;
  pointer.offset += extra;
  Instruction instruction;
  if (family == Addressing::buffer) instruction.src[3] = isa::inline_integer(0);
  if (pointer.space == AddressSpace::local || pointer.space == AddressSpace::scratch) {
    address_segment(family, pointer, extra, instruction);
  } else if (pointer.space >= AddressSpace::buffer_fat) {
    address_in_resource(family, pointer, instruction);
  } else if (family == Addressing::scalar) {
    address_scalar(pointer, instruction);
  } else if (family == Addressing::global) {
    address_global(pointer, instruction);
  } else if (family == Addressing::flat) {
    address_flat(pointer, extra, instruction);
  } else {
    address_buffer(pointer, instruction);
  }
  return instruction;
}

}  // namespace wk::amdgpu
