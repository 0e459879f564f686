// Types. A scalar or a vector is described by its 32 bits alone, so passes make new ones without
// touching shared state. Only arrays and structures live in a table.
#pragma once

#include <cstdint>

#include "support/memory_model.h"

namespace wk::ir {

enum class TypeKind : uint8_t {
  void_type,
  integer,
  pointer,
  half,
  bfloat,
  f32,
  f64,
  x86_fp80,
  fp128,
  array,
  structure,
};

class Type {
 public:
  static constexpr unsigned kMaxIntegerBits = (1 << 14) - 1;
  static constexpr unsigned kMaxAddressSpace = (1 << 14) - 1;
  static constexpr unsigned kMaxLanes = (1 << 14) - 1;

  constexpr Type() = default;
  static constexpr Type scalar(TypeKind kind, unsigned payload = 0) {
    return Type(static_cast<uint32_t>(kind) | payload << kPayloadShift);
  }
  static constexpr Type integer(unsigned bits) { return scalar(TypeKind::integer, bits); }
  static constexpr Type pointer(AddressSpace space) {
    return scalar(TypeKind::pointer, static_cast<unsigned>(space));
  }
  static constexpr Type vector(Type element, unsigned lanes) {
    return Type(element.bits_ | lanes << kLanesShift);
  }

  // Of a vector, these describe the elements.
  constexpr TypeKind kind() const { return static_cast<TypeKind>(bits_ & 15); }
  constexpr bool is_integer() const { return kind() == TypeKind::integer; }
  constexpr bool is_pointer() const { return kind() == TypeKind::pointer; }
  constexpr bool is_float() const { return kind() >= TypeKind::half && kind() <= TypeKind::fp128; }
  constexpr AddressSpace address_space() const { return static_cast<AddressSpace>(payload()); }
  // Of an integer or a float. A pointer's width is in the data layout.
  constexpr unsigned width() const {
    constexpr uint8_t kFloatWidths[16] = {0, 0, 0, 16, 16, 32, 64, 80, 128};  // By kind.
    return is_float() ? kFloatWidths[bits_ & 15] : payload();
  }

  constexpr bool is_void() const { return bits_ == 0; }
  constexpr bool is_aggregate() const { return kind() >= TypeKind::array; }
  constexpr bool is_vector() const { return !is_aggregate() && bits_ >> kLanesShift != 0; }
  constexpr unsigned lanes() const { return is_vector() ? bits_ >> kLanesShift : 1; }
  constexpr Type element() const { return Type(bits_ & ((1 << kLanesShift) - 1)); }
  // `scalar`, or a vector of them as long as this one.
  constexpr Type with_element(Type scalar) const {
    return is_vector() ? vector(scalar, lanes()) : scalar;
  }
  constexpr uint32_t aggregate_index() const { return bits_ >> kPayloadShift; }

  constexpr uint32_t raw() const { return bits_; }
  constexpr bool operator==(const Type&) const = default;

 private:
  // | lanes, or 0: 14 | width or address space: 14 | kind: 4 |
  static constexpr unsigned kPayloadShift = 4;
  static constexpr unsigned kLanesShift = 18;

  constexpr explicit Type(uint32_t bits) : bits_(bits) {}
  constexpr unsigned payload() const { return element().bits_ >> kPayloadShift; }

  uint32_t bits_ = 0;
};

inline constexpr Type kVoid;
inline constexpr Type kI1 = Type::integer(1);
inline constexpr Type kI8 = Type::integer(8);
inline constexpr Type kI16 = Type::integer(16);
inline constexpr Type kI32 = Type::integer(32);
inline constexpr Type kI64 = Type::integer(64);
inline constexpr Type kF16 = Type::scalar(TypeKind::half);
inline constexpr Type kBF16 = Type::scalar(TypeKind::bfloat);
inline constexpr Type kF32 = Type::scalar(TypeKind::f32);
inline constexpr Type kF64 = Type::scalar(TypeKind::f64);

}  // namespace wk::ir
