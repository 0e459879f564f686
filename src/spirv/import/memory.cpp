// Variables, access chains, loads, stores, atomics and barriers.
#include <algorithm>
#include <bit>

#include "spirv/format/operations.h"
#include "spirv/import/importer.h"

namespace wk::spirv {
namespace {

using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Type;
using ir::Value;

constexpr uint32_t kVariableAlignmentLog2 = 4;

Type stored_type(Type scalar) { return scalar == ir::kI1 ? kI32 : scalar; }

Scope scope_of(uint64_t scope) {
  switch (scope) {
    case spv::ScopeInvocation: return Scope::single_thread;
    case spv::ScopeSubgroup: return Scope::wavefront;
    case spv::ScopeWorkgroup: return Scope::workgroup;
    case spv::ScopeCrossDevice: return Scope::system;
    default: return Scope::agent;
  }
}

Ordering ordering_of(uint64_t semantics) {
  if ((semantics & spv::MemorySemanticsSequentiallyConsistentMask) != 0) return Ordering::seq_cst;
  if ((semantics & spv::MemorySemanticsAcquireReleaseMask) != 0) return Ordering::acq_rel;
  if ((semantics & spv::MemorySemanticsAcquireMask) != 0) return Ordering::acquire;
  return (semantics & spv::MemorySemanticsReleaseMask) != 0 ? Ordering::release
                                                            : Ordering::monotonic;
}

// A load cannot release, and a store cannot acquire.
Ordering one_way(Ordering ordering, bool is_load) {
  if (ordering == Ordering::seq_cst) return ordering;
  if (is_load) return acquires(ordering) ? Ordering::acquire : Ordering::monotonic;
  return releases(ordering) ? Ordering::release : Ordering::monotonic;
}

ir::AtomicOp atomic_op_of(spv::Op opcode) {
  switch (opcode) {
#define WK_ATOMIC_UPDATE(name, pointee, op) \
  case spv::Op##name: return ir::AtomicOp::op;
#include "spirv/format/operations.def"
#undef WK_ATOMIC_UPDATE
    default: return ir::AtomicOp::xchg;
  }
}

bool is_coherent(const Binary& binary, Id target, uint32_t member = Binary::kNoMember) {
  return binary.decoration(target, spv::DecorationCoherent, member) ||
         binary.decoration(target, spv::DecorationVolatile, member);
}

// What is emitted during its life goes to the end of the entry block.
class InEntryBlock {
 public:
  explicit InEntryBlock(ir::Builder& builder) : builder_(builder), saved_(builder) {
    builder.move_before(builder.body().terminator(ir::Body::kEntry));
    builder.set_location(saved_.location());
  }
  InEntryBlock(const InEntryBlock&) = delete;
  ~InEntryBlock() { builder_ = saved_; }

