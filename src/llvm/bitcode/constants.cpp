// The records of constants, as the values that their text would give.
#include <algorithm>

#include "llvm/bitcode/values.h"

namespace wk::llvm::bitcode {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

void require(bool condition, const Record& record) {
  if (!condition) fail_damaged(record.location, "a constant does not fit its type");
}

bool is_number(Type type) { return type.is_integer() || type.is_float(); }

}  // namespace

Value Values::convert(Record record, Type type) {
  using enum ConstantCode;
  const Emitter out(module_.layout, *body_, {}, record.location);
  switch (static_cast<ConstantCode>(record.code)) {
    case null: return body_->zero(type);
    case undef:
    case poison: return body_->undef(type);
    case integer:
      require(type.is_integer() && type.width() <= 64, record);
      return out.integer(type, decode_signed(record.next()));
    case real:
      require(type.is_float(), record);
      if (type.width() <= 64) return out.integer(type, record.next());
      [[fallthrough]];
    case wide_integer: {
      const Value scalar = wide_number(record, type.element());
      return type.is_vector() ? out.splat(scalar, type.lanes()) : scalar;
    }
    case string:
    case c_string:
    case data: return numbers(record, type);
    case aggregate: return read_aggregate(record, type, out);
    case dso_local_equivalent:
    case no_cfi: return part(record.take(2)[1], record.location);
    case block_address: fail(record.location, "'blockaddress' is not supported");
    case inline_asm: fail_damaged(record.location, "inline assembly is used as a value");
    default: return expression(record, type, out);
  }
}

Value Values::wide_number(Record& record, Type type) {
  require(is_number(type) && type.width() > 64, record);
  std::vector<uint64_t> words(divide_up(type.width(), 64));
  for (uint64_t& word : words)
    word = type.is_integer() ? decode_signed(record.next_or(0)) : record.next();
  // The sign and the exponent come first.
  if (type.kind() == ir::TypeKind::x86_fp80)
    words = {words[0] << 16 | (words[1] & low_bits(16)), words[0] >> 48};
  words.back() &= low_bits((type.width() - 1) % 64 + 1);
  if (std::ranges::count(words, 0) == std::ssize(words)) return body_->zero(type);
  return body_->data(type,
                     {reinterpret_cast<const uint8_t*>(words.data()), divide_up(type.width(), 8)});
}

Value Values::numbers(Record& record, Type type) {
  const ir::Layout& layout = module_.layout;
  const auto code = static_cast<ConstantCode>(record.code);
  const size_t count = record.rest.size() + (code == ConstantCode::c_string ? 1 : 0);
  require(type.is_vector() || type.kind() == ir::TypeKind::array, record);
  const Type element = layout.member(type, 0);
  require(count > 0 && count == layout.member_count(type) && is_number(element) &&
              !element.is_vector() && element.width() <= 64,
          record);
  if (type.is_vector() || (code == ConstantCode::data && count <= kMaxBuiltArray)) {
    std::vector<Value> members(count);
    for (Value& member : members) member = body_->constant(element, record.next_or(0));
    return Emitter(module_.layout, *body_, {}, record.location).emit(Op::build, type, members);
  }
  const uint64_t stride = layout.alloc_size(element);
  std::vector<uint8_t> bytes(count * stride);
  for (size_t i = 0; i < record.rest.size(); ++i)
    std::memcpy(&bytes[i * stride], &record.rest[i], layout.store_size(element));
  return body_->data(type, bytes);
}

Value Values::read_aggregate(Record& record, Type type, const Emitter& out) {
  require((type.is_aggregate() || type.is_vector()) &&
              record.rest.size() == module_.layout.member_count(type),
          record);
  if (record.empty()) return body_->zero(type);
  std::vector<Value> members(record.rest.size());
  for (size_t i = 0; i < members.size(); ++i) {
    members[i] = part(record.rest[i], record.location);
    require(body_->type(members[i]) == module_.layout.member(type, i), record);
  }
  return out.emit(Op::build, type, members);
}

Value Values::expression(Record& record, Type type, const Emitter& out) {
  using enum ConstantCode;
  const Location use = record.location;
  const auto next = [&] { return part(record.next(), use); };
  const auto typed = [&] { return part(record.take(2)[1], use); };
  switch (static_cast<ConstantCode>(record.code)) {
    case unary: return out.emit(Op::fneg, type, {typed()});
    case binary: {
      const Op op = binary_op(record.next(), type.is_float(), use);
      const Value operands[] = {next(), next()};
      return out.emit(op, type, operands, 0, flags_of(op, record.next_or(0)));
    }
    case cast: {
      const Op op = cast_op(record.next(), use);
      return out.cast(op, type, typed());
    }
    case compare: {
      const Value operands[] = {typed(), next()};
      return out.compare(predicate_of(record.next(), use), operands[0], operands[1]);
    }
    case select: return out.pick(Op::select, {next(), next(), next()});
    case extract_element: return out.pick(Op::extractelement, {typed(), typed()});
    case insert_element: return out.pick(Op::insertelement, {next(), next(), typed()});
    case shuffle: return out.pick(Op::shufflevector, {next(), next(), next()});
    case resizing_shuffle: return out.pick(Op::shufflevector, {typed(), next(), next()});
    case plain_address:
    case inbounds_address:
    case address_with_range_index:
    case address_with_range:
    case address: return read_address(record, out);
    default: stream_.fail_unknown(use, "constant", record.code);
  }
}

Value Values::read_address(Record& record, const Emitter& out) {
  using enum ConstantCode;
  const Location use = record.location;
  const auto code = static_cast<ConstantCode>(record.code);
  const Type source = types_.value_type(record.next(), use);
  uint64_t flags = code == inbounds_address ? 1 : code == plain_address ? 0 : record.next();
  if (code == address_with_range_index) flags &= 1;
  if (code == address_with_range) skip_range(record, record.next());
  AddressEmitter steps(out, part(record.take(2)[1], use), source, flags_of(Op::ptr_add, flags));
  while (!record.empty()) {
    steps.add_index(part(record.take(2)[1], use), use);
    // Each index may become a step of its own.
    if (++making_->height > NestingGuard::kMaxDepth) NestingGuard::fail_too_deep(use);
  }
  return steps.finish();
}

}  // namespace wk::llvm::bitcode
