// FIR's types, as kinds of mlir::Type, and the sets of kinds that its rules speak of.
#pragma once

#include "mlir/module.h"
#include "support/bits.h"

namespace wk::fir {

using mlir::Type;

namespace kind {
using namespace mlir::kind;
enum : uint8_t {
  // numbers: the Fortran kind.
  fir_int = first_of_dialect,
  fir_unsigned,
  logical,
  fir_real,
  fir_complex,
  boxchar,
  // numbers: the rank.
  dims,
  shape,
  shapeshift,
  shift,
  slice,
  // members: what it leads to. numbers: 1 if it is volatile. name: a layout map.
  ref,
  ptr,
  heap,
  llvm_ptr,
  box,
  polymorphic,
  boxproc,
  tdesc,
  // These have no parts.
  field,
  len,
  dscope,
  fir_void,
  untyped_ptr,

  character,   // numbers: the kind, then the length.
  array,       // members: the element. numbers: the extents, or kAnyRank. name: a layout map.
  fir_vector,  // members: the element. numbers: the length.
  // members and labels: the LEN parameters, then the fields. numbers: none until it has a body,
  // then how many are LEN parameters, and 1 if it is packed.
  record,
};
}  // namespace kind

inline constexpr int64_t kAnyRank = -2;
inline constexpr int64_t kMaxRank = 15;

using Kinds = EnumSet<uint8_t, uint64_t>;

inline constexpr Kinds kAnyKind = Kinds::from_bits(~uint64_t{0});
inline constexpr Kinds kIntegers{kind::integer, kind::index, kind::fir_int, kind::fir_unsigned};
inline constexpr Kinds kReals{kind::f16, kind::bf16, kind::f32,     kind::f64,
                              kind::f80, kind::f128, kind::fir_real};
inline constexpr Kinds kComplexes{kind::complex, kind::fir_complex};
inline constexpr Kinds kIntrinsics =
    kIntegers | kReals | kComplexes | kind::logical | kind::character;
inline constexpr Kinds kAddresses{kind::ref, kind::ptr, kind::heap, kind::llvm_ptr};
inline constexpr Kinds kPointers = kAddresses | kind::function | kind::tdesc | kind::untyped_ptr;
inline constexpr Kinds kBoxes{kind::box, kind::polymorphic};
inline constexpr Kinds kAnyBoxes = kBoxes | kind::boxchar | kind::boxproc;
inline constexpr Kinds kShapes{kind::shape, kind::shapeshift};
inline constexpr Kinds kComposites =
    kComplexes | Kinds{kind::record, kind::array, kind::tuple, kind::character, kind::fir_vector};

}  // namespace wk::fir
