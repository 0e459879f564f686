// Pointers as integers. A constant part is kept outermost, where an access can absorb it.
#include <algorithm>
#include <optional>

#include "legalize/legalizer.h"

namespace wk::legalize {

using ir::Flag;
using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Value;

namespace {

constexpr unsigned kMaxIndexDepth = 4;
constexpr uint32_t kMaxFrameBytes = 128 * 1024;
constexpr uint32_t kPrivateBaseOffset = 192;  // Among the hidden arguments.
constexpr uint32_t kSharedBaseOffset = 196;

uint64_t signed_constant(Term x) { return wk::sign_extend(x.imm(), x.type().width()); }

// Whether `x` adds a constant, without the kind of overflow that `no_wrap` rules out.
bool adds_constant(Term x, std::optional<Flag> no_wrap) {
  const ir::Flags flags = x.folder->body().flags(x.value);
  if (x.is_with_constant(Op::bit_or)) {
    return flags.has(Flag::disjoint) || (x.operand(0).known().possible & x.operand(1).imm()) == 0;
  }
  if (!x.is_with_constant(Op::add)) return false;
  return !no_wrap || flags.has(*no_wrap) ||
         (x.type() == kI32 && x.operand(0).known().possible + x.operand(1).imm() <= INT32_MAX);
}

}  // namespace

Sum split_index(Term x, unsigned levels) {
  const auto split = [&](unsigned side) {
    return levels > 0 && x.operand(side).op() != Op::build
               ? split_index(x.operand(side), levels - 1)
               : Sum{x.operand(side)};
  };
  if (adds_constant(x, {})) {
    const Sum rest = split(0);
    return {rest.variable, signed_constant(x.operand(1) + rest.constant)};
  }
  if (x.is_with_constant(Op::shl) || x.is_with_constant(Op::mul)) {
    const auto [variable, constant] = split(0);
    if (constant == 0) return {x};
    return {apply(x.op(), variable, x.operand(1)),
            signed_constant(apply(x.op(), x.like(constant), x.operand(1)))};
  }
  if (x.op() == Op::add) {
    const Sum first = split(0);
    const Sum second = split(1);
    if (first.constant == 0 && second.constant == 0) return {x};
    return {first.variable + second.variable,
            signed_constant(x.like(first.constant + second.constant))};
  }
  if (x.op() != Op::build) return {x};
  const Term low = x.low();
  if (sext_source(x) && adds_constant(low, Flag::nsw)) {
    return {sext64(low.operand(0)), signed_constant(low.operand(1))};
  }
  if (adds_constant(low, Flag::nuw)) return {join(low.operand(0), x.high()), low.operand(1).imm()};
  return {x};
}

Term Legalizer::lower_global_address(Value v) {
  const ir::GlobalId id = source_.global(v);
  const ir::Global& global = module_.globals[id];
  if (global.space == AddressSpace::local) {
    return folder_.i32(
        std::ranges::lower_bound(placement_.local_variables, id.id, {}, [](const auto& entry) {
          return entry.global.id;
        })->address);
  }
  if (layout_.bits(source_.type(v)) != 64) {
    fail(global.location, "'{}' is in address space {}, which cannot hold a variable", global.name,
         static_cast<unsigned>(global.space));
  }
  return folder_.emit(Op::global_address, kI64, {}, id.id);
}

Term Legalizer::lower_ptr_add(Value v, Term base, Pieces index) {
  const unsigned width = base.type().width();
  dwords_.clear();
  resize_integer(index, operand_type(v, 1).width(), width, true, dwords_);
  const Term steps = dwords_[0];
  const uint64_t scale = source_.imm(v);
  if (steps.is_constant()) {
    const bool inbounds = source_.flags(v).has(Flag::inbounds);
    return folder_.emit(Op::add, base.type(), {base, steps * scale}, 0,
                        inbounds ? Flag::inbounds : ir::Flags{});
  }

  // A constant that no access could absorb is cheaper where it is.
  const AddressSpace space = source_.type(v).address_space();
  const auto is_absorbed = [&](uint64_t bytes) {
    if (space == AddressSpace::flat) return false;
    if (is_segment(space)) return true;
    const Addressing mode = target_.has(Feature::global_instructions) ? Addressing::global
                            : target_.has(Feature::flat_for_global)   ? Addressing::flat
                                                                      : Addressing::buffer;
    return target_.offset_range(mode).contains(static_cast<int64_t>(bytes));
  };
  Sum start{base};
  if (base.is_constant() && is_segment(space)) {
    start = {base.like(0), base.imm()};
  } else if (base.is_with_constant(Op::add) && is_absorbed(signed_constant(base.operand(1)))) {
    start = {base.operand(0), signed_constant(base.operand(1))};
  }
  Sum distance = split_index(steps, kMaxIndexDepth);
  if (!is_absorbed(start.constant + distance.constant * scale)) distance = {steps};
  return start.variable + distance.variable * scale + (start.constant + distance.constant * scale);
}

void Legalizer::require_flat_addressing() {
  if (target_.has(Feature::flat_addressing)) return;
  fail(location(), "{} has no flat addressing; give this pointer an address space", target_.name());
}

Term Legalizer::hidden_arguments() {
  // Vulkan always gets the block of version 5, in which that of version 4 would start later.
  constexpr uint64_t kGlobalOffsets = 40;
  const uint64_t start =
      module_.code_object_version == 4 && target_.has(Feature::portable) ? kGlobalOffsets : 0;
  if (!function_.is_kernel()) return folder_.emit(Op::implicitarg_ptr, kI64, {}) + start;
  return folder_.emit(Op::kernarg_segment_ptr, kI64, {}) +
         (placement_.hidden_arguments_offset + start);
}

Term Legalizer::aperture(AddressSpace space) {
  require_flat_addressing();
  if (target_.has(Feature::aperture_registers)) {
    return folder_.emit(Op::aperture, kI32, {}, static_cast<uint64_t>(space));
  }
  // Version 4 has them in the queue, an amd_queue_t.
  constexpr uint64_t kQueueSharedBase = 0x40;
  constexpr uint64_t kQueuePrivateBase = 0x44;
  const bool is_local = space == AddressSpace::local;
  const Term at = module_.code_object_version == 4
                      ? folder_.emit(Op::queue_ptr, kI64, {}) +
                            (is_local ? kQueueSharedBase : kQueuePrivateBase)
                      : hidden_arguments() + (is_local ? kSharedBaseOffset : kPrivateBaseOffset);
  const bool has_offset = at.is_with_constant(Op::add);
  Terms loaded;
  load_bytes(
      {has_offset ? at.operand(0) : at, has_offset ? static_cast<int64_t>(at.operand(1).imm()) : 0,
       AddressSpace::constant, true},
      4, {.align_log2 = 2}, loaded);
  return loaded[0];
}

Term Legalizer::lower_space_cast(Term address, AddressSpace from, AddressSpace to) {
  // A segment's null pointer is all ones.
  if (is_segment(from) && to == AddressSpace::flat) {
    const Term flat = join(address, aperture(from));
    return select(compare(ir::Predicate::ne, address, -1), flat, flat.like(0));
  }
  if (from == AddressSpace::flat && is_segment(to)) {
    return select(compare(ir::Predicate::ne, address, 0), address.low(), folder_.i32(-1));
  }
  if (is_segment(from) || is_segment(to) || from == AddressSpace::region ||
      to == AddressSpace::region || to >= AddressSpace::buffer_fat) {
    fail(location(), "address space {} cannot be cast to address space {}",
         static_cast<unsigned>(from), static_cast<unsigned>(to));
  }
  if (to == AddressSpace::constant_32bit) return address.low();
  return from == AddressSpace::constant_32bit ? zext64(address) : address;
}

Term Legalizer::lower_alloca(Value v) {
  if (source_.type(v).address_space() != AddressSpace::scratch) {
    fail(location(), "an alloca on {} must be in addrspace(5)", target_.name());
  }
  const ir::Allocation allocation = source_.allocation(v);
  const uint64_t alignment = std::max<uint64_t>(uint64_t{1} << allocation.align_log2, 4);
  const uint64_t slack = alignment > kFrameAlignment ? alignment - kFrameAlignment : 0;
  const auto aligned = [&](Term start) {
    return slack == 0 ? start : (start + slack) & -alignment;
  };
  const Term count = zero_extend(to_number(operand(v, 0)[0]), operand_type(v, 0).width());

  if (!count.is_constant() || source_.block_of(v) != ir::Body::kEntry) {
    const Term bytes = count.low() * uint64_t{allocation.element_bytes} + slack;
    return aligned(
        folder_.emit(Op::alloca, kI32, {(bytes + (kFrameAlignment - 1)) & -kFrameAlignment}));
  }
  const uint64_t offset = align_up<uint64_t>(result_.frame_bytes,
                                             function_.is_kernel() ? alignment : alignment - slack);
  const unsigned __int128 end =
      static_cast<unsigned __int128>(count.imm()) * allocation.element_bytes + offset + slack;
  if (end > kMaxFrameBytes) {
    fail(location(), "this alloca takes the function past {} bytes of private memory",
         kMaxFrameBytes);
  }
  result_.frame_bytes = end;
  if (function_.is_kernel()) return folder_.i32(offset);
  const Term frame = folder_.emit(Op::frame_address, kI32, {});
  result_.known.set(frame.value, analysis::KnownBits::within(low_bits(24) & -kFrameAlignment));
  return aligned(frame + offset);
}

}  // namespace wk::legalize
