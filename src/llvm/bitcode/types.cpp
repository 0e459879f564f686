#include "llvm/bitcode/types.h"

namespace wk::llvm::bitcode {

using ir::Type;

void Types::read(const Block& block) {
  for (BlockReader in(stream_, block); in.next_record();) {
    const auto code = static_cast<TypeCode>(in.record.code);
    if (code > TypeCode::target) stream_.fail_unknown(in.record.location, "type", in.record.code);
    if (code != TypeCode::count && code != TypeCode::name)
      entries_.push_back({code, {}, numbers_.copy(in.record.rest)});
  }
}

const Types::Entry& Types::entry(uint64_t id, Location use) const {
  if (id >= entries_.size()) fail_damaged(use, "a type is not defined");
  return entries_[id];
}

Types::Function Types::function(uint64_t id, Location use) const {
  const Entry& type = entry(id, use);
  if (type.code != TypeCode::function || type.numbers.size() < 2)
    fail_damaged(use, "a function's type is wrong");
  return {type.numbers[0] != 0, type.numbers[1], type.numbers.subspan(2)};
}

bool Types::is_metadata(uint64_t id, Location use) const {
  return entry(id, use).code == TypeCode::metadata;
}

Type Types::resolve(uint64_t id, Location use) {
  const Entry& type = entry(id, use);
  const NestingGuard guard(depth_, use);
  return entries_[id].type = convert({static_cast<unsigned>(type.code), use, type.numbers});
}

Type Types::member(uint64_t id, Location use) {
  const Type type = any_type(id, use);
  if (type.is_void()) fail_without_values(type, use);
  return type;
}

Type Types::convert(Record record) {
  const Location use = record.location;
  switch (static_cast<TypeCode>(record.code)) {
    case TypeCode::void_type: return ir::kVoid;
    case TypeCode::half: return ir::kF16;
    case TypeCode::bfloat: return ir::kBF16;
    case TypeCode::f32: return ir::kF32;
    case TypeCode::f64: return ir::kF64;
    case TypeCode::x86_fp80: return Type::scalar(ir::TypeKind::x86_fp80);
    case TypeCode::fp128: return Type::scalar(ir::TypeKind::fp128);
    case TypeCode::integer: return integer_type(record.next(), use);
    case TypeCode::typed_pointer: record.next(); [[fallthrough]];
    case TypeCode::pointer: return Type::pointer(address_space(record.next_or(0), use));
    case TypeCode::vector: {
      const uint64_t lanes = record.next();
      const Type element = value_type(record.next(), use);
      if (record.next_or(0) != 0) fail(use, "scalable vectors are not supported");
      return vector_type(element, lanes, use);
    }
    case TypeCode::array: {
      const uint64_t length = record.next();
      return array_type(layout_, member(record.next(), use), length, use);
    }
    case TypeCode::structure:
    case TypeCode::named_structure: {
      const bool packed = record.next() != 0;
      std::vector<Type> members;
      for (const uint64_t id : record.rest) members.push_back(member(id, use));
      return structure_type(layout_, members, packed, use);
    }
    default: return kOpaqueType;
  }
}

}  // namespace wk::llvm::bitcode
