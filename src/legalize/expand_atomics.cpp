// Atomics that no single instruction does.
#include "legalize/expander.h"

namespace wk::legalize {

using ir::AccessFlag;
using ir::AtomicOp;
using ir::kI32;
using ir::Op;
using ir::Predicate;
using ir::Type;
using ir::Value;

Value Expander::new_value(Value atomic, Value old) {
  const Value x = body_.operand(atomic, 1);
  if (body_.op(atomic) == Op::cmpxchg) {
    return select(compare(Predicate::eq, old, x), body_.operand(atomic, 2), old);
  }
  const Value zero = body_.zero(body_.type(old));
  switch (body_.access(atomic).atomic_op) {
    case AtomicOp::xchg: return x;
    case AtomicOp::add: return binary(Op::add, old, x);
    case AtomicOp::sub: return binary(Op::sub, old, x);
    case AtomicOp::bit_and: return binary(Op::bit_and, old, x);
    case AtomicOp::nand: return binary(Op::bit_xor, binary(Op::bit_and, old, x), ~uint64_t{0});
    case AtomicOp::bit_or: return binary(Op::bit_or, old, x);
    case AtomicOp::bit_xor: return binary(Op::bit_xor, old, x);
    case AtomicOp::max: return binary(Op::smax, old, x);
    case AtomicOp::min: return binary(Op::smin, old, x);
    case AtomicOp::umax: return binary(Op::umax, old, x);
    case AtomicOp::umin: return binary(Op::umin, old, x);
    case AtomicOp::fadd: return binary(Op::fadd, old, x);
    case AtomicOp::fsub: return binary(Op::fsub, old, x);
    case AtomicOp::fmax: return binary(Op::maxnum, old, x);
    case AtomicOp::fmin: return binary(Op::minnum, old, x);
    case AtomicOp::fmaximum: return binary(Op::maximum, old, x);
    case AtomicOp::fminimum: return binary(Op::minimum, old, x);
    case AtomicOp::uinc_wrap:
      return select(compare(Predicate::uge, old, x), zero, binary(Op::add, old, 1));
    case AtomicOp::udec_wrap: return binary(Op::umin, binary(Op::sub, old, 1), x);
    case AtomicOp::usub_cond:
      return select(compare(Predicate::uge, old, x), binary(Op::sub, old, x), old);
    case AtomicOp::usub_sat: return binary(Op::usub_sat, old, x);
  }
  bug("unknown atomic operation");
}

// No other work-item can see private memory.
Value Expander::expand_private_atomic(Value v, Value pointer) {
  const auto plain =
      std::bit_cast<uint64_t>(ir::MemoryAccess{.align_log2 = body_.access(v).align_log2});
  const Value old = builder_.emit(Op::load, body_.type(v), {pointer}, plain);
  builder_.emit(Op::store, ir::kVoid, {pointer, new_value(v, old)}, plain);
  return old;
}

// A narrow value is changed inside the dword that holds it.
Value Expander::expand_to_compare_and_swap(Value v) {
  const Type type = body_.type(v);
  const Type field = Type::integer(8 * module_.layout.store_size(type));
  const Type word = field.width() < 32 ? kI32 : field;
  ir::MemoryAccess access = body_.access(v);
  Value pointer = body_.operand(v, 0);
  Value shift = constant(word, 0);
  if (word != field && access.alignment() < 4) {
    const Type number = Type::integer(module_.layout.scalar_bits(body_.type(pointer)));
    shift = binary(Op::shl, binary(Op::bit_and, cast(Op::ptrtoint, pointer, kI32), 3), 3);
    pointer = binary(Op::ptrmask, pointer, constant(number, ~uint64_t{3}));
    access.align_log2 = 2;
  }
  ir::MemoryAccess peek = access;
  peek.ordering = Ordering::monotonic;
  const Value guess = builder_.emit(Op::load, word, {pointer}, std::bit_cast<uint64_t>(peek));

  const Loop loop = open_loop();
  const Value expected = loop_variable(loop, guess);
  const Value old_bits = cast(Op::trunc, binary(Op::lshr, expected, shift), field);
  const Value old = cast(type.is_pointer() ? Op::inttoptr : Op::bitcast, old_bits, type);
  Value wanted = cast(type.is_pointer() ? Op::ptrtoint : Op::bitcast, new_value(v, old), field);
  if (word != field) {
    const Value change = cast(Op::zext, binary(Op::bit_xor, wanted, old_bits), word);
    wanted = binary(Op::bit_xor, expected, binary(Op::shl, change, shift));
  }
  const Value seen = builder_.emit(Op::cmpxchg, word, {pointer, expected, wanted},
                                   std::bit_cast<uint64_t>(access));
  update(expected, seen);
  close_loop(loop, compare(Predicate::ne, seen, expected));
  return old;
}

// Gives nothing if the instruction stays.
Value Expander::expand_atomic(Value v) {
  const Type type = body_.type(v);
  const Value pointer = body_.operand(v, 0);
  const AddressSpace space = body_.type(pointer).address_space();
  const uint64_t bytes = module_.layout.store_size(type);
  ir::MemoryAccess access = body_.access(v);
  if (space == AddressSpace::scratch) return expand_private_atomic(v, pointer);
  if (bytes > 8 || access.alignment() < bytes) return {};  // The legalizer refuses it.

  // A 64-bit flat atomic does nothing if its address turns out to be private.
  if (space == AddressSpace::flat && bytes == 8 && !access.flags.has(AccessFlag::not_scratch)) {
    access.flags.set(AccessFlag::not_scratch);
    Value shared;
    const Value old = branch(
        builder_.emit(Op::is_private, ir::kI1, {pointer}),
        [&] {
          return expand_private_atomic(
              v, cast(Op::addrspacecast, pointer, Type::pointer(AddressSpace::scratch)));
        },
        [&] {
          return shared = builder_.emit(body_.op(v), type, body_.operands(v),
                                        std::bit_cast<uint64_t>(access));
        });
    expand(shared);
    return old;
  }
  if (bytes >= 4 &&
      (body_.op(v) == Op::cmpxchg || has_atomic_(function_, type, space, access, target_))) {
    return {};
  }
  return expand_to_compare_and_swap(v);
}

}  // namespace wk::legalize
