#include <algorithm>

#include "legalize/edges.h"
#include "legalize/expander.h"

namespace wk::legalize {

using ir::BlockId;
using ir::kI32;
using ir::Op;
using ir::Predicate;
using ir::Type;
using ir::Value;

void expand_to_loops(const ir::Module& module, ir::Function& function, const Target& target,
                     AtomicTest has_atomic, BuiltinTest has_builtin) {
  Expander(module, function, target, has_atomic, has_builtin).run();
}

void Expander::run() {
  // Later instructions go first, so that splitting a block moves each instruction once.
  for (Value v{body_.value_count()}; v.id-- > 0;) {
    if (body_.block_of(v)) expand(v);
  }
  if (current_) body_.resolve_replacements();
}

void Expander::expand(Value v) {
  const auto start = [&] { builder_.move_before(current_ = v); };
  switch (body_.op(v)) {
    case Op::udiv:
    case Op::sdiv:
    case Op::urem:
    case Op::srem:
      if (body_.type(v).width() <= 64) return;
      [[fallthrough]];
    case Op::frem:
      start();
      if (body_.type(v).is_vector()) return split_lanes(v);
      return body_.replace(v,
                           body_.op(v) == Op::frem ? expand_remainder(v) : expand_wide_division(v));
    case Op::memcpy:
    case Op::memmove:
    case Op::memset:
      start();
      expand_transfer(v);
      return body_.remove(v);
    case Op::atomicrmw:
    case Op::cmpxchg:
      start();
      if (const Value old = expand_atomic(v)) body_.replace(v, old);
      return;
    case Op::alloca:
      if (body_.op(body_.operand(v, 0)) == Op::constant) return;
      start();
      body_.operands(v)[0] = largest_in_wave(body_.operand(v, 0));
      return;
    case Op::builtin:
    case Op::wave_builtin:
    case Op::effect_builtin: start(); return expand_builtin(v);
    case Op::call:
      start();
      copy_byval_arguments(v);
      if (!body_.is_constant(body_.operand(v, 0))) body_.replace(v, expand_indirect_call(v));
      return;
    default: return;
  }
}

Value Expander::constant(Type type, uint64_t number) {
  if (type.width() <= 64) return body_.constant(type, number);
  return cast(Op::zext, body_.constant(ir::kI64, number), type);
}

Value Expander::cast(Op op, Value x, Type type) {
  return body_.type(x) == type ? x : builder_.emit(op, type, {x});
}

Value Expander::compare(Predicate predicate, Value a, Value b) {
  return builder_.emit(body_.type(a).is_float() ? Op::fcmp : Op::icmp, ir::kI1, {a, b},
                       static_cast<uint64_t>(predicate));
}

Value Expander::select(Value condition, Value a, Value b) {
  return builder_.emit(Op::select, body_.type(a), {condition, a, b});
}

// Moves `current_` and what follows it to a new block, and the builder to the end of the old one.
BlockId Expander::split_block() {
  const BlockId before = body_.block_of(current_);
  const BlockId after = split_block_before(body_, current_);
  builder_.move_to_end(before);
  return after;
}

Expander::Loop Expander::open_loop() {
  const BlockId before = builder_.block();
  const Loop loop{before, body_.add_block(), split_block()};
  builder_.br(loop.header);
  builder_.move_to_end(loop.header);
  return loop;
}

Value Expander::loop_variable(const Loop& loop, Value initial) {
  return builder_.emit_with_blocks(Op::phi, body_.type(initial), {initial, initial},
                                   {loop.before, loop.header});
}

void Expander::update(Value variable, Value next) {
  body_.operands(variable)[1] = next;
  body_.blocks(variable)[1] = builder_.block();
}

void Expander::close_loop(const Loop& loop, Value again) {
  builder_.cond_br(again, loop.header, loop.after);
  builder_.move_before(current_);
}

void Expander::split_lanes(Value v) {
  const Type element = body_.type(v).element();
  std::vector<Value> lanes;
  for (unsigned i = 0; i < body_.type(v).lanes(); ++i) {
    const auto lane = [&](unsigned index) {
      return builder_.emit(Op::extractelement, element,
                           {body_.operand(v, index), constant(kI32, i)});
    };
    lanes.push_back(builder_.emit(body_.op(v), element, {lane(0), lane(1)}));
  }
  body_.replace(v, builder_.emit(Op::build, body_.type(v), lanes));
  for (; !lanes.empty(); lanes.pop_back()) expand(lanes.back());
}

// Long division, a bit at a time. The quotient enters as the dividend is shifted out.
Value Expander::expand_wide_division(Value v) {
  const Op op = body_.op(v);
  const Type type = body_.type(v);
  const bool is_signed = op == Op::sdiv || op == Op::srem;
  const Value x = body_.operand(v, 0);
  const Value y = body_.operand(v, 1);
  const Value dividend = is_signed ? unary(Op::abs, x) : x;
  const Value divisor = is_signed ? unary(Op::abs, y) : y;
  const Value zero = body_.zero(type);

  const Loop loop = open_loop();
  const Value bits = loop_variable(loop, dividend);
  const Value remainder = loop_variable(loop, zero);
  const Value steps = loop_variable(loop, constant(kI32, type.width()));
  const Value doubled =
      binary(Op::bit_or, binary(Op::shl, remainder, 1), binary(Op::lshr, bits, type.width() - 1));
  const Value fits = binary(Op::bit_or, compare(Predicate::slt, remainder, zero),
                            compare(Predicate::uge, doubled, divisor));
  const Value next_bits = binary(Op::bit_or, binary(Op::shl, bits, 1), cast(Op::zext, fits, type));
  const Value next_remainder = select(fits, binary(Op::sub, doubled, divisor), doubled);
  update(bits, next_bits);
  update(remainder, next_remainder);
  update(steps, binary(Op::sub, steps, 1));
  close_loop(loop, compare(Predicate::ne, steps, constant(kI32, 1)));

  const Value result = op == Op::udiv || op == Op::sdiv ? next_bits : next_remainder;
  if (!is_signed) return result;
  const Value sign = op == Op::sdiv ? binary(Op::bit_xor, x, y) : x;
  return select(compare(Predicate::slt, sign, zero), binary(Op::sub, zero, result), result);
}

// Each step takes away the divisor times the largest power of two that fits, which is exact.
Value Expander::expand_remainder(Value v) {
  const Type type = body_.type(v);
  const Value x = body_.operand(v, 0);
  const Value dividend = unary(Op::fabs, x);
  const Value divisor = unary(Op::fabs, body_.operand(v, 1));
  const Value zero = body_.zero(type);
  const Value not_a_number = body_.constant(type, low_bits(type.width() - 1));
  const Value has_value =
      binary(Op::bit_and, compare(Predicate::f_oeq, binary(Op::fmul, dividend, zero), zero),
             compare(Predicate::f_ogt, divisor, zero));
  const Value start = select(has_value, dividend, not_a_number);

  const Loop loop = open_loop();
  const Value rest = loop_variable(loop, start);
  const Value gap = binary(Op::sub, builder_.emit(Op::frexp_exp, kI32, {rest}),
                           builder_.emit(Op::frexp_exp, kI32, {divisor}));
  const Value level = binary(Op::ldexp, divisor, gap);
  const Value multiple = select(compare(Predicate::f_ole, level, rest), level,
                                binary(Op::ldexp, divisor, binary(Op::sub, gap, 1)));
  const Value next =
      select(compare(Predicate::f_oge, rest, divisor), binary(Op::fsub, rest, multiple), rest);
  update(rest, next);
  // With denormals flushed a step may take nothing away, so progress is tested too.
  close_loop(loop, binary(Op::bit_and, compare(Predicate::f_oge, next, divisor),
                          compare(Predicate::f_olt, next, rest)));
  return binary(Op::copysign, next, x);
}

// The stack pointer is the wave's, so every lane gets as much as the greediest.
Value Expander::largest_in_wave(Value count) {
  count = cast(body_.type(count).width() < 32 ? Op::zext : Op::trunc, count, kI32);
  const Value first = unary(Op::readfirstlane, count);
  const Loop loop = open_loop();
  const Value largest = loop_variable(loop, first);
  const Value above =
      builder_.emit(Op::ballot, ir::kI64, {compare(Predicate::ugt, count, largest)});
  update(largest, binary(Op::readlane, count, cast(Op::trunc, unary(Op::cttz, above), kI32)));
  close_loop(loop, compare(Predicate::ne, above, constant(ir::kI64, 0)));
  return largest;
}

void Expander::copy_byval_arguments(Value call) {
  const std::vector<ir::Parameter>& parameters = module_.signatures[body_.imm(call)].parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!parameters[i].flags.has(ir::ParameterFlag::byval)) continue;
    const uint64_t bytes = module_.layout.alloc_size(parameters[i].pointee);
    const uint64_t alignment = parameters[i].alignment != 0
                                   ? parameters[i].alignment
                                   : module_.layout.alignment(parameters[i].pointee);
    const auto align_log2 = static_cast<uint8_t>(std::countr_zero(alignment));
    builder_.move_before(body_.first(ir::Body::kEntry));
    const Value copy = builder_.emit(Op::alloca, parameters[i].type, {constant(kI32, 1)},
                                     std::bit_cast<uint64_t>(ir::Allocation{bytes, align_log2}));
    builder_.move_before(call);
    const Value original = std::exchange(body_.operands(call)[i + 1], copy);
    expand(builder_.emit(Op::memcpy, ir::kVoid, {copy, original, constant(kI32, bytes)},
                         std::bit_cast<uint64_t>(ir::MemoryAccess{align_log2, align_log2})));
    builder_.move_before(current_ = call);
  }
}

Value Expander::expand_indirect_call(Value call) {
  std::vector<Value> operands(body_.operands(call).begin(), body_.operands(call).end());
  const Loop loop = open_loop();
  operands[0] = unary(Op::readfirstlane, operands[0]);
  return take_turns(loop, compare(Predicate::ne, operands[0], body_.operand(call, 0)), call,
                    operands);
}

Value Expander::take_turns(const Loop& loop, Value waits, Value v,
                           std::span<const Value> operands) {
  const Type type = body_.type(v);
  const BlockId running = body_.add_block();
  const BlockId latch = body_.add_block();
  builder_.cond_br(waits, latch, running);
  builder_.move_to_end(running);
  Value result = builder_.emit(body_.op(v), type, operands, body_.imm(v));
  builder_.br(latch);
  builder_.move_to_end(latch);
  if (!type.is_void()) {
    result = builder_.emit_with_blocks(Op::phi, type, {result, body_.undef(type)},
                                       {running, loop.header});
  }
  close_loop(loop, waits);
  return result;
}

}  // namespace wk::legalize
