#include <algorithm>
#include <cstring>

#include "interp/work_item.h"
#include "ir/fold.h"

namespace wk::interp {
namespace {

using ir::AtomicOp;
using ir::Op;
using ir::Type;

// What an atomicrmw leaves in memory, for one lane of its type.
uint64_t updated(AtomicOp operation, Type type, uint64_t old, uint64_t operand) {
  const auto apply = [&](Op op) {
    return ir::fold_scalar(op, type, type, std::array{old, operand}, 0).value_or(0);
  };
  switch (operation) {
    case AtomicOp::xchg: return operand;
    case AtomicOp::add: return old + operand;
    case AtomicOp::sub: return old - operand;
    case AtomicOp::bit_and: return old & operand;
    case AtomicOp::nand: return ~(old & operand);
    case AtomicOp::bit_or: return old | operand;
    case AtomicOp::bit_xor: return old ^ operand;
    case AtomicOp::max: return apply(Op::smax);
    case AtomicOp::min: return apply(Op::smin);
    case AtomicOp::umax: return apply(Op::umax);
    case AtomicOp::umin: return apply(Op::umin);
    case AtomicOp::fadd: return apply(Op::fadd);
    case AtomicOp::fsub: return apply(Op::fsub);
    case AtomicOp::fmax: return apply(Op::maxnum);
    case AtomicOp::fmin: return apply(Op::minnum);
    case AtomicOp::fmaximum: return apply(Op::maximum);
    case AtomicOp::fminimum: return apply(Op::minimum);
    case AtomicOp::uinc_wrap: return old >= operand ? 0 : old + 1;
    case AtomicOp::udec_wrap: return old == 0 || old > operand ? operand : old - 1;
    case AtomicOp::usub_cond: return old >= operand ? old - operand : old;
    case AtomicOp::usub_sat: return apply(Op::usub_sat);
  }
  bug("unknown atomic operation");
}

}  // namespace

uint8_t* WorkItem::access(uint64_t address, AddressSpace space, uint64_t size,
                          Permission permission) {
  if (space == AddressSpace::flat) {
    if (address >> 32 == kSharedAperture) space = AddressSpace::local;
    if (address >> 32 == kPrivateAperture) space = AddressSpace::scratch;
  }
  if (space == AddressSpace::local)
    return program_->local_memory().access(address & low_bits(32), size, permission);
  if (space == AddressSpace::scratch)
    return stack_.access(address & low_bits(32), size, permission);
  return program_->global_memory().access(address, size, permission);
}

uint8_t* WorkItem::access_through(size_t operand_index, uint64_t size, unsigned align_log2,
                                  Permission permission) {
  const uint64_t address = operand(operand_index)[0];
  uint8_t* bytes = access(address, operand_type(operand_index).address_space(), size, permission);
  if ((address & low_bits(align_log2)) != 0) {
    fault("the address {:#x} is not aligned to {} bytes, as the access says", address,
          uint64_t{1} << align_log2);
  }
  return bytes;
}

uint64_t WorkItem::allocate(uint64_t size, uint64_t alignment, Type pointer) {
  return cast_address(stack_.allocate(size, alignment, "an alloca"), AddressSpace::scratch,
                      pointer.address_space());
}

void WorkItem::access_memory(Op op) {
  const Type type = op == Op::store ? operand_type(1) : body().type(instruction());
  if (op == Op::alloca) {
    const ir::Allocation allocation = body().allocation(instruction());
    uint64_t size = 0;
    if (__builtin_mul_overflow(uint64_t{allocation.element_bytes}, operand(0)[0], &size))
      size = UINT64_MAX;
    result()[0] = allocate(size, uint64_t{1} << allocation.align_log2, type);
    return;
  }
  if (op == Op::stacksave) {
    result()[0] = stack_.end();
    return;
  }
  if (op == Op::stackrestore) return stack_.release_from(operand(0)[0]);

  uint8_t* bytes =
      access_through(0, layout().store_size(type), body().access(instruction()).align_log2,
                     op == Op::load ? Permission::read : Permission::write);
  if (op == Op::store) return ir::store_words(layout(), type, operand(1), bytes);
  ir::load_words(layout(), type, bytes, result());
  if (op == Op::atomicrmw) update_atomically(bytes);
  if (op == Op::cmpxchg && std::ranges::equal(result(), operand(1)))
    ir::store_words(layout(), type, operand(2), bytes);
}

// The result already holds the old value.
void WorkItem::update_atomically(uint8_t* bytes) {
  const Type type = body().type(instruction());
  const AtomicOp operation = body().access(instruction()).atomic_op;
  if (layout().scalar_bits(type) > 64 && operation != AtomicOp::xchg) {
    fail(body().location(instruction()), "atomic arithmetic on more than 64 bits is not supported");
  }
  temporary_.resize(result().size());
  std::ranges::transform(result(), operand(1), temporary_.begin(),
                         [&](uint64_t old, uint64_t operand) {
                           return updated(operation, type.element(), old, operand);
                         });
  ir::store_words(layout(), type, temporary_, bytes);
}

void WorkItem::copy_or_fill(Op op) {
  const ir::MemoryAccess access = body().access(instruction());
  const uint64_t size = operand(2)[0];
  if (size == 0) return;
  uint8_t* to = access_through(0, size, access.align_log2, Permission::write);
  if (op == Op::memset) {
    std::fill_n(to, size, operand(1)[0]);
  } else {
    std::memmove(to, access_through(1, size, access.source_align_log2, Permission::read), size);
  }
}

}  // namespace wk::interp
