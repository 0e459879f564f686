// memcpy, memmove and memset.
#include "legalize/expander.h"

namespace wk::legalize {

using ir::Op;
using ir::Predicate;
using ir::Type;
using ir::Value;

namespace {

constexpr uint64_t kMaxUnrolledBytes = 128;
constexpr uint64_t kStepBytes = 16;

}  // namespace

// Moves `bytes` at `offset`, reading all before writing any.
void Expander::transfer(Value v, Value offset, uint64_t bytes, uint64_t offset_multiple) {
  const Type type = Type::vector(ir::kI8, bytes);
  const auto at = [&](unsigned index) {
    const Value base = body_.operand(v, index);
    return builder_.emit(Op::ptr_add, body_.type(base), {base, offset}, 1, ir::Flag::inbounds);
  };
  const auto access = [&](uint8_t align_log2) {
    ir::MemoryAccess result{.flags = body_.access(v).flags};
    result.align_log2 = std::countr_zero(uint64_t{1} << align_log2 | offset_multiple);
    return std::bit_cast<uint64_t>(result);
  };
  const Value data =
      body_.op(v) == Op::memset
          ? builder_.emit(Op::build, type, std::vector(bytes, body_.operand(v, 1)))
          : builder_.emit(Op::load, type, {at(1)}, access(body_.access(v).source_align_log2));
  builder_.emit(Op::store, ir::kVoid, {at(0), data}, access(body_.access(v).align_log2));
}

void Expander::expand_transfer(Value v) {
  Value size = body_.operand(v, 2);
  const bool is_fixed = body_.op(size) == Op::constant;
  const uint64_t fixed_size = body_.imm(size);
  if (is_fixed && fixed_size <= kMaxUnrolledBytes) {
    if (fixed_size != 0) transfer(v, constant(ir::kI32, 0), fixed_size, 0);
    return;
  }
  size = cast(body_.type(size).width() < 64 ? Op::zext : Op::trunc, size, ir::kI64);

  // A move to a higher address runs from the end.
  Value backward;
  if (body_.op(v) == Op::memmove) {
    const Type to = body_.type(body_.operand(v, 0));
    const Type from = body_.type(body_.operand(v, 1));
    const bool casts = to != from && (to.address_space() == AddressSpace::flat ||
                                      from.address_space() == AddressSpace::flat);
    const auto number = [&](Value pointer) {
      if (casts) pointer = cast(Op::addrspacecast, pointer, Type::pointer(AddressSpace::flat));
      return cast(Op::ptrtoint, pointer, ir::kI64);
    };
    backward = compare(Predicate::ugt, number(body_.operand(v, 0)), number(body_.operand(v, 1)));
  }

  const auto sweep = [&](Value start, Value end, uint64_t step) {
    const ir::BlockId after = split_block();
    const Loop loop{builder_.block(), body_.add_block(), after};
    builder_.cond_br(compare(Predicate::ult, start, end), loop.header, after);
    builder_.move_to_end(loop.header);
    const Value done = loop_variable(loop, start);
    const Value next = binary(Op::add, done, step);
    transfer(v, backward ? select(backward, binary(Op::sub, size, next), done) : done, step,
             backward ? 1 : step);
    update(done, next);
    close_loop(loop, compare(Predicate::ult, next, end));
  };
  const Value whole_steps = binary(Op::bit_and, size, ~(kStepBytes - 1));
  sweep(constant(ir::kI64, 0), whole_steps, kStepBytes);
  if (!is_fixed || backward) {
    sweep(whole_steps, size, 1);
  } else if (fixed_size % kStepBytes != 0) {
    transfer(v, whole_steps, fixed_size % kStepBytes, kStepBytes);
  }
}

}  // namespace wk::legalize
