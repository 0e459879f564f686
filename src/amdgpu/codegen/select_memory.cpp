// Loads, stores, atomics and fences.
#include "amdgpu/codegen/memory_ops.h"
#include "amdgpu/codegen/selector.h"
#include "amdgpu/isa/operands.h"

namespace wk::amdgpu {
namespace {

using IrOp = ir::Op;
using ir::AccessFlag;
using Kind = OrderedAccess::Kind;

unsigned bytes_of(ir::Type type) { return type.width() * type.lanes() / 8; }

}  // namespace

// The scalar cache does not see vector stores, so the kernel must not have written the location.
bool Selector::is_scalar_load(Value v, const Pointer& pointer) const {
  const ir::MemoryAccess access = body_.access(v);
  if (!pointer.base.is_scalar() || !access.is_simple() || access.alignment() < 4 ||
      bytes_of(body_.type(v)) < 4)
    return false;
  if (pointer.space != AddressSpace::global)
    return pointer.space == AddressSpace::constant ||
           pointer.space == AddressSpace::buffer_resource;
  return access.flags.has_any({AccessFlag::no_clobber, AccessFlag::invariant}) ||
         (frame_.is_entry_point && !may_have_written_);
}

// How many of the bytes from `done` on one instruction takes.
unsigned Selector::next_chunk(Addressing family, const Pointer& pointer, ir::MemoryAccess access,
                              unsigned done, unsigned total) const {
  const unsigned rest = total - done;
  if (family == Addressing::scalar) return std::bit_floor(rest);
  if (family == Addressing::buffer && pointer.space == AddressSpace::scratch)
    return std::min(rest, 4U);
  const bool has_b96 = target_.generation() > Generation::gfx6;
  unsigned limit = 16;
  if (family == Addressing::local ||
      (pointer.space == AddressSpace::flat && target_.has(Feature::misaligned_lds_bug))) {
    const uint64_t address_bits =
        family == Addressing::local ? known(pointer.base_value).possible | pointer.offset : 1;
    const uint64_t alignment =
        std::max(access.alignment(), uint64_t{1} << std::countr_zero(address_bits | 16));
    limit = std::clamp<uint64_t>(uint64_t{1} << std::countr_zero(alignment | done), 4,
                                 has_b96 ? 16 : 8);
  }
  const unsigned size = std::min(rest, limit);
  return size == 12 && !has_b96 ? 8 : size;
}

bool Selector::group_is_one_wave() const {
  const auto [x, y, z] = in_.function.required_group_size;
  return (x != 0 ? x * y * z : in_.function.max_group_size) <= target_.wave_size();
}

OrderedAccess Selector::ordered(Kind kind, AddressSpace space, ir::MemoryAccess access) const {
  Ordering ordering = access.ordering;
  if (access.failure_ordering == Ordering::seq_cst) {
    ordering = Ordering::seq_cst;
  } else if (acquires(access.failure_ordering) && !acquires(ordering)) {
    ordering = releases(ordering) ? Ordering::acq_rel : Ordering::acquire;
  }
  return {kind,
          space,
          ordering,
          access.scope == Scope::workgroup && group_is_one_wave() ? Scope::wavefront : access.scope,
          access.flags.has(AccessFlag::one_address_space),
          access.flags.has(AccessFlag::is_volatile),
          access.flags.has(AccessFlag::nontemporal)};
}

void Selector::emit_access(Instruction instruction, const OrderedAccess& access) {
  const bool is_ordered = access.ordering != Ordering::none || access.is_volatile;
  if (is_ordered || access.nontemporal) instruction.cache |= cache_bits(access, target_);
  if (!is_ordered) {
    out_.append(instruction);
    return;
  }
  local_accesses_.clear();
  instruction.flags |= isa::Flag::ordered;
  append_before(access, target_, function_.instructions);
  out_.append(instruction);
  append_after(access, target_, function_.instructions);
}

Pair Selector::load(const Pointer& pointer, unsigned bytes, ir::MemoryAccess access, bool scalar) {
  const Addressing family = scalar ? Addressing::scalar : family_of(pointer);
  // An aligned read cannot leave its page, so three dwords may be read as four.
  if (scalar && access.alignment() >= std::bit_ceil(bytes)) bytes = std::bit_ceil(bytes);
  const bool may_pair = family == Addressing::local && access.is_simple();
  if (pointer.space == AddressSpace::flat) local_accesses_.clear();
  // The spare temporaries are for a later load that shares this one's instruction.
  const unsigned dwords = divide_up(bytes, 4);
  Operand result = out_.temps(scalar ? Bank::scalar : Bank::vector,
                              may_pair && dwords <= 2 ? 2 * dwords : dwords);
  for (unsigned done = 0; done < bytes;) {
    const unsigned size = next_chunk(family, pointer, access, done, bytes);
    Instruction instruction = address(family, pointer, done);
    instruction.op = scalar && pointer.space == AddressSpace::buffer_resource
                         ? scalar_buffer_load_op(size)
                         : load_op(family, size);
    instruction.dst[0] = slice(result, done / 4, divide_up(size, 4));
    if (pointer.space == AddressSpace::constant || access.flags.has(AccessFlag::invariant) ||
        scalar) {
      instruction.flags |= isa::Flag::invariant;
    }
    done += size;
    if (may_pair && merge_local_access(instruction, size == bytes)) {
      if (size == bytes) result = instruction.dst[0];
      continue;
    }
    if (may_pair) remember_local_access(instruction, size == bytes);
    emit_access(instruction, ordered(Kind::load, pointer.space, access));
  }
  return Pair::of(slice(result, 0, dwords));
}

Pair Selector::select_load(Value v) {
  const Pointer pointer = pointer_of(v);
  return load(pointer, bytes_of(body_.type(v)), body_.access(v), is_scalar_load(v, pointer));
}

// pack16(load, load)  ->  the second load fills the high half of the first one's register
Operand Selector::pack_loaded_halves(Value v) {
  // With ECC, a load writes its whole register.
  if (target_.has(Feature::sramecc)) return {};
  std::array<uint32_t, 2> positions{};
  for (const unsigned side : {0, 1}) {
    if (!folds(input(v, side), IrOp::zext)) return {};
    const Value loaded = input(input(v, side), 0);
    if (!folds(loaded, IrOp::load) || !body_.access(loaded).is_simple()) return {};
    positions[side] = values_[loaded].end - 1;
  }
  Instruction& low = out_.at(std::ranges::min(positions));
  Instruction& high = out_.at(std::ranges::max(positions));
  const Op op = into_high_half(high.op);
  if (low.op != high.op || op == Op::none || !out_.has(op)) return {};
  if (positions[0] > positions[1]) {
    // The two may change places if they differ only in their offsets, and no write is between.
    constexpr int kMaxDistance = 16;
    const auto may_write = [](const Instruction& other) {
      return info(other.op).traits.has_any({isa::Trait::stores, isa::Trait::has_effects}) ||
             other.flags.has(isa::Flag::ordered);
    };
    if (low.src != high.src || &high - &low > kMaxDistance || std::any_of(&low, &high, may_write))
      return {};
    std::swap(low.offset, high.offset);
  }
  high.op = op;
  high.dst[0] = high.src[isa::accumulator_source(info(op))] = low.dst[0];
  return out_.settled(low.dst[0]);
}

void Selector::select_store(Value v) {
  const Pointer pointer = pointer_of(v);
  const Addressing family = family_of(pointer);
  const ir::MemoryAccess access = body_.access(v);
  Value data = input(v, 1);
  const unsigned bytes = bytes_of(body_.type(data));
  const Value narrowed = body_.op(data) == IrOp::trunc ? input(data, 0) : data;
  const bool high_half = bytes < 4 && body_.op(narrowed) == IrOp::lshr &&
                         body_.is_constant(input(narrowed, 1), 16) &&
                         out_.has(store_op(family, bytes, true));
  if (high_half) data = input(narrowed, 0);
  if (pointer.space == AddressSpace::flat) local_accesses_.clear();
  const bool may_pair = family == Addressing::local && access.is_simple();
  for (unsigned done = 0; done < bytes;) {
    const unsigned size = next_chunk(family, pointer, access, done, bytes);
    Instruction instruction = address(family, pointer, done);
    instruction.op = store_op(family, size, high_half);
    instruction.src[1] = gather(Bank::vector, data, done / 4, divide_up(size, 4));
    done += size;
    if (may_pair && !merge_local_access(instruction, true))
      remember_local_access(instruction, true);
    emit_access(instruction, ordered(Kind::store, pointer.space, access));
  }
}

Pair Selector::select_atomic(Value v) {
  const Pointer pointer = pointer_of(v);
  const Addressing family = family_of(pointer);
  const ir::MemoryAccess access = body_.access(v);
  const unsigned dwords = bytes_of(body_.type(v)) / 4;
  const bool swaps = body_.op(v) == IrOp::cmpxchg;
  bool returns = in_.usage.is_used(v);
  if (pointer.space == AddressSpace::constant)
    fail(body_.location(v), "constant memory cannot be changed");

  Instruction instruction = address(family, pointer, 0);
  instruction.op = swaps ? compare_and_swap_op(family, 4 * dwords, returns, target_)
                         : atomic_op(family, access.atomic_op, body_.type(v), returns, target_);
  require(instruction.op, v);
  const Value data = body_.operands(v).back();
  if (family == Addressing::local) {
    returns = info(instruction.op).dst[0] != isa::OperandType::none;
    instruction.src[1] = gather(Bank::vector, data, 0, dwords);
    if (swaps) instruction.src[2] = gather(Bank::vector, input(v, 1), 0, dwords);
    if (swaps && out_.has(Op::ds_cmpst_b32)) std::swap(instruction.src[1], instruction.src[2]);
  } else {
    std::array<Operand, 4> parts;
    const unsigned count = swaps ? 2 * dwords : dwords;
    for (unsigned i = 0; i < count; ++i)
      parts[i] = dword(i < dwords ? data : input(v, 1), i % dwords);
    if (family == Addressing::buffer && returns) {
      // The old value replaces the data.
      instruction.src[1] = out_.temps(Bank::vector, count);
      for (unsigned i = 0; i < count; ++i) out_.copy(slice(instruction.src[1], i), parts[i]);
      instruction.dst[0] = slice(instruction.src[1], 0, dwords);
    } else {
      instruction.src[1] = out_.tuple(Bank::vector, {parts.data(), count});
    }
  }
  if (returns && !instruction.dst[0]) instruction.dst[0] = out_.temps(Bank::vector, dwords);
  emit_access(instruction,
              ordered(returns ? Kind::returning_atomic : Kind::atomic, pointer.space, access));
  return returns ? Pair::of(instruction.dst[0]) : Pair{};
}

void Selector::select_fence(Value v) {
  const OrderedAccess fence = ordered(
      Kind::fence,
      body_.access(v).flags.has(AccessFlag::local_only) ? AddressSpace::local : AddressSpace::flat,
      body_.access(v));
  append_before(fence, target_, function_.instructions);
  out_.append({.op = Op::p_wait});  // Waits for nothing, but no access is scheduled across it.
  append_after(fence, target_, function_.instructions);
}

}  // namespace wk::amdgpu
