// How FIR's types are held: as IR types, and in Flang's descriptors.
#pragma once

#include "fir/view.h"
#include "ir/layout.h"

namespace wk::fir {

// The members of a descriptor. The dimensions follow, then the addendum: the address of the type's
// description, and the LEN values.
enum BoxField : uint8_t {
  kBase,
  kElementBytes,
  kVersion,
  kRank,
  kTypeCode,
  kAttribute,
  kExtra,
  kFirstDimension,
};
enum DimensionField : uint8_t { kLower, kExtent, kStride, kDimensionFields };
enum BoxAttribute : uint8_t { kPlainBox, kPointerBox, kAllocatableBox };

inline constexpr int32_t kDescriptorVersion = 20240719;
inline constexpr int8_t kRecordTypeCode = 42;
inline constexpr int64_t kWordBytes = 8;
inline constexpr int64_t kHeaderBytes = 24;
inline constexpr int64_t kDimensionBytes = 24;

class DataTypes {
 public:
  DataTypes(const View& view, ir::Layout& layout)
      : view_(view), layout_(layout), lowered_(view.text.types.size()) {}

  // A box is its whole descriptor here. An array is flat, and what has no constant size stands for
  // its first element. Fails, with no location, for a type that has no bytes.
  ir::Type in_memory(Type type);
  // A box is the address of its descriptor here.
  ir::Type as_value(Type type);
  uint64_t size_of(Type type) { return layout_.alloc_size(in_memory(type)); }

  int8_t type_code(Type element);
  BoxAttribute attribute_of(Type box) const;
  // The size of a descriptor of this type, without its dimensions.
  int64_t scalar_box_bytes(Type box) const {
    return kHeaderBytes + kWordBytes * addendum_words(box);
  }
  int64_t addendum_words(Type box) const;

 private:
  ir::Type lower(Type type);
  ir::Type array(Type type);
  ir::Type structure(Type type);
  ir::Type descriptor(Type box);
  ir::Type pair(ir::Type first, ir::Type second);

  const View& view_;
  ir::Layout& layout_;
  Table<Type, ir::Type> lowered_;
  unsigned depth_ = 0;
};

}  // namespace wk::fir
