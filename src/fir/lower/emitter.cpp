#include "fir/lower/emitter.h"

#include <algorithm>
#include <bit>

#include "ir/fold.h"

namespace wk::fir {

using ir::Op;
using ir::Type;
using ir::Value;

namespace {

constexpr ir::BlockId kFirstCode{1};

}  // namespace

Emitter::Emitter(ir::Module& module, ir::Function* function)
    : Builder(function != nullptr ? function->body : module.constants),
      layout_(module.layout),
      function_(function) {
  if (function == nullptr) return;
  for (const ir::Parameter& parameter : function->signature.parameters) {
    body().add_argument(parameter.type);
  }
  body().add_block();
  move_to_end(body().add_block());
}

void Emitter::finish() {
  move_to_end(ir::Body::kEntry);
  br(kFirstCode);
}

void Emitter::require_function() const {
  if (makes_constants()) fail(location(), "an initializer cannot compute this; use constants");
}

Value Emitter::constant(Type type, int64_t number) {
  if (type.is_pointer() || type.width() <= 64) return body().constant(type, number);
  std::vector<uint8_t> bytes(layout_.store_size(type), number < 0 ? 0xff : 0);
  std::memcpy(bytes.data(), &number, sizeof number);
  return body().data(type, bytes);
}

std::optional<int64_t> Emitter::known(Value value) const {
  if (body().op(value) != Op::constant || !type(value).is_integer()) return std::nullopt;
  return sign_extend(body().imm(value), type(value).width());
}

// A function's float operations stay, since they may raise exceptions or round another way.
Value Emitter::fold(Op op, Type result, ir::List<Value> operands, uint64_t imm) {
  std::array<uint64_t, 3> bits{};
  if (operands.empty() || operands.size() > bits.size() || result.is_aggregate()) return {};
  for (size_t i = 0; i < operands.size(); ++i) {
    if (body().op(operands[i]) != Op::constant) return {};
    bits[i] = body().imm(operands[i]);
  }
  const Type input = type(operands[0]);
  if (op == Op::ptrtoint || op == Op::inttoptr) return constant(result, bits[0]);
  if (op == Op::sext && result.width() > 64) return constant(result, *known(operands[0]));
  if (!result.is_float() && !result.is_integer()) return {};
  if (input.is_pointer() || result.width() > 64) return {};
  if ((result.is_float() || input.is_float()) && !makes_constants()) return {};
  const auto folded = ir::fold_scalar(op, result, input, {bits.data(), operands.size()}, imm);
  return folded ? body().constant(result, *folded) : Value{};
}

Value Emitter::op(Op op, Type type, ir::List<Value> operands, uint64_t imm, ir::Flags flags) {
  if (const Value folded = fold(op, type, operands, imm)) return folded;
  if (makes_constants() && (op == Op::ptr_add || op == Op::ptrtoint || op == Op::inttoptr)) {
    return body().create(op, type, operands, imm, ir::Flag::constant, location());
  }
  require_function();
  return emit(op, type, operands, imm, flags);
}

Value Emitter::add(Value left, Value right) {
  if (known(left) == 0) return right;
  return known(right) == 0 ? left : binary(Op::add, left, right, ir::Flag::nsw);
}

Value Emitter::subtract(Value left, Value right) {
  return known(right) == 0 ? left : binary(Op::sub, left, right, ir::Flag::nsw);
}

Value Emitter::multiply(Value left, Value right) {
  if (known(left) == 1 || known(right) == 0) return right;
  if (known(right) == 1 || known(left) == 0) return left;
  return binary(Op::mul, left, right, ir::Flag::nsw);
}

Value Emitter::compare(ir::Predicate predicate, Value left, Value right, ir::Flags flags) {
  return op(type(left).is_float() ? Op::fcmp : Op::icmp, ir::kI1, {left, right},
            static_cast<uint64_t>(predicate), flags);
}

Value Emitter::select(Value condition, Value if_true, Value if_false) {
  if (if_true == if_false) return if_true;
  if (const auto bit = known(condition)) return *bit != 0 ? if_true : if_false;
  return op(Op::select, type(if_true), {condition, if_true, if_false});
}

Value Emitter::resize(Value integer, Type to, bool is_signed) {
  const Type from = type(integer);
  if (from == to) return integer;
  if (body().op(integer) == Op::undef) return body().undef(to);
  return op(to.width() < from.width() ? Op::trunc : is_signed ? Op::sext : Op::zext, to, {integer});
}

// (a + bi) and (c + di), by the textbook formulas.
Value Emitter::complex_arithmetic(Op which, ir::List<Value> numbers, ir::Flags flags) {
  const auto apply = [&](Op how, ir::List<Value> operands) {
    return op(how, type(operands[0]), operands, 0, flags);
  };
  const auto number = [&](ir::List<Value> parts) { return aggregate(type(numbers[0]), parts); };
  const Value a = extract(numbers[0], 0);
  const Value b = extract(numbers[0], 1);
  if (which == Op::fneg) return number({apply(which, {a}), apply(which, {b})});
  const Value c = extract(numbers[1], 0);
  const Value d = extract(numbers[1], 1);
  const auto products = [&](Op combine, ir::List<Value> factors) {
    return apply(combine, {apply(Op::fmul, factors.first(2)), apply(Op::fmul, factors.last(2))});
  };
  if (which == Op::fmul)
    return number({products(Op::fsub, {a, c, b, d}), products(Op::fadd, {a, d, b, c})});
  if (which != Op::fdiv) return number({apply(which, {a, c}), apply(which, {b, d})});
  const Value norm = products(Op::fadd, {c, c, d, d});
  return number({apply(which, {products(Op::fadd, {a, c, b, d}), norm}),
                 apply(which, {products(Op::fsub, {b, c, a, d}), norm})});
}

Value Emitter::aggregate(Type type, ir::List<Value> members) {
  if (members.empty()) return body().zero(type);
  if (!makes_constants()) return emit(Op::build, type, members);
  return body().create(Op::build, type, members, 0, ir::Flag::constant, location());
}

Value Emitter::extract(Value aggregate, uint64_t index) {
  const Type member = layout_.member(type(aggregate), index);
  switch (body().op(aggregate)) {
    case Op::build: return body().operand(aggregate, index);
    case Op::zero: return body().zero(member);
    case Op::undef: return body().undef(member);
    case Op::data:
      if (member.is_aggregate() || member.width() > 64) break;
      {
        uint64_t bits = 0;
        const uint64_t start = layout_.member_offset(type(aggregate), index);
        std::memcpy(&bits, &body().bytes(aggregate)[start], layout_.store_size(member));
        return body().constant(member, bits);
      }
    default: break;
  }
  return op(Op::extractvalue, member, {aggregate}, index);
}

Value Emitter::insert(Value aggregate, Value member, uint64_t first, uint64_t last, bool is_owned) {
  constexpr uint64_t kMaxMembers = uint64_t{1} << 26;
  constexpr uint64_t kMaxInstructions = uint64_t{1} << 16;
  const Type whole = type(aggregate);
  const uint64_t count = layout_.member_count(whole);
  const bool is_zero = body().op(member) == Op::zero || body().is_constant(member, 0);
  if (is_zero && first == 0 && last + 1 == count) return body().zero(whole);
  const uint64_t limit = makes_constants() ? kMaxMembers : kMaxInstructions;
  if ((makes_constants() ? count : last - first) > limit) {
    fail(location(), "this sets more elements of a value than the limit of {}", limit);
  }
  if (!makes_constants()) {
    for (uint64_t i = first; i <= last; ++i) {
      aggregate = emit(Op::insertvalue, whole, {aggregate, member}, i);
    }
    return aggregate;
  }
  if (!is_owned || body().op(aggregate) != Op::build) {
    std::vector<Value> members(count);
    for (uint64_t i = 0; i < count; ++i) members[i] = extract(aggregate, i);
    aggregate = this->aggregate(whole, members);
  }
  std::ranges::fill(body().operands(aggregate).subspan(first, last - first + 1), member);
  return aggregate;
}

Value Emitter::stack(Type type, Value count, uint64_t alignment) {
  require_function();
  if (!count) count = i64(1);
  alignment = std::max(alignment, layout_.alignment(type));
  const ir::Allocation allocation{layout_.alloc_size(type),
                                  static_cast<uint64_t>(std::countr_zero(alignment))};
  const Value storage = body().create(Op::alloca, kPointer, {count},
                                      std::bit_cast<uint64_t>(allocation), {}, location());
  // In a finished function, the first block ends in a branch.
  const Value last = body().terminator(ir::Body::kEntry);
  if (!known(count)) {
    body().insert(storage, block());
  } else {
    body().insert(storage, ir::Body::kEntry, last && body().op(last) == Op::br ? last : Value{});
  }
  return storage;
}

Value Emitter::offset(Value pointer, Value index, uint64_t scale) {
  const std::optional<int64_t> count = known(index);
  if (count == 0 || scale == 0) return pointer;
  if (count) return op(Op::ptr_add, kPointer, {pointer, i64(*count * scale)}, 1);
  return op(Op::ptr_add, kPointer, {pointer, index}, scale, ir::Flag::nsw);
}

Value Emitter::access(Op op, Type type, ir::List<Value> operands, uint64_t alignment,
                      Access access) {
  require_function();
  ir::MemoryAccess memory{.align_log2 = static_cast<uint8_t>(std::countr_zero(alignment))};
  if (op == Op::memcpy || op == Op::memmove) memory.source_align_log2 = memory.align_log2;
  memory.flags.set(ir::AccessFlag::is_volatile, access.is_volatile);
  const Value made = emit(op, type, operands, std::bit_cast<uint64_t>(memory));
  if (access.alias_class != 0) {
    function_->aliasing.classes.resize(made.id + 1);
    function_->aliasing.classes[made] = access.alias_class;
  }
  return made;
}

Value Emitter::load(Type type, Value pointer, Access how) {
  return access(Op::load, type, {pointer}, layout_.alignment(type), how);
}

void Emitter::store(Value pointer, Value value, Access how) {
  access(Op::store, ir::kVoid, {pointer, value}, layout_.alignment(type(value)), how);
}

Value Emitter::spill(Value value) {
  const Value storage = stack(type(value));
  store(storage, value);
  return storage;
}

void Emitter::transfer(Op op, Value to, Value from, Value bytes, uint64_t alignment, Access how) {
  access(op, ir::kVoid, {to, from, bytes}, alignment, how);
}

Join Emitter::add_join(ir::List<Type> types) {
  require_function();
  Join join{body().add_block()};
  for (const Type type : types) {
    join.phis.push_back(body().create(Op::phi, type, {}, 0, {}, location()));
    body().insert(join.phis.back(), join.block);
  }
  return join;
}

void Emitter::jump(Join& join, ir::List<Value> values) {
  join.sources.push_back(block());
  join.incoming.insert(join.incoming.end(), values.begin(), values.end());
  br(join.block);
}

void Emitter::seal(const Join& join) {
  Values operands(join.sources.size());
  for (size_t phi = 0; phi < join.phis.size(); ++phi) {
    for (size_t i = 0; i < operands.size(); ++i)
      operands[i] = join.incoming[i * join.phis.size() + phi];
    body().set_operands(join.phis[phi], list_of(operands));
    body().set_blocks(join.phis[phi], list_of(join.sources));
  }
}

ir::BlockId Emitter::continue_if(Value condition) {
  require_function();
  const ir::BlockId next = body().add_block();
  const ir::BlockId otherwise = body().add_block();
  cond_br(condition, next, otherwise);
  move_to_end(next);
  return otherwise;
}

Join Emitter::start_loop(ir::List<Value> initial) {
  boost::container::small_vector<Type, 8> types;
  for (const Value value : initial) types.push_back(type(value));
  Join head = add_join(list_of(types));
  jump(head, initial);
  move_to_end(head.block);
  return head;
}

void Emitter::end_loop(Join& head, ir::List<Value> next, ir::BlockId exit) {
  jump(head, next);
  seal(head);
  move_to_end(exit);
}

}  // namespace wk::fir
