#include "llvm/access_reader.h"

#include "llvm/attributes.h"
#include "llvm/keywords.h"

namespace wk::llvm {

using ir::Op;
using ir::Type;
using ir::Value;

void AccessReader::accept_volatile() {
  if (in_.accept("volatile")) access_.flags.set(ir::AccessFlag::is_volatile);
}

Value AccessReader::next_operand() {
  in_.expect(',');
  return values_.typed_value();
}

void AccessReader::read_scope() {
  in_.expect('(');
  const Location start = in_.location();
  set_scope(access_, in_.string(), start);
  in_.expect(')');
}

Ordering AccessReader::read_ordering() {
  return in_.expect_from(kOrderings, "an ordering such as 'monotonic'");
}

void AccessReader::read_scope_and_ordering() {
  if (in_.accept("syncscope")) read_scope();
  access_.ordering = read_ordering();
}

void AccessReader::accept_alignment(Type type) {
  uint64_t bytes = 0;
  if (values_.accept_operand_comma()) {
    in_.expect("align");
    bytes = read_alignment(in_);
  } else if (access_.ordering == Ordering::none) {
    bytes = out_.layout().alignment(type);
  } else {
    bytes = std::bit_ceil(out_.layout().store_size(type));
  }
  access_.align_log2 = std::countr_zero(bytes);
}

Value AccessReader::read_alloca() {
  const Type element = types_.value_type();
  Value count;
  uint64_t alignment = out_.layout().alignment(element);
  AddressSpace space = AddressSpace::flat;
  while (values_.accept_operand_comma()) {
    if (in_.accept("align")) {
      alignment = read_alignment(in_);
    } else if (!types_.accept_address_space(space)) {
      if (count) in_.fail_expecting("'align' or 'addrspace'");
      count = values_.typed_value();
    }
  }
  return out_.allocate(element, count ? count : out_.body().constant(ir::kI32, 1), alignment,
                       space);
}

Value AccessReader::read_load() {
  const bool is_atomic = in_.accept("atomic");
  accept_volatile();
  const Type type = types_.value_type();
  const Value pointer = next_operand();
  if (is_atomic) read_scope_and_ordering();
  accept_alignment(type);
  return out_.access(Op::load, type, {pointer}, access_);
}

void AccessReader::read_store() {
  const bool is_atomic = in_.accept("atomic");
  accept_volatile();
  const Value stored = values_.typed_value();
  const Value pointer = next_operand();
  if (is_atomic) read_scope_and_ordering();
  accept_alignment(out_.body().type(stored));
  out_.access(Op::store, ir::kVoid, {pointer, stored}, access_);
}

Value AccessReader::read_atomicrmw() {
  accept_volatile();
  access_.atomic_op = in_.expect_from(kAtomicOps, "an atomic operation such as 'add'");
  const Value pointer = values_.typed_value();
  const Value operand = next_operand();
  const Type type = out_.body().type(operand);
  read_scope_and_ordering();
  accept_alignment(type);
  return out_.access(Op::atomicrmw, type, {pointer, operand}, access_);
}

Value AccessReader::read_cmpxchg() {
  in_.accept("weak");
  accept_volatile();
  const Value pointer = values_.typed_value();
  const Value expected = next_operand();
  const Value desired = next_operand();
  const Type type = out_.body().type(expected);
  read_scope_and_ordering();
  access_.failure_ordering = read_ordering();
  accept_alignment(type);
  return out_.compare_exchange(pointer, expected, desired, access_);
}

void AccessReader::read_fence() {
  read_scope_and_ordering();
  out_.access(Op::fence, ir::kVoid, {}, access_);
}

}  // namespace wk::llvm
