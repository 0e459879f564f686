// Builtins for which the target has no instruction.
#include "ir/builtin_expansions.h"
#include "legalize/expander.h"

namespace wk::legalize {

using ir::Builtin;
using ir::kI32;
using ir::Op;
using ir::Value;

namespace {

struct Reduction {
  Op op;
  uint64_t identity;
};

Reduction reduction_of(Builtin builtin, unsigned width) {
  const uint64_t sign = uint64_t{1} << (width - 1);
  switch (builtin) {
    case Builtin::wave_reduce_add: return {Op::add, 0};
    case Builtin::wave_reduce_sub: return {Op::sub, 0};
    case Builtin::wave_reduce_and: return {Op::bit_and, low_bits(width)};
    case Builtin::wave_reduce_or: return {Op::bit_or, 0};
    case Builtin::wave_reduce_xor: return {Op::bit_xor, 0};
    case Builtin::wave_reduce_min: return {Op::smin, sign - 1};
    case Builtin::wave_reduce_max: return {Op::smax, sign};
    case Builtin::wave_reduce_umin: return {Op::umin, low_bits(width)};
    case Builtin::wave_reduce_umax: return {Op::umax, 0};
    case Builtin::wave_reduce_fadd: return {Op::fadd, sign};
    case Builtin::wave_reduce_fsub: return {Op::fsub, 0};
    case Builtin::wave_reduce_fmin: return {Op::minnum, sign - 1};  // A quiet NaN.
    default: return {Op::maxnum, sign - 1};
  }
}

}  // namespace

void Expander::expand_builtin(Value v) {
  const Builtin builtin = builtin_of(body_, v);
  if (builtin >= Builtin::wave_reduce_add && builtin <= Builtin::wave_reduce_fmax) {
    body_.replace(v, expand_wave_reduction(v));
  } else if (has_builtin_ == nullptr || !has_builtin_(builtin, target_)) {
    const bool is_hint = info(builtin).kind == ir::BuiltinKind::hint;
    // On a machine that has hints at all, a missing one may be a wait that the code counts on.
    if (!is_hint || has_builtin_ == nullptr) ir::expand_builtin(body_, v);
  }
}

// Takes the active lanes one by one, from the lowest.
Value Expander::expand_wave_reduction(Value v) {
  const ir::Type type = body_.type(v);
  if (type.is_vector() || type.width() > 64)
    fail(body_.location(v), "a wave can reduce only scalars of up to 64 bits");
  const auto [op, identity] = reduction_of(builtin_of(body_, v), type.width());
  const ir::Type mask = ir::Type::integer(target_.wave_size());
  const Value active = builder_.emit(Op::ballot, mask, {body_.constant(ir::kI1, 1)});

  const Loop loop = open_loop();
  const Value lanes = loop_variable(loop, active);
  const Value total = loop_variable(loop, body_.constant(type, identity));
  const Value lowest = builder_.emit(Op::cttz, mask, {lanes}, 0, ir::Flag::zero_is_poison);
  const Value term = binary(Op::readlane, body_.operand(v, 0), cast(Op::trunc, lowest, kI32));
  const Value next = binary(op, total, term);
  const Value rest = binary(Op::bit_and, lanes, binary(Op::sub, lanes, 1));
  update(total, next);
  update(lanes, rest);
  close_loop(loop, compare(ir::Predicate::ne, rest, constant(mask, 0)));
  return next;
}

}  // namespace wk::legalize
