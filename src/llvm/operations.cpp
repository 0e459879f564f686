#include "llvm/keywords.h"
#include "llvm/value_reader.h"

namespace wk::llvm {
namespace {

using ir::Flags;
using ir::Op;
using ir::Type;
using ir::Value;

}  // namespace

Flags ValueReader::flags(Op op) {
  Flags flags;
  for (;;) {
    const Location start = in_.location();
    const Flags* flag = in_.accept_from(kFlagWords);
    if (flag == nullptr) return flags;
    if (!allowed_flags(op).has_all(*flag))
      fail(start, "'{}' cannot have this flag", ir::name_of(op));
    flags |= *flag;
  }
}

bool ValueReader::accept_operand_comma() {
  const Location start = in_.location();
  if (in_.accept(',') && in_.peek() != '!') return true;
  in_.seek(start);
  return false;
}

// A constant expression has its operands in brackets, each with its type. The caller closes them.
Value ValueReader::operation(const Opcode& opcode, const Emitter& out) {
  const Op op = opcode.op;
  const Flags own_flags = flags(op);
  ir::Predicate predicate{};
  if (op == Op::icmp) predicate = in_.expect_from(kIntegerPredicates, "a predicate such as 'eq'");
  if (op == Op::fcmp) predicate = in_.expect_from(kFloatPredicates, "a predicate such as 'oeq'");
  if (out.is_constant()) {
    if (in_.accept("inrange") && in_.peek() == '(') in_.skip_group();
    in_.expect('(');
  }

  using enum Opcode::Syntax;
  switch (opcode.syntax) {
    case cast: {
      const Value source = typed_value();
      in_.expect("to");
      return out.cast(op, types_.value_type(), source, own_flags);
    }
    case typed_operands: return read_typed_operands(op, own_flags, out);
    case address: return read_address(own_flags, out);
    default: break;
  }
  if (op == Op::extractvalue) return extract_member(out);
  const Type type = types_.value_type();
  const Value first = value(type);
  if (opcode.syntax == unary) return out.emit(op, type, {first}, 0, own_flags);
  in_.expect(',');
  if (op == Op::insertvalue) {
    const Value inserted = typed_value();
    in_.expect(',');
    return insert_member(first, inserted, out);
  }
  const Value second = out.is_constant() ? member_constant(type) : value(type);
  if (opcode.syntax == compare) return out.compare(predicate, first, second, own_flags);
  return out.emit(op, type, {first, second}, 0, own_flags);
}

Value ValueReader::read_typed_operands(Op op, Flags flags, const Emitter& out) {
  std::array<Value, 3> operands;
  const size_t count = op == Op::extractelement ? 2 : 3;
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) in_.expect(',');
    operands[i] = typed_value();
  }
  return out.pick(op, std::span(operands).first(count), flags);
}

Value ValueReader::read_address(Flags flags, const Emitter& out) {
  const Type source = types_.value_type();
  in_.expect(',');
  AddressEmitter address(out, typed_value(), source, flags);
  while (accept_operand_comma()) {
    in_.accept("inrange");
    const Location start = in_.location();
    address.add_index(typed_value(), start);
  }
  return address.finish();
}

uint64_t ValueReader::member_index(Type aggregate, const Emitter& out) {
  const Location start = in_.location();
  return out.checked_member(aggregate, in_.number(), start);
}

Value ValueReader::extract_member(const Emitter& out) {
  Value part = typed_value();
  in_.expect(',');
  do part = out.extract(part, member_index(body_->type(part), out));
  while (accept_operand_comma());
  return part;
}

// At the first index. The type's own nesting bounds the recursion.
Value ValueReader::insert_member(Value aggregate, Value member, const Emitter& out) {
  const Type type = body_->type(aggregate);
  const uint64_t index = member_index(type, out);
  if (accept_operand_comma()) member = insert_member(out.extract(aggregate, index), member, out);
  return out.emit(Op::insertvalue, type, {aggregate, member}, index);
}

}  // namespace wk::llvm