 private:
  ir::Builder& builder_;
  ir::Builder saved_;
};

}  // namespace

const Importer::Pointer& Importer::keep(const Pointer& pointer) {
  return arena_.copy<Pointer>({&pointer, 1})[0];
}

Importer::Pointer Importer::allocate(const Instruction& variable) {
  const InEntryBlock in_entry(builder_);
  const Stored stored{binary_[variable.type][1]};
  const uint64_t bytes = globals_.size(stored);
  const auto align_log2 =
      static_cast<uint8_t>(std::countr_zero(bytes | 1 << kVariableAlignmentLog2));
  const Number slot =
      emit(Op::alloca, Type::pointer(AddressSpace::scratch), {constant(kI32, 1).value},
           std::bit_cast<uint64_t>(ir::Allocation{bytes, align_log2}));
  return {slot.value, stored, 0, uint64_t{1} << align_log2};
}

Importer::Pointer Importer::declare_global(const Instruction& variable) {
  const InEntryBlock in_entry(builder_);
  const Stored stored{binary_[variable.type][1]};
  switch (variable[0]) {
    case spv::StorageClassPushConstant:
      if (interface_.push_constant_bytes == 0) return allocate(variable);
      return {Value{static_cast<uint32_t>(interface_.buffers.size())}, stored};
    case spv::StorageClassUniform:
    case spv::StorageClassStorageBuffer: {
      const auto buffer =
          std::ranges::find_if(interface_.buffers, [&](const BufferBinding& binding) {
            return std::ranges::count(binding.variables, variable.result) != 0;
          });
      const auto position = static_cast<uint32_t>(buffer - interface_.buffers.begin());
      return {.base = Value{position},
              .stored = stored,
              .buffer = position,
              .is_coherent = is_coherent(binary_, variable.result)};
    }
    case spv::StorageClassWorkgroup: {
      if (variable.size() > 1 || binary_.decoration(stored.type, spv::DecorationBlock)) {
        fail(variable.location,
             "shared memory with an initializer or an explicit layout is not supported");
      }
      const Type bytes =
          module_.layout.array(ir::kI8, std::max<uint64_t>(globals_.size(stored), 1));
      const ir::GlobalId id =
          module_.globals.add({.name = fmt::format("{}.shared.{}", entry_.name, variable.result),
                               .location = variable.location,
                               .linkage = ir::Linkage::internal,
                               .space = AddressSpace::local,
                               .alignment = 1 << kVariableAlignmentLog2,
                               .type = bytes,
                               .initializer = module_.constants.undef(bytes)});
      return {body_.global_address(Type::pointer(AddressSpace::local), id), stored};
    }
    case spv::StorageClassPrivate:
    case spv::StorageClassInput: {
      const Pointer copy = allocate(variable);
      if (variable[0] == spv::StorageClassInput) {
        store(copy, built_in(binary_.decoration(variable.result, spv::DecorationBuiltIn)
                                 .value_or(spv::BuiltInMax)));
      } else if (variable.size() > 1) {
        store(copy, scalars(variable[1]));
      }
      return copy;
    }
    default:
      fail(variable.location, "compute shaders have no variables in {}",
           name_of(Kind::StorageClass, variable[0]));
  }
}

const Importer::Pointer& Importer::pointer(Id id) {
  if (slots_[id].pointer != nullptr) return *slots_[id].pointer;
  if (binary_[id].opcode == spv::OpVariable)
    return *(slots_[id].pointer = &keep(declare_global(binary_[id])));
  const Instruction& type = binary_.type_of(id);
  if (type.opcode != spv::OpTypePointer || type[0] != spv::StorageClassPhysicalStorageBuffer) {
    refuse("needs a pointer into a known variable; variable pointers are not supported");
  }
  return keep({scalars(id)[0].to(Type::pointer(AddressSpace::global), Op::inttoptr).value,
               {type[1]},
               0,
               1});
}

Value Importer::address(const Pointer& pointer, uint64_t offset) {
  if (pointer.offset + offset == 0) return pointer.base;
  const Type type = body_.type(pointer.base);
  const Value distance = body_.constant(
      Type::integer(module_.layout.index_bits(type.address_space())), pointer.offset + offset);
  return builder_.emit(Op::ptr_add, type, {pointer.base, distance}, 1,
                       {ir::Flag::inbounds, ir::Flag::nsw});
}

// Every scalar is aligned at least to its size. A coherent one must pass by the caches of one CU.
ir::MemoryAccess Importer::access(const Pointer& pointer, uint64_t offset, Type type) const {
  ir::MemoryAccess how;
  how.align_log2 = std::max(std::countr_zero(pointer.alignment | (pointer.offset + offset)),
                            std::countr_zero(type.width() / 8));
  if (pointer.is_coherent && body_.type(pointer.base).address_space() == AddressSpace::global) {
    how.ordering = Ordering::monotonic;
    how.scope = Scope::agent;
  }
  return how;
}

void Importer::load(const Pointer& pointer) {
  count_of(pointer.stored.type);
  globals_.for_each_scalar(pointer.stored, 0, [&](Type type, uint64_t offset) {
    const Number loaded = emit(Op::load, stored_type(type), {address(pointer, offset)},
                               std::bit_cast<uint64_t>(access(pointer, offset, stored_type(type))));
    give(type == ir::kI1 ? loaded.is(ir::Predicate::ne, 0) : loaded);
  });
}

void Importer::store(const Pointer& pointer, Numbers values) {
  if (values.size() != count_of(pointer.stored.type)) refuse("uses a variable of the wrong type");
  if (body_.type(pointer.base).address_space() == AddressSpace::constant)
    refuse("writes to memory that is read-only");
  globals_.for_each_scalar(pointer.stored, 0, [&](Type type, uint64_t offset) {
    if (values.front().type() != type) refuse("uses a variable of the wrong type");
    emit(Op::store, ir::kVoid,
         {address(pointer, offset), values.front().resized(stored_type(type)).value},
         std::bit_cast<uint64_t>(access(pointer, offset, stored_type(type))));
    values = values.subspan(1);
  });
}

// An operand's pointer, with what the memory operands at `mask_index` say of it.
Importer::Pointer Importer::accessed(size_t index, size_t mask_index) {
  const uint32_t coherent = spv::MemoryAccessVolatileMask |
                            spv::MemoryAccessMakePointerAvailableMask |
                            spv::MemoryAccessMakePointerVisibleMask;
  Pointer result = pointer((*it_)[index]);
  result.is_coherent |= ((*it_)[mask_index] & coherent) != 0;
  return result;
}

void Importer::import_access_chain() {
  Pointer result = pointer((*it_)[0]);
  const Type type = body_.type(result.base);
  for (size_t i = 1; i < it_->size(); ++i) {
    const Number index = lane(i);
    const bool is_fixed = body_.is_constant(index.value);
    const int64_t number = is_fixed ? sign_extend(body_.imm(index.value), index.width()) : 0;
    uint64_t stride = 0;
    if (i == 1 && it_->opcode == spv::OpPtrAccessChain) {
      stride = binary_.decoration(binary_[(*it_)[0]].type, spv::DecorationArrayStride).value_or(0);
      result.offset += number * stride;
    } else {
      if (binary_[result.stored.type].opcode == spv::OpTypeStruct) {
        result.is_coherent |=
            result.buffer != ~uint32_t{0} && is_coherent(binary_, result.stored.type, number);
      } else if (!is_fixed) {
        stride = globals_.stride(result.stored);
      }
      const Member member = globals_.member(result.stored, number);
      result.stored = member.stored;
      result.offset += member.offset;
    }
    if (is_fixed) continue;
    // The constant part is added last, where an access can absorb it.
    ir::Flags flags{ir::Flag::inbounds, ir::Flag::nsw};
    // A buffer's size has 32 bits.
    flags.set(ir::Flag::small_index,
              result.buffer != ~uint32_t{0} && stride > 2 && index.type() == kI32);
    result.base = builder_.emit(Op::ptr_add, type, {result.base, index.value}, stride, flags);
    result.alignment = uint64_t{1} << std::countr_zero(result.alignment | stride);
  }
  slots_[it_->result].pointer = &keep(result);
  if (binary_[it_->type][0] == spv::StorageClassPhysicalStorageBuffer) {
    give(emit(Op::ptrtoint, kI64, {address(result, 0)}));
  }
}

void Importer::import_array_length() {
  const Pointer& block = pointer((*it_)[0]);
  const Instruction& type = binary_[block.stored.type];
  if (block.buffer == ~uint32_t{0} || type.opcode != spv::OpTypeStruct ||
      binary_[type[(*it_)[1]]].opcode != spv::OpTypeRuntimeArray) {
    refuse("needs the last member of a buffer");
  }
  const Member array = globals_.member(block.stored, (*it_)[1]);
  const Number size{&site_, Value{first_size_.id + block.buffer}};
  give(size.apply(Op::usub_sat, array.offset) /
       std::max<uint64_t>(globals_.stride(array.stored), 1));
}

void Importer::import_atomic() {
  const spv::Op opcode = it_->opcode;
  const Pointer& target = pointer((*it_)[0]);
  const Type type = globals_.scalar_type(target.stored.type);
  const Value at = address(target, 0);
  ir::MemoryAccess how = access(target, 0, type);
  how.scope = scope_of(literal(1));
  how.ordering = ordering_of(literal(2));
  how.atomic_op = atomic_op_of(opcode);
  if (opcode == spv::OpAtomicLoad || opcode == spv::OpAtomicStore) {
    how.ordering = one_way(how.ordering, opcode == spv::OpAtomicLoad);
  } else if (is_compare_exchange(opcode)) {
    how.failure_ordering = one_way(ordering_of(literal(3)), true);
  }
  const auto imm = std::bit_cast<uint64_t>(how);
  if (opcode == spv::OpAtomicLoad) return give(emit(Op::load, type, {at}, imm));
  if (body_.type(at).address_space() == AddressSpace::constant)
    refuse("writes to memory that is read-only");
  if (opcode == spv::OpAtomicStore) {
    emit(Op::store, ir::kVoid, {at, lane(3).value}, imm);
  } else if (is_compare_exchange(opcode)) {
    give(emit(Op::cmpxchg, type, {at, lane(5).value, lane(4).value}, imm));
  } else {
    give(emit(Op::atomicrmw, type, {at, (it_->size() > 3 ? lane(3) : constant(type, 1)).value},
              imm));
  }
}

void Importer::import_barrier() {
  const bool waits = it_->opcode == spv::OpControlBarrier;
  const uint64_t semantics = literal(waits ? 2 : 1);
  Scope scope = scope_of(literal(waits ? 1 : 0));
  // No other group sees this one's shared memory.
  const bool is_local = (semantics & (spv::MemorySemanticsUniformMemoryMask |
                                      spv::MemorySemanticsCrossWorkgroupMemoryMask)) == 0;
  if (is_local) scope = std::min(scope, Scope::workgroup);
  const auto fence = [&](Ordering ordering) {
    if (ordering == Ordering::monotonic) return;
    ir::MemoryAccess how{.ordering = ordering, .scope = scope};
    how.flags.set(ir::AccessFlag::local_only, is_local);
    emit(Op::fence, ir::kVoid, {}, std::bit_cast<uint64_t>(how));
  };
  if (!waits) return fence(ordering_of(semantics));
  fence(one_way(ordering_of(semantics), false));
  emit(literal(0) == spv::ScopeSubgroup ? Op::wave_barrier : Op::barrier, ir::kVoid);
  fence(one_way(ordering_of(semantics), true));
}

bool Importer::import_memory() {
  const Instruction& it = *it_;
  switch (it.opcode) {
    case spv::OpVariable:
      slots_[it.result].pointer = &keep(allocate(it));
      if (it.size() > 1) store(pointer(it.result), operand(1));
      break;
    case spv::OpLoad: load(accessed(0, 1)); break;
    case spv::OpStore: store(accessed(0, 2), operand(1)); break;
    case spv::OpCopyMemory:
      load(accessed(1, 2));
      store(accessed(0, 2), results_);
      break;
    case spv::OpCopyObject:
      if (binary_[it.type].opcode != spv::OpTypePointer) return false;
      [[fallthrough]];
    case spv::OpAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsAccessChain: import_access_chain(); break;
    case spv::OpArrayLength: import_array_length(); break;
    case spv::OpControlBarrier:
    case spv::OpMemoryBarrier: import_barrier(); break;
    default:
      if (!atomic_class(it.opcode)) return false;
      import_atomic();
  }
  return true;
}

}  // namespace wk::spirv
