#include "llvm/literals.h"
#include "llvm/value_reader.h"

namespace wk::llvm {
namespace {

using ir::Op;
using ir::Type;
using ir::TypeKind;
using ir::Value;

constexpr unsigned kMaxAliasSteps = 16;

bool is_number(Type type) { return !type.is_vector() && (type.is_integer() || type.is_float()); }

// Aliases share each other's expansions, so anything more could be far deeper than its text.
bool is_short_chain(const ir::Body& body, Value v) {
  for (unsigned steps = 0; !body.operands(v).empty(); ++steps, v = body.operand(v, 0)) {
    const auto is_leaf = [&body](Value other) { return body.operands(other).empty(); };
    if (steps == kMaxAliasSteps || !std::ranges::all_of(body.operands(v).subspan(1), is_leaf))
      return false;
  }
  return true;
}

}  // namespace

void ValueReader::expect_type(Type actual, Type wanted, Location location) const {
  if (actual != wanted) fail_wrong_type(layout_, actual, wanted, location);
}

void ValueReader::fail_constant(Type type) const {
  in_.fail_expecting(
      fmt::format("a {} of type {}", depth_ > 1 ? "constant" : "value", layout_.name_of(type)));
}

Value ValueReader::constant(Type type) {
  if (at_literal(in_)) return literal(type);
  const NestingGuard guard(depth_, in_.location());
  switch (in_.peek()) {
    case '@': return global(in_.name(), type);
    case '<':
    case '[':
    case '{': return composite(type);
    default:
      return in_.peek() == 'c' && in_.peek(1) == '"' ? string_constant(type)
                                                     : keyword_constant(type);
  }
}

Value ValueReader::literal(Type type) {
  if (!is_number(type)) fail_constant(type);
  if (type.width() <= 64) return body_->constant(type, read_scalar_literal(in_, type));
  const std::vector<uint8_t> bytes = read_wide_literal(in_, type);
  const bool is_zero = std::ranges::count(bytes, 0) == std::ssize(bytes);
  return is_zero ? body_->zero(type) : body_->data(type, bytes);
}

Value ValueReader::keyword_constant(Type type) {
  if (in_.accept("poison") || in_.accept("undef")) return body_->undef(type);
  if (in_.accept("zeroinitializer")) return body_->zero(type);
  if (type == ir::kI1 && in_.accept("true")) return body_->constant(type, 1);
  if (type == ir::kI1 && in_.accept("false")) return body_->zero(type);
  if (type.is_pointer() && !type.is_vector() && in_.accept("null")) return body_->zero(type);
  if (in_.accept("dso_local_equivalent") || in_.accept("no_cfi")) return constant(type);

  const Location start = in_.location();
  if (type.is_vector() && in_.accept("splat")) {
    in_.expect('(');
    const Value scalar = member_constant(type.element());
    in_.expect(')');
    return constant_emitter(start).splat(scalar, type.lanes());
  }
  const Opcode* opcode = accept_opcode(in_);
  if (opcode == nullptr || !opcode->is_operation()) {
    in_.seek(start);
    fail_constant(type);
  }
  const Value result = expression(*opcode, start);
  expect_type(body_->type(result), type, start);
  return result;
}

Value ValueReader::expression(const Opcode& opcode, Location start) {
  const Value result = operation(opcode, constant_emitter(start));
  in_.expect(')');
  return result;
}

Value ValueReader::global(const Name& name, Type type) {
  if (!type.is_pointer() || type.is_vector()) {
    fail(name.location, "'@{}' is a pointer, but {} is needed", name.spelling(),
         layout_.name_of(type));
  }
  const GlobalNames::Entry entry = globals_[name];
  if (!entry.alias_target.known()) {
    return body_->global_address(type, globals_.use(name, type.address_space()));
  }
  Value target = entry.expansion;
  if (entry.expanded_in != body_) {
    const Location resume = in_.location();
    in_.seek(entry.alias_target);
    target = alias_target();
    in_.seek(resume);
    globals_[name].expanded_in = body_;
    globals_[name].expansion = target;
  }
  expect_type(body_->type(target), type, name.location);
  return target;
}

// A constant expression may leave out its type here.
Value ValueReader::alias_target() {
  const NestingGuard guard(depth_, in_.location());
  const Location start = in_.location();
  const Opcode* opcode = accept_opcode(in_);
  const bool is_untyped = opcode != nullptr && opcode->is_operation();
  if (!is_untyped) in_.seek(start);
  const Value target = is_untyped ? expression(*opcode, start) : constant(types_.value_type());
  if (!is_short_chain(*body_, target)) {
    fail(start, "an alias is an address with at most {} casts and constant offsets",
         kMaxAliasSteps);
  }
  return target;
}

Value ValueReader::string_constant(Type type) {
  const Location start = in_.location();
  in_.advance(1);
  const std::string_view text = in_.string();
  expect_type(layout_.array(ir::kI8, text.size()), type, start);
  return body_->data(type, {reinterpret_cast<const uint8_t*>(text.data()), text.size()});
}

Value ValueReader::composite(Type type) {
  const Location start = in_.location();
  if (type.is_vector() && in_.accept('<')) return members(type, '>', start);
  if (type.kind() == TypeKind::array && in_.accept('[')) {
    const Value numbers = number_array(type);
    return numbers ? numbers : members(type, ']', start);
  }
  if (type.kind() != TypeKind::structure) fail_constant(type);
  if (layout_.is_packed(type)) in_.expect('<');
  in_.expect('{');
  const Value structure = members(type, '}', start);
  if (layout_.is_packed(type)) in_.expect('>');
  return structure;
}

Value ValueReader::member_constant(Type type) {
  const Location start = in_.location();
  expect_type(types_.value_type(), type, start);
  return constant(type);
}

Value ValueReader::members(Type type, char closing, Location start) {
  const uint64_t count = layout_.member_count(type);
  const size_t first = members_.size();
  for (uint64_t i = 0; i < count && in_.peek() != closing; ++i) {
    if (i > 0) in_.expect(',');
    const Value member = member_constant(layout_.member(type, i));
    members_.push_back(member);
  }
  if (members_.size() - first != count || in_.peek() == ',') {
    fail(in_.location(), "a constant of type {} has {} members", layout_.name_of(type), count);
  }
  in_.expect(closing);
  if (count == 0) return body_->zero(type);
  const Value result =
      constant_emitter(start).emit(Op::build, type, std::span(members_).subspan(first));
  members_.resize(first);
  return result;
}

// None, with nothing read, unless this is a long array that holds plain numbers only.
Value ValueReader::number_array(Type type) {
  const Type element = layout_.member(type, 0);
  const uint64_t count = layout_.member_count(type);
  if (count <= kMaxBuiltArray || !is_number(element) || element.width() > 64) return {};
  const Location start = in_.location();
  const uint64_t stride = layout_.alloc_size(element);
  std::vector<uint8_t> bytes;
  for (uint64_t i = 1; in_.peek() != ']' && types_.any_type() == element && at_literal(in_); ++i) {
    const uint64_t bits = read_scalar_literal(in_, element) & low_bits(element.width());
    bytes.resize(i * stride);
    std::memcpy(&bytes[(i - 1) * stride], &bits, std::min(stride, sizeof bits));
    if (i == count && in_.accept(']')) return body_->data(type, bytes);
    if (!in_.accept(',')) break;
  }
  in_.seek(start);
  return {};
}

}  // namespace wk::llvm
