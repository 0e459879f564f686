// Loads, stores and atomics of any type, as accesses of bytes, shorts and runs of dwords.
#include "legalize/legalizer.h"

namespace wk::legalize {

using ir::kI32;
using ir::MemoryAccess;
using ir::Op;
using ir::Type;
using ir::Value;

namespace {

constexpr uint64_t kMaxChunkBytes = 64;

MemoryAccess at_offset(MemoryAccess access, uint64_t offset) {
  access.align_log2 = std::countr_zero(access.alignment() | offset);
  return access;
}

Type type_of_chunk(uint64_t bytes) {
  return bytes <= 4 ? Type::integer(8 * bytes) : Type::vector(kI32, bytes / 4);
}

bool allows_unaligned(AddressSpace space, const Target& target) {
  const bool local = target.has(Feature::unaligned_local_access);
  const bool scratch = target.has(Feature::unaligned_scratch_access);
  switch (space) {
    case AddressSpace::local: return local;
    case AddressSpace::scratch: return scratch;
    case AddressSpace::flat:
      return local && scratch && target.has(Feature::unaligned_global_access);
    default: return target.has(Feature::unaligned_global_access);
  }
}

bool is_abi_pointer(Term x) {
  return x.op() == Op::kernarg_segment_ptr || x.op() == Op::implicitarg_ptr ||
         x.op() == Op::dispatch_ptr;
}

}  // namespace

Legalizer::Address Legalizer::address_of(Value access) {
  AddressSpace space = operand_type(access, 0).address_space();
  if (space == AddressSpace::buffer_fat) return fat_address(access);
  Term address = operand(access, 0)[0];
  if (space == AddressSpace::constant_32bit) {
    address = zext64(address);
    space = AddressSpace::constant;
  }
  if (space == AddressSpace::region || space > AddressSpace::scratch) {
    fail(location(), "accesses to address space {} are not supported",
         static_cast<unsigned>(space));
  }
  if (space == AddressSpace::flat) require_flat_addressing();
  if (address.is_constant() && address.type() == kI32) {
    return {address.like(0), static_cast<int64_t>(address.imm()), space, true};
  }
  if (!address.is_with_constant(Op::add)) return {address, 0, space, true};
  return {address.operand(0), wk::sign_extend(address.operand(1).imm(), address.type().width()),
          space, result_.body.flags(address.value).has(ir::Flag::inbounds)};
}

// Each access has its own, because what is known about the base is the access's own promise.
Term Legalizer::pointer(const Address& address, uint64_t offset) {
  const Value distance = result_.body.constant(ir::kI64, address.offset + offset);
  if (!address.buffer.empty()) return buffer_pointer(address, distance);
  return folder_.term(folder_.builder().emit(
      Op::ptr_add, Type::pointer(address.space), {address.base.value, distance}, 1,
      address.base_is_valid ? ir::Flag::inbounds : ir::Flags{}));
}

// Calls `visit(offset, size)`. No chunk of less than a dword crosses a dword of the value.
template <class Visitor>
void Legalizer::for_each_chunk(AddressSpace space, uint64_t bytes, MemoryAccess access,
                               Visitor visit) {
  const uint64_t largest = access.alignment() >= 4 || allows_unaligned(space, target_)
                               ? kMaxChunkBytes
                               : access.alignment();
  for (uint64_t offset = 0; offset < bytes;) {
    const uint64_t rest = std::min(bytes - offset, largest);
    const uint64_t size = rest >= 4 ? rest / 4 * 4 : std::bit_floor(rest);
    visit(offset, size);
    offset += size;
  }
}

void Legalizer::load_bytes(Address address, uint64_t bytes, MemoryAccess access, Terms& dwords) {
  // Constant memory is read in whole dwords where that is safe, which scalar loads need.
  if (address.space == AddressSpace::constant && access.is_simple()) {
    const bool is_abi = is_abi_pointer(address.base) && address.offset >= 0;
    if (const uint64_t skip = address.offset % 4; is_abi && skip != 0) {
      Terms around;
      address.offset -= static_cast<int64_t>(skip);
      load_bytes(address, skip + bytes, access, around);
      for (uint64_t done = 0; done < bytes; done += 4) {
        dwords.push_back(
            bits_at(around, 8 * (skip + done), 8 * std::min<uint64_t>(bytes - done, 4)));
      }
      return;
    }
    if (is_abi) access.align_log2 = 2;
    if (access.alignment() >= 4) bytes = align_up(bytes, 4);
    if (is_abi && address.base.op() == Op::kernarg_segment_ptr) {
      for (uint64_t done = 0; done < bytes; done += 4) {
        dwords.push_back(folder_.emit(Op::kernarg_dword, kI32, {}, address.offset + done));
      }
      return;
    }
  }
  for_each_chunk(address.space, bytes, access, [&](uint64_t offset, uint64_t size) {
    const Term loaded = folder_.emit(Op::load, type_of_chunk(size), {pointer(address, offset)},
                                     std::bit_cast<uint64_t>(at_offset(access, offset)));
    if (size >= 4) {
      for (unsigned i = 0; i < size / 4; ++i) dwords.push_back(loaded.dword(i));
    } else if (const Term bits = convert(Op::zext, loaded, kI32); offset % 4 == 0) {
      dwords.push_back(bits);
    } else {
      dwords.back() = dwords.back() | bits << (offset % 4 * 8);
    }
  });
}

void Legalizer::check_atomic(Type type, MemoryAccess access) {
  const uint64_t bytes = module_.layout.store_size(type);
  if (access.ordering == Ordering::none || (bytes <= 8 && access.alignment() >= bytes)) return;
  fail(location(), "{} has no atomic access of {} bytes at an alignment of {}", target_.name(),
       bytes, access.alignment());
}

void Legalizer::load(Type type, const Address& address, MemoryAccess access, Terms& out) {
  check_atomic(type, access);
  layout_.for_each_leaf(type, 0, [&](Type leaf, uint64_t offset) {
    Address at = address;
    at.offset += static_cast<int64_t>(offset);
    dwords_.clear();
    load_bytes(at, module_.layout.store_size(leaf), at_offset(access, offset), dwords_);
    layout_.unpack(leaf, dwords_, out);
  });
}

void Legalizer::store(Type type, Pieces value, const Address& address, MemoryAccess whole) {
  Pieces rest = value;
  check_atomic(type, whole);
  layout_.for_each_leaf(type, 0, [&](Type leaf, uint64_t start) {
    dwords_.clear();
    layout_.pack(leaf, rest.first(layout_.count(leaf)), dwords_);
    rest = rest.subspan(layout_.count(leaf));
    if (const unsigned bits = layout_.bits(leaf) * leaf.lanes(); bits % 8 != 0) {
      dwords_.back() = zero_extend(dwords_.back(), bits % 32);
    }
    const MemoryAccess access = at_offset(whole, start);
    for_each_chunk(address.space, module_.layout.store_size(leaf), access,
                   [&](uint64_t offset, uint64_t size) {
                     Term data = size >= 4 ? bundle(Pieces(dwords_).subspan(offset / 4, size / 4))
                                           : bits_at(dwords_, 8 * offset, 8 * size);
                     if (size < 4) {
                       if (data.is_with_constant(Op::bit_and) &&
                           (~data.operand(1).imm() & low_bits(8 * size)) == 0) {
                         data = data.operand(0);
                       }
                       data = convert(Op::trunc, data, type_of_chunk(size));
                     }
                     folder_.emit(Op::store, ir::kVoid, {pointer(address, start + offset), data},
                                  std::bit_cast<uint64_t>(at_offset(access, offset)));
                   });
  });
}

// An atomicrmw or a cmpxchg.
void Legalizer::update(Op op, ir::List<Value> data, const Address& address, MemoryAccess access,
                       Terms& out) {
  const Type type = source_.type(data[0]);
  check_atomic(type, access);
  Terms operands{pointer(address, 0)};
  for (const Value x : data) {
    const Pieces parts = pieces(x);
    dwords_.clear();
    layout_.pack(type, parts, dwords_);
    operands.push_back(bundle(dwords_).as(type.is_pointer() ? layout_.piece_type(type) : type));
  }
  unbundle(folder_.emit(op, operands[1].type(), operands, std::bit_cast<uint64_t>(access)), type,
           out);
}

}  // namespace wk::legalize
