#include "fir/lower/data_types.h"

#include <algorithm>
#include <bit>

#include "fir/lower/emitter.h"

namespace wk::fir {
namespace {

struct RealKind {
  uint8_t builtin;
  int64_t fortran;
  ir::TypeKind lowered;
  int8_t type_code;
};

constexpr RealKind kRealKinds[] = {
    {kind::f16, 2, ir::TypeKind::half, 25},      {kind::bf16, 3, ir::TypeKind::bfloat, 26},
    {kind::f32, 4, ir::TypeKind::f32, 27},       {kind::f64, 8, ir::TypeKind::f64, 28},
    {kind::f80, 10, ir::TypeKind::x86_fp80, 29}, {kind::f128, 16, ir::TypeKind::fp128, 31},
};
constexpr int8_t kComplexCodeOffset = 7;

const RealKind& real_kind(const mlir::TypeInfo& type) {
  for (const RealKind& real : kRealKinds) {
    const bool is_fortran = type.kind == kind::fir_real || type.kind == kind::fir_complex;
    if (is_fortran ? real.fortran == type.numbers[0] : real.builtin == type.kind) return real;
  }
  fail({}, "this uses a kind of real that does not exist");
}

ir::Type integer_of_kind(int64_t bytes) {
  if (bytes > 16 || !std::has_single_bit(static_cast<uint64_t>(bytes))) {
    fail({}, "there is no kind {}; use 1, 2, 4, 8 or 16", bytes);
  }
  return ir::Type::integer(8 * bytes);
}

}  // namespace

ir::Type DataTypes::in_memory(Type type) {
  if (!lowered_[type].is_void()) return lowered_[type];
  if (++depth_ > ir::Layout::kMaxNesting) {
    fail({}, "a type here holds itself, or is nested more deeply than the limit of {}",
         ir::Layout::kMaxNesting);
  }
  const ir::Type result = lower(type);
  --depth_;
  return lowered_[type] = result;
}

ir::Type DataTypes::as_value(Type type) {
  return view_.is(type, kBoxes) ? kPointer : in_memory(type);
}

ir::Type DataTypes::pair(ir::Type first, ir::Type second) {
  return layout_.structure(std::array{first, second});
}

ir::Type DataTypes::lower(Type type) {
  const mlir::TypeInfo& info = view_.text[type];
  if (view_.is(type, kPointers)) return kPointer;
  if (view_.is(type, kReals)) return ir::Type::scalar(real_kind(info).lowered);
  switch (info.kind) {
    case kind::integer:
      if (info.numbers[0] < 1 || info.numbers[0] > ir::Type::kMaxIntegerBits) break;
      return ir::Type::integer(info.numbers[0]);
    case kind::index: return ir::kI64;
    case kind::field:
    case kind::len: return ir::kI32;
    case kind::fir_int:
    case kind::fir_unsigned:
    case kind::logical: return integer_of_kind(info.numbers[0]);
    case kind::complex:
    case kind::fir_complex: {
      const mlir::TypeInfo& real = info.kind == kind::complex ? view_.text[info.members[0]] : info;
      const ir::Type part = ir::Type::scalar(real_kind(real).lowered);
      return pair(part, part);
    }
    case kind::character:
      return layout_.array(integer_of_kind(info.numbers[0]),
                           info.numbers[1] == mlir::kDynamic ? 1 : info.numbers[1]);
    case kind::array: return array(type);
    case kind::dims: return layout_.array(ir::kI64, std::min(info.numbers[0], kMaxRank + 1) * 3);
    case kind::none:
    case kind::tuple:
    case kind::record: return structure(type);
    case kind::box:
    case kind::polymorphic: return descriptor(type);
    case kind::boxchar: return pair(kPointer, ir::kI64);
    case kind::boxproc:
      return view_.version == Version::of_2020 ? pair(kPointer, kPointer) : kPointer;
    default: break;
  }
  fail({}, "a type here cannot be stored or passed on the host");
}

ir::Type DataTypes::array(Type type) {
  uint64_t count = 1;
  for (const int64_t extent : view_.text[type].numbers) {
    if (extent >= 0 && __builtin_mul_overflow(count, extent, &count)) {
      fail({}, "this array has more than 2^64 elements");
    }
  }
  return layout_.array(in_memory(view_.inner(type)), count);
}

ir::Type DataTypes::structure(Type type) {
  std::vector<ir::Type> members;
  for (const Type field : view_.fields_of(type)) {
    if (!view_.has_static_size(field)) fail({}, "fields of a run-time size are not supported");
    members.push_back(in_memory(field));
  }
  const std::span<const int64_t> numbers = view_.text[type].numbers;
  return layout_.structure(members, !numbers.empty() && numbers[1] != 0);
}

int64_t DataTypes::addendum_words(Type box) const {
  if (!view_.has_addendum(box)) return 0;
  return 1 + std::max<int64_t>(1, view_.len_count(view_.element_of(box)));
}

ir::Type DataTypes::descriptor(Type box) {
  const int64_t rank = view_.rank_of(box) == kAnyRank ? kMaxRank : view_.rank_of(box);
  if (rank > kMaxRank) fail({}, "a descriptor has at most {} dimensions", kMaxRank);
  std::vector<ir::Type> members{kPointer, ir::kI64, ir::kI32, ir::kI8, ir::kI8, ir::kI8, ir::kI8};
  const size_t addendum = members.size() + kDimensionFields * rank;
  members.resize(addendum + addendum_words(box), ir::kI64);
  if (view_.has_addendum(box)) members[addendum] = kPointer;
  return layout_.structure(members);
}

int8_t DataTypes::type_code(Type element) {
  constexpr int8_t kOther = -1;
  constexpr int8_t kAddress = 41;
  // By the logarithm of the size.
  constexpr int8_t kSigned[] = {7, 8, 9, 10, 11};
  constexpr int8_t kUnsigned[] = {45, 46, 47, 48, 49};
  constexpr int8_t kLogical[] = {39, 13, 14, 15, kOther};
  constexpr int8_t kCharacter[] = {40, 43, 44, kOther, kOther};
  const mlir::TypeInfo& info = view_.text[element];
  const auto by_size = [](std::span<const int8_t> codes, uint64_t bytes) {
    const size_t index = std::countr_zero(bytes);
    return index < codes.size() ? codes[index] : kOther;
  };
  if (view_.is(element, kind::record)) return kRecordTypeCode;
  if (view_.is(element, kPointers | kind::boxproc)) return kAddress;
  if (view_.is(element, kReals)) return real_kind(info).type_code;
  if (view_.is(element, kComplexes)) {
    const mlir::TypeInfo& real = info.kind == kind::complex ? view_.text[info.members[0]] : info;
    return real_kind(real).type_code + kComplexCodeOffset;
  }
  if (view_.is(element, kind::character)) return by_size(kCharacter, info.numbers[0]);
  if (view_.is(element, kind::logical) || view_.is_i1(element)) {
    return by_size(kLogical, size_of(element));
  }
  if (!view_.is(element, kIntegers)) return kOther;
  return by_size(view_.is_unsigned(element) ? kUnsigned : kSigned, size_of(element));
}

BoxAttribute DataTypes::attribute_of(Type box) const {
  const Type inner = view_.inner(box);
  if (view_.is(inner, kind::ptr)) return kPointerBox;
  return view_.is(inner, kind::heap) ? kAllocatableBox : kPlainBox;
}

}  // namespace wk::fir
