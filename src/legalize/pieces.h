// How a value of any type is held as legal scalars, its pieces, and how those pack into dwords.
//
// Members and lanes follow one another. A scalar is one piece, unless it is wider than 64 bits. A
// fat pointer's offset has the last piece to itself, so that its resource can stay uniform.
#pragma once

#include "ir/layout.h"
#include "legalize/folder.h"

namespace wk::legalize {

using Pieces = std::span<const Term>;
using Terms = std::vector<Term>;

class PieceLayout {
 public:
  static constexpr uint64_t kMaxPieces = 1 << 16;
  static constexpr unsigned kFatPointerBits = 160;

  explicit PieceLayout(const ir::Layout& layout) : layout_(layout) {}

  unsigned bits(ir::Type type) const { return layout_.scalar_bits(type); }
  bool is_fat_pointer(ir::Type type) const {
    return type.is_pointer() && bits(type) == kFatPointerBits;
  }
  unsigned per_lane(ir::Type type) const { return divide_up(bits(type), 64); }
  ir::Type piece_type(ir::Type type) const {
    if (type.is_float() && type.element() != ir::kBF16 && type.width() <= 64) return type.element();
    return bits(type) == 1 ? ir::kI1 : bits(type) <= 32 ? ir::kI32 : ir::kI64;
  }
  uint64_t count(ir::Type type) const;  // Saturates just above kMaxPieces.
  uint64_t first_of_member(ir::Type aggregate, uint64_t member) const;

  template <class Visitor>
  void for_each_leaf(ir::Type type, uint64_t offset, const Visitor& visit) const {
    layout_.for_each_leaf(type, offset, visit);
  }

  // A scalar or a vector as it lies in memory. Junk follows its last bit.
  void pack(ir::Type type, Pieces pieces, Terms& dwords) const;
  void unpack(ir::Type type, Pieces dwords, Terms& pieces) const;

  // Any value as it lies in registers, where 16-bit lanes go in pairs and others each on their own.
  static bool has_paired_lanes(ir::Type type) {
    return type.is_vector() && !type.is_pointer() && type.width() == 16;
  }
  unsigned register_count(ir::Type type) const;
  void to_registers(ir::Type type, Pieces pieces, Terms& dwords) const;
  void from_registers(ir::Type type, Pieces dwords, Terms& pieces) const;

 private:
  const ir::Layout& layout_;
};

// The 32 bits from `offset` on, of which only `width` matter.
Term bits_at(Pieces dwords, uint64_t offset, unsigned width);

// An i1 as an i32, and back.
inline Term to_number(Term x) {
  return x.type() == ir::kI1 ? select(x, x.folder->i32(1), x.folder->i32(0)) : x;
}
inline Term to_flag(Term x) { return compare(ir::Predicate::ne, x.low() & 1, 0); }

}  // namespace wk::legalize
