#include "fir/reduction.h"

#include <cmath>

#include "ir/fold_float.h"

namespace wk::fir {

using ir::AtomicOp;
using ir::Op;
using ir::Type;
using ir::Value;

namespace {

struct Row {
  Op on_integers;
  Op on_floats = Op::undef;
  std::optional<AtomicOp> atomic;  // On integers.
};

// By Operator.
constexpr Row kRows[] = {
    {Op::add, Op::fadd, AtomicOp::add},
    {Op::mul, Op::fmul},
    {Op::smax, Op::maxnum, AtomicOp::max},
    {Op::smin, Op::minnum, AtomicOp::min},
    {Op::umax, Op::undef, AtomicOp::umax},
    {Op::umin, Op::undef, AtomicOp::umin},
    {Op::bit_and, Op::undef, AtomicOp::bit_and},
    {Op::bit_or, Op::undef, AtomicOp::bit_or},
    {Op::bit_xor, Op::undef, AtomicOp::bit_xor},
    {Op::bit_and, Op::undef, AtomicOp::bit_and},
    {Op::bit_xor},
};

const Row& row_of(Operator how) { return kRows[static_cast<size_t>(how)]; }

Value real(Emitter& emit, Type type, double number) {
  return emit.body().constant(type, ir::float_bits(type, number));
}

Type bits_type(const Emitter& emit, Type type) {
  return Type::integer(8 * emit.layout().alloc_size(type));
}

// The same bytes as another type.
Value reinterpret(Emitter& emit, Value value, Type type) {
  if (emit.type(value) == type) return value;
  if (!type.is_aggregate() && !emit.type(value).is_aggregate())
    return emit.op(Op::bitcast, type, {value});
  const Value storage = emit.stack(ir::kI64);
  emit.store(storage, value);
  return emit.load(type, storage);
}

Value atomic(Emitter& emit, Op op, Type type, ir::List<Value> operands, Ordering ordering,
             AtomicOp how = AtomicOp::xchg) {
  const ir::MemoryAccess access{
      .align_log2 = static_cast<uint8_t>(std::countr_zero(emit.layout().alloc_size(type))),
      .ordering = ordering,
      .failure_ordering = op == Op::cmpxchg ? ordering : Ordering::none,
      .atomic_op = how};
  return emit.emit(op, type, operands, std::bit_cast<uint64_t>(access));
}

}  // namespace

bool can_reduce(const ir::Layout& layout, Operator how, Type type) {
  if (type.is_aggregate()) {
    return how <= Operator::multiply && layout.member_count(type) == 2 &&
           layout.member(type, 0).is_float() && layout.member(type, 0).width() <= 64;
  }
  return type.width() <= 64 && (type.is_integer() || row_of(how).on_floats != Op::undef);
}

Value identity(Emitter& emit, Operator how, Type type) {
  if (type.is_aggregate()) {
    const Type part = emit.layout().member(type, 0);
    return emit.aggregate(type, {identity(emit, how, part), identity(emit, Operator::add, part)});
  }
  if (type.is_float()) {
    constexpr double kByOperator[] = {-0.0, 1, -HUGE_VAL, HUGE_VAL};
    return real(emit, type, kByOperator[static_cast<size_t>(how)]);
  }
  const uint64_t sign = uint64_t{1} << (type.width() - 1);
  switch (how) {
    case Operator::multiply:
    case Operator::logical_and:
    case Operator::equivalence: return emit.constant(type, 1);
    case Operator::max: return emit.constant(type, sign);
    case Operator::min: return emit.constant(type, sign - 1);
    case Operator::umin:
    case Operator::bit_and: return emit.constant(type, -1);
    default: return emit.constant(type, 0);
  }
}

Value combine(Emitter& emit, Operator how, Value left, Value right) {
  const Type type = emit.type(left);
  if (type.is_aggregate()) {
    return emit.complex_arithmetic(row_of(how).on_floats, {left, right}, {});
  }
  const Value result =
      emit.binary(type.is_float() ? row_of(how).on_floats : row_of(how).on_integers, left, right);
  if (how != Operator::equivalence) return result;
  return emit.binary(Op::bit_xor, result, emit.constant(type, 1));
}

bool can_update_atomically(const ir::Layout& layout, Operator how, Type type) {
  return can_reduce(layout, how, type) && (!type.is_aggregate() || how == Operator::add);
}

Value combine_atomically(Emitter& emit, Operator how, Value address, Value operand,
                         Ordering ordering) {
  const Type type = emit.type(operand);
  if (type.is_aggregate()) {
    const auto part = [&](unsigned i) {
      const Value place = emit.offset(address, emit.layout().member_offset(type, i));
      return combine_atomically(emit, how, place, emit.extract(operand, i), ordering);
    };
    return emit.aggregate(type, {part(0), part(1)});
  }
  const std::optional<AtomicOp> native = type.is_integer()      ? row_of(how).atomic
                                         : how == Operator::add ? std::optional(AtomicOp::fadd)
                                                                : std::nullopt;
  if (native) return atomic(emit, Op::atomicrmw, type, {address, operand}, ordering, *native);
  return update_atomically(emit, type, address, ordering,
                           [&](Value old) { return combine(emit, how, old, operand); });
}

Value access_atomically(Emitter& emit, Op op, Type type, ir::List<Value> operands,
                        Ordering ordering) {
  const Type bits = bits_type(emit, type);
  Values converted{operands[0]};
  if (op != Op::load) converted.push_back(reinterpret(emit, operands[1], bits));
  return reinterpret(emit, atomic(emit, op, bits, list_of(converted), ordering), type);
}

Value update_atomically(Emitter& emit, Type type, Value address, Ordering ordering,
                        const std::function<Value(Value)>& update) {
  const Type bits = bits_type(emit, type);
  Join head = emit.start_loop({atomic(emit, Op::load, bits, {address}, Ordering::monotonic)});
  const Value old = reinterpret(emit, head.phis[0], type);
  const Value wanted = reinterpret(emit, update(old), bits);
  const Value found = atomic(emit, Op::cmpxchg, bits, {address, head.phis[0], wanted}, ordering);
  const ir::BlockId done = emit.continue_if(emit.compare(ir::Predicate::ne, found, head.phis[0]));
  emit.end_loop(head, {found}, done);
  return old;
}

}  // namespace wk::fir
