#include "llvm/emitter.h"

#include <algorithm>
#include <optional>

#include "llvm/keywords.h"

namespace wk::llvm {
namespace {

using ir::Flag;
using ir::Op;
using ir::Type;
using ir::Value;

// The value of a constant, or of all the lanes of a constant vector.
std::optional<int64_t> known_index(const ir::Body& body, Value v) {
  if (body.op(v) == Op::zero) return 0;
  if (body.op(v) == Op::build) {
    const auto lanes = body.operands(v);
    if (std::ranges::count(lanes, lanes[0]) == std::ssize(lanes)) v = lanes[0];
  }
  if (body.op(v) != Op::constant) return std::nullopt;
  return sign_extend(body.imm(v), body.type(v).width());
}

}  // namespace

ir::Flags allowed_flags(Op op) {
  constexpr ir::Flags kFastMath = *kFlagWords.find("fast");
  switch (op) {
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::shl:
    case Op::trunc: return {Flag::nuw, Flag::nsw};
    case Op::udiv:
    case Op::sdiv:
    case Op::lshr:
    case Op::ashr: return Flag::exact;
    case Op::bit_or: return Flag::disjoint;
    case Op::zext:
    case Op::uitofp: return Flag::nneg;
    case Op::ptr_add: return {Flag::nuw, Flag::nsw, Flag::inbounds};
    case Op::fadd:
    case Op::fsub:
    case Op::fmul:
    case Op::fdiv:
    case Op::frem:
    case Op::fneg:
    case Op::fcmp:
    case Op::fptrunc:
    case Op::fpext:
    case Op::select:
    case Op::phi:
    case Op::call: return kFastMath;
    default: return {};
  }
}

Value Emitter::compare(ir::Predicate predicate, Value a, Value b, ir::Flags flags) const {
  const Op op = predicate <= ir::Predicate::f_true ? Op::fcmp : Op::icmp;
  return emit(op, body_->type(a).with_element(ir::kI1), {a, b}, static_cast<uint64_t>(predicate),
              flags);
}

Value Emitter::splat(Value scalar, unsigned lanes) const {
  const Emitter out(*layout_, *body_, body_->is_constant(scalar) ? ir::BlockId{} : block_,
                    location_);
  return out.emit(Op::build, Type::vector(body_->type(scalar), lanes), std::vector(lanes, scalar));
}

Value Emitter::integer(Type type, uint64_t bits) const {
  const Value scalar = body_->constant(type.element(), bits);
  return type.is_vector() ? splat(scalar, type.lanes()) : scalar;
}

Value Emitter::pair(Value first, Value second) const {
  const Type members[] = {body_->type(first), body_->type(second)};
  return emit(Op::build, layout_->structure(members), {first, second});
}

Value Emitter::extract(Value aggregate, uint64_t index) const {
  if (body_->op(aggregate) == Op::build) return body_->operand(aggregate, index);
  return emit(Op::extractvalue, layout_->member(body_->type(aggregate), index), {aggregate}, index);
}

uint64_t Emitter::checked_member(Type aggregate, uint64_t index, Location location) const {
  if (!aggregate.is_aggregate() || index >= layout_->member_count(aggregate))
    fail(location, "{} has no member {}", layout_->name_of(aggregate), index);
  return index;
}

Value Emitter::cast(Op op, Type type, Value source, ir::Flags flags) const {
  // Every cast between typed pointers is like this.
  if (op == Op::bitcast && type == body_->type(source)) return source;
  return emit(op, type, {source}, 0, flags);
}

Value Emitter::pick(Op op, ir::List<Value> operands, ir::Flags flags) const {
  Type type = body_->type(operands[op == Op::select ? 1 : 0]);
  if (op != Op::select && !type.is_vector()) {
    fail(location_, "'{}' needs a vector, but this is {}", ir::name_of(op), layout_->name_of(type));
  }
  if (op == Op::extractelement) type = type.element();
  if (op == Op::shufflevector) type = body_->type(operands[2]).with_element(type.element());
  return emit(op, type, operands, 0, flags);
}

Value Emitter::allocate(Type element, Value count, uint64_t alignment, AddressSpace space) const {
  ir::Allocation allocation;
  allocation.element_bytes = layout_->alloc_size(element);
  allocation.align_log2 = std::countr_zero(alignment);
  return emit(Op::alloca, Type::pointer(space), {count}, std::bit_cast<uint64_t>(allocation));
}

// A strong exchange serves for a weak one, and it succeeded if it found what was expected.
Value Emitter::compare_exchange(Value pointer, Value expected, Value desired,
                                ir::MemoryAccess access) const {
  const Value old =
      this->access(Op::cmpxchg, body_->type(expected), {pointer, expected, desired}, access);
  return pair(old, compare(ir::Predicate::eq, old, expected));
}

AddressEmitter::AddressEmitter(const Emitter& out, Value base, Type source, ir::Flags flags)
    : out_(out), address_(base), indexed_(source), flags_(flags) {
  if (!out.body().type(base).is_pointer()) {
    fail(out.location(), "getelementptr starts from a pointer, but this is {}",
         out.layout().name_of(out.body().type(base)));
  }
}

void AddressEmitter::add_index(Value index, Location location) {
  const ir::Body& body = out_.body();
  const ir::Layout& layout = out_.layout();
  const Type type = body.type(index);
  if (!type.is_integer())
    fail(location, "an index is an integer, but this is {}", layout.name_of(type));
  if (type.is_vector()) {
    if (!body.type(address_).is_vector()) address_ = out_.splat(address_, type.lanes());
    if (body.type(address_).lanes() != type.lanes()) {
      fail(location, "the vectors in a getelementptr must be equally long");
    }
  }

  const std::optional<int64_t> known = known_index(body, index);
  if (!std::exchange(is_first_, false)) {
    if (indexed_.kind() == ir::TypeKind::structure) {
      if (!known || static_cast<uint64_t>(*known) >= layout.member_count(indexed_)) {
        fail(location, "this index must be a constant that names a member of {}",
             layout.name_of(indexed_));
      }
      offset_ += layout.member_offset(indexed_, *known);
      indexed_ = layout.member(indexed_, *known);
      return;
    }
    if (!indexed_.is_aggregate() && !indexed_.is_vector()) {
      fail(location, "one index too many: {} has no members", layout.name_of(indexed_));
    }
    indexed_ = layout.member(indexed_, 0);
  }

  const uint64_t stride = layout.alloc_size(indexed_);
  if (known) {
    offset_ += *known * stride;
  } else if (stride != 0) {
    finish();
    add_scaled(index, stride);
  }
}

Value AddressEmitter::finish() {
  if (offset_ == 0) return address_;
  ir::Body& body = out_.body();
  const unsigned bits = out_.layout().index_bits(body.type(address_).address_space());
  const uint64_t offset = std::exchange(offset_, 0) & low_bits(bits);
  if (offset != 0) add_scaled(body.constant(Type::integer(bits), offset), 1);
  return address_;
}

void AddressEmitter::add_scaled(Value index, uint64_t scale) {
  const Type type = out_.body().type(address_);
  if (type.is_vector() && !out_.body().type(index).is_vector())
    index = out_.splat(index, type.lanes());
  address_ = out_.emit(Op::ptr_add, type, {address_, index}, scale, flags_);
}

}  // namespace wk::llvm
