// Loads, stores, atomics and fences. Global memory is reached through device addresses. Shared and
// private memory are each one array of words, in which a narrower access is a bit field.
#include <algorithm>
#include <bit>

#include "legalize/folder.h"
#include "spirv/codegen/emitter.h"

namespace wk::spirv {
namespace {

using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Type;
using legalize::dword_count;

Type address_type(AddressSpace space) { return legalize::is_segment(space) ? kI32 : kI64; }
unsigned bits_of(Type type) { return type.width() * type.lanes(); }
Type bundle_of(unsigned dwords) { return dwords == 1 ? kI32 : Type::vector(kI32, dwords); }
bool is_atomic(const ir::MemoryAccess& how) { return how.ordering != Ordering::none; }

spv::Op opcode_of(ir::AtomicOp wanted) {
#define WK_ATOMIC_UPDATE(name, pointee, op) \
  if (wanted == ir::AtomicOp::op) return spv::Op##name;
#include "spirv/format/operations.def"
#undef WK_ATOMIC_UPDATE
  bug("an atomic operation was not expanded");
}

}  // namespace

// A subgroup may be smaller than the wave that the source had in mind.
Id Emitter::scope_of(Scope scope) {
  return u32(scope <= Scope::workgroup ? spv::ScopeWorkgroup : spv::ScopeQueueFamily);
}

// Vulkan has nothing stronger than acquire and release.
Id Emitter::semantics_of(bool acquire, bool release) {
  if (!acquire && !release) return u32(spv::MemorySemanticsMaskNone);
  uint32_t bits = spv::MemorySemanticsUniformMemoryMask | spv::MemorySemanticsWorkgroupMemoryMask;
  bits |= !release   ? spv::MemorySemanticsAcquireMask
          : !acquire ? spv::MemorySemanticsReleaseMask
                     : spv::MemorySemanticsAcquireReleaseMask;
  if (acquire) bits |= spv::MemorySemanticsMakeVisibleMask;
  if (release) bits |= spv::MemorySemanticsMakeAvailableMask;
  return u32(bits);
}

void Emitter::write_fence(Value v) {
  const ir::MemoryAccess how = body_.access(v);
  if (how.scope == Scope::single_thread) return;
  writer_.statement(
      spv::OpMemoryBarrier,
      {scope_of(how.scope), semantics_of(acquires(how.ordering), releases(how.ordering))});
}

Id Emitter::add_offset(Id address, Type type, uint64_t offset) {
  if (offset == 0) return address;
  return emit(spv::OpIAdd, type, {address, declarations_.constant(type, offset)});
}

Id Emitter::physical_pointer(Id address, Id pointee) {
  return writer_.value(spv::OpConvertUToPtr,
                       writer_.pointer_type(spv::StorageClassPhysicalStorageBuffer, pointee),
                       {address});
}

Id Emitter::narrow_type(unsigned bits) {
  writer_.require(bits == 8 ? spv::CapabilityInt8 : spv::CapabilityInt16);
  writer_.require(bits == 8 ? spv::CapabilityStorageBuffer8BitAccess
                            : spv::CapabilityStorageBuffer16BitAccess);
  return writer_.integer_type(bits);
}

Words Emitter::memory_operands(const Access& access, Words first) {
  uint32_t mask = legalize::is_segment(access.space) ? 0 : spv::MemoryAccessAlignedMask;
  if (access.space != AddressSpace::scratch && access.space != AddressSpace::constant) {
    mask |= spv::MemoryAccessNonPrivatePointerMask;
    if (access.how.flags.has(ir::AccessFlag::is_volatile)) mask |= spv::MemoryAccessVolatileMask;
  }
  words_.assign(first.begin(), first.end());
  if (mask != 0) words_.push_back(mask);
  if (!legalize::is_segment(access.space))
    words_.push_back(std::min<uint64_t>(access.how.alignment(), 16));
  return words_;
}

Emitter::Cell Emitter::cell_of(const Access& access, unsigned bits) {
  const bool in_segment = legalize::is_segment(access.space);
  const unsigned word_bits =
      in_segment ? declarations_.word_bits(access.space) : std::max(bits, 32U);
  const uint32_t word_bytes = word_bits / 8;
  Cell cell{.word = Type::integer(word_bits), .field_bits = bits};
  const Id word = declarations_.type(cell.word);
  Id address = access.address;
  if (bits < word_bits) {
    const Id low = in_segment ? address : extract(address, kI64, 0);
    const Id byte = emit(spv::OpBitwiseAnd, kI32, {low, u32(word_bytes - 1)});
    cell.shift = emit(spv::OpShiftLeftLogical, kI32, {byte, u32(3)});
    if (!in_segment) {
      address =
          emit(spv::OpBitwiseAnd, kI64, {address, declarations_.constant(kI64, ~uint64_t{3})});
    }
  }
  if (!in_segment) {
    cell.pointer = physical_pointer(address, word);
    return cell;
  }
  const spv::StorageClass storage =
      access.space == AddressSpace::local ? spv::StorageClassWorkgroup : spv::StorageClassPrivate;
  const Id index =
      emit(spv::OpShiftRightLogical, kI32, {address, u32(std::countr_zero(word_bytes))});
  cell.pointer = writer_.value(spv::OpAccessChain, writer_.pointer_type(storage, word),
                               {declarations_.words_of(access.space), index});
  return cell;
}

// A field is a u32 with zeros above it, unless it is the whole word.
Id Emitter::field_of(const Cell& cell, Id word) {
  if (cell.shift == 0) return word;
  Id field = emit(spv::OpShiftRightLogical, cell.word, {word, cell.shift});
  if (cell.word == kI64) field = emit(spv::OpUConvert, kI32, {field});
  return emit(spv::OpBitwiseAnd, kI32, {field, u32(low_bits(cell.field_bits))});
}

Id Emitter::in_place(const Cell& cell, Id field) {
  field = emit(spv::OpBitwiseAnd, kI32, {field, u32(low_bits(cell.field_bits))});
  if (cell.word == kI64) field = emit(spv::OpUConvert, kI64, {field});
  return emit(spv::OpShiftLeftLogical, cell.word, {field, cell.shift});
}

Id Emitter::without_field(const Cell& cell) {
  return emit(spv::OpNot, cell.word, {in_place(cell, u32(~uint32_t{0}))});
}

Id Emitter::atomic(spv::Op opcode, const Cell& cell, const ir::MemoryAccess& how, Words data) {
  if (cell.word == kI64) writer_.require(spv::CapabilityInt64Atomics);
  const bool acquire =
      (acquires(how.ordering) || acquires(how.failure_ordering)) && opcode != spv::OpAtomicStore;
  const bool release = releases(how.ordering) && opcode != spv::OpAtomicLoad;
  words_ = {cell.pointer, scope_of(how.scope), semantics_of(acquire, release)};
  if (opcode == spv::OpAtomicCompareExchange) words_.push_back(semantics_of(acquire, false));
  words_.insert(words_.end(), data.begin(), data.end());
  if (opcode != spv::OpAtomicStore) return emit(opcode, cell.word, words_);
  writer_.statement(opcode, words_);
  return 0;
}

// Replaces a field if it holds `expected`, or in any case if that is zero. Gives the old field.
Id Emitter::exchange_field(const Cell& cell, const ir::MemoryAccess& how, Id expected, Id field) {
  const Id again = writer_.new_id();
  const Id done = writer_.new_id();
  branch(again);
  label(again);
  const Id word = atomic(spv::OpAtomicLoad, cell, {.scope = how.scope}, {});
  const Id old = field_of(cell, word);
  if (expected != 0) {
    field = emit(spv::OpSelect, kI32, {emit(spv::OpIEqual, ir::kI1, {old, expected}), field, old});
  }
  const Id rest = emit(spv::OpBitwiseAnd, cell.word, {word, without_field(cell)});
  const Id wanted = emit(spv::OpBitwiseOr, cell.word, {rest, in_place(cell, field)});
  const Id seen = atomic(spv::OpAtomicCompareExchange, cell, how, {wanted, word});
  const Id succeeded = emit(spv::OpIEqual, ir::kI1, {seen, word});
  writer_.statement(spv::OpLoopMerge, {done, again, spv::LoopControlMaskNone});
  writer_.statement(spv::OpBranchConditional, {succeeded, done, again});
  label(done);
  return old;
}

Id Emitter::load_piece(const Access& access, Type type) {
  const unsigned bits = bits_of(type);
  if (legalize::is_segment(access.space) || is_atomic(access.how)) {
    const Cell cell = cell_of(access, bits);
    const Id word = is_atomic(access.how)
                        ? atomic(spv::OpAtomicLoad, cell, access.how, {})
                        : emit(spv::OpLoad, cell.word, memory_operands(access, {cell.pointer}));
    return bits == 64 ? bitcast(word, kI64, type) : field_of(cell, word);
  }
  const Id stored = bits < 32 ? narrow_type(bits) : declarations_.type(type);
  const Id loaded = writer_.value(
      spv::OpLoad, stored, memory_operands(access, {physical_pointer(access.address, stored)}));
  return bits < 32 ? emit(spv::OpUConvert, kI32, {loaded}) : loaded;
}

void Emitter::store_piece(const Access& access, Type type, Id data) {
  const unsigned bits = bits_of(type);
  const auto plain = [&](Id pointer, Id stored) {
    writer_.statement(spv::OpStore, memory_operands(access, {pointer, stored}));
  };
  if (!legalize::is_segment(access.space) && !is_atomic(access.how)) {
    const Id stored = bits < 32 ? narrow_type(bits) : declarations_.type(type);
    if (bits < 32) data = writer_.value(spv::OpUConvert, stored, {data});
    return plain(physical_pointer(access.address, stored), data);
  }
  const Cell cell = cell_of(access, bits);
  if (cell.shift == 0) {
    data = bitcast(data, type, cell.word);
    if (!is_atomic(access.how)) return plain(cell.pointer, data);
    atomic(spv::OpAtomicStore, cell, access.how, {data});
  } else if (is_atomic(access.how)) {
    exchange_field(cell, access.how, 0, data);
  } else if (access.space == AddressSpace::local) {
    // Other work-items may be storing to the rest of the word.
    atomic(spv::OpAtomicAnd, cell, {.scope = Scope::workgroup}, {without_field(cell)});
    atomic(spv::OpAtomicOr, cell, {.scope = Scope::workgroup}, {in_place(cell, data)});
  } else {
    const Id old = emit(spv::OpLoad, cell.word, {cell.pointer});
    const Id rest = emit(spv::OpBitwiseAnd, cell.word, {old, without_field(cell)});
    plain(cell.pointer, emit(spv::OpBitwiseOr, cell.word, {rest, in_place(cell, data)}));
  }
}

// How many of the remaining dwords one instruction moves.
unsigned Emitter::piece_dwords(const Access& access, unsigned dwords) const {
  if (!legalize::is_segment(access.space)) return std::min(dwords, 4U);
  return access.how.alignment() >= 8 ? std::min(dwords, declarations_.word_bits(access.space) / 32)
                                     : 1;
}

Emitter::Access Emitter::piece_at(Access access, unsigned dword) {
  access.address = add_offset(access.address, address_type(access.space), 4 * dword);
  access.how.align_log2 = std::countr_zero(access.how.alignment() | 4 * dword);
  return access;
}

Id Emitter::load(const Access& access, Type type) {
  const unsigned total = dword_count(type);
  if (piece_dwords(access, total) == total) return load_piece(access, type);
  std::array<Id, 16> dwords{};
  for (unsigned done = 0; done < total;) {
    const Type part = bundle_of(piece_dwords(access, total - done));
    const Id piece = load_piece(piece_at(access, done), part);
    for (unsigned i = 0; i < part.lanes(); ++i) {
      dwords.at(done++) = part == kI32 ? piece : extract(piece, part, i);
    }
  }
  return join({dwords.data(), total}, type);
}

void Emitter::store(const Access& access, Type type, Id data) {
  const unsigned total = dword_count(type);
  if (piece_dwords(access, total) == total) return store_piece(access, type, data);
  for (unsigned done = 0; done < total;) {
    const Type part = bundle_of(piece_dwords(access, total - done));
    std::array<Id, 4> dwords{};
    for (unsigned i = 0; i < part.lanes(); ++i) dwords[i] = extract(data, type, done + i);
    store_piece(piece_at(access, done), part,
                part == kI32 ? dwords[0] : join({dwords.data(), part.lanes()}, part));
    done += part.lanes();
  }
}

Id Emitter::write_atomic(const Access& access, Value v) {
  const Type type = body_.type(v);
  const Type number = Type::integer(bits_of(type));
  const Id first = bitcast(operand(v, 1), type, number);
  const Id second = body_.op(v) == Op::cmpxchg ? operand(v, 2) : 0;
  if (access.space == AddressSpace::scratch) {
    // A generic atomic is a compare-exchange if it may be private.
    const Id old = load(access, kI32);
    store(access, kI32,
          emit(spv::OpSelect, kI32, {emit(spv::OpIEqual, ir::kI1, {old, first}), second, old}));
    return old;
  }
  const Cell cell = cell_of(access, number.width());
  if (cell.shift != 0) return exchange_field(cell, access.how, first, second);
  if (second != 0) return atomic(spv::OpAtomicCompareExchange, cell, access.how, {second, first});
  return bitcast(atomic(opcode_of(access.how.atomic_op), cell, access.how, {first}), number, type);
}

Id Emitter::access_in(const Access& access, Value v) {
  if (body_.op(v) == Op::load) return load(access, body_.type(v));
  if (body_.op(v) != Op::store) return write_atomic(access, v);
  store(access, operand_type(v, 1), operand(v, 1));
  return 0;
}

Id Emitter::write_access(Value v) {
  const Value pointer = body_.operand(v, 0);
  const AddressSpace space = body_.type(pointer).address_space();
  const ir::MemoryAccess how = body_.access(v);
  const Id address =
      add_offset(operand(pointer, 0), address_type(space), body_.imm(body_.operand(pointer, 1)));
  const auto in = [&](AddressSpace actual, Id at) {
    Access access{actual, at, how};
    if (actual == AddressSpace::scratch) access.how.ordering = Ordering::none;
    return access_in(access, v);
  };
  if (space != AddressSpace::flat) return in(space, address);

  const auto unless_in = [&](AddressSpace segment, uint32_t aperture, const auto& otherwise) {
    if (!output_.plan.may_be_generic(segment) ||
        (segment == AddressSpace::scratch && how.flags.has(ir::AccessFlag::not_scratch))) {
      return otherwise();
    }
    return choose(
        emit(spv::OpIEqual, ir::kI1, {extract(address, kI64, 1), u32(aperture)}), body_.type(v),
        [&] { return in(segment, extract(address, kI64, 0)); }, otherwise);
  };
  return unless_in(AddressSpace::local, kSharedAperture, [&] {
    return unless_in(AddressSpace::scratch, kPrivateAperture,
                     [&] { return in(AddressSpace::global, address); });
  });
}

}  // namespace wk::spirv
