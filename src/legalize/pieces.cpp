#include "legalize/pieces.h"

#include <algorithm>

namespace wk::legalize {
namespace {

using ir::kI32;
using ir::Op;
using ir::Type;

// Appends `width` bits of `field` after the `filled` bits that end in the last of `dwords`.
void append_bits(Terms& dwords, uint64_t filled, Term field, unsigned width) {
  const unsigned used = filled % 32;
  if (used == 0) {
    dwords.push_back(field);
    return;
  }
  Term& last = dwords.back();
  if (field.op() != Op::undef && !(last >> used).same(field)) {
    last = used == 16 ? apply(Op::pack16, last, field) : zero_extend(last, used) | field << used;
  }
  if (used + width > 32) dwords.push_back(field >> (32 - used));
}

Term pack_bytes(Term low, Term high) {
  Terms dwords{low};
  append_bits(dwords, 8, high, 8);
  return dwords[0];
}

}  // namespace

Term bits_at(Pieces dwords, uint64_t offset, unsigned width) {
  const Term first = dwords[offset / 32];
  const unsigned shift = offset % 32;
  if (shift + width <= 32) return first >> shift;
  return apply(Op::fshr, dwords[offset / 32 + 1], first, first.like(shift));
}

uint64_t PieceLayout::count(Type type) const {
  if (!type.is_aggregate()) return type.is_void() ? 0 : uint64_t{type.lanes()} * per_lane(type);
  return std::min(first_of_member(type, layout_.member_count(type)), kMaxPieces + 1);
}

uint64_t PieceLayout::first_of_member(Type aggregate, uint64_t member) const {
  if (member == 0) return 0;
  if (aggregate.kind() == ir::TypeKind::array) {
    return std::min(member, kMaxPieces + 1) * count(layout_.member(aggregate, 0));
  }
  uint64_t total = 0;
  for (uint64_t i = 0; i < member && total <= kMaxPieces; ++i) {
    total += count(layout_.member(aggregate, i));
  }
  return total;
}

void PieceLayout::pack(Type type, Pieces pieces, Terms& dwords) const {
  const unsigned width = bits(type);
  uint64_t filled = 0;
  for (size_t next = 0; next < pieces.size(); next += per_lane(type)) {
    if (width == 8 && next + 1 < pieces.size()) {
      append_bits(dwords, filled, pack_bytes(pieces[next], pieces[next + 1]), 16);
      filled += 16;
      ++next;
      continue;
    }
    for (unsigned done = 0; done < width; done += 32) {
      const unsigned step = std::min(width - done, 32U);
      append_bits(dwords, filled, to_number(pieces[next + done / 64]).dword(done / 32 % 2), step);
      filled += step;
    }
    // In memory the offset comes first.
    if (width == kFatPointerBits && type.is_pointer())
      std::rotate(dwords.end() - 5, dwords.end() - 1, dwords.end());
  }
}

void PieceLayout::unpack(Type type, Pieces dwords, Terms& pieces) const {
  const unsigned width = bits(type);
  const Type piece = piece_type(type);
  const bool is_fat = width == kFatPointerBits && type.is_pointer();
  for (uint64_t start = 0; start < uint64_t{width} * type.lanes(); start += width) {
    for (unsigned done = 0; done < width; done += 64) {
      const unsigned rest = width - done;
      const uint64_t first = start + (is_fat ? (done + 32) % width : done);
      const Term low = bits_at(dwords, first, std::min(rest, 32U));
      if (width <= 32) {
        pieces.push_back(width == 1 ? to_flag(low) : low.as(piece));
        continue;
      }
      const Term high = rest > 32 ? bits_at(dwords, first + 32, std::min(rest - 32, 32U))
                                  : low.folder->undef(kI32);
      pieces.push_back(join(low, high, piece));
    }
  }
}

unsigned PieceLayout::register_count(Type type) const {
  unsigned total = 0;
  for_each_leaf(type, 0, [&](Type leaf, uint64_t) {
    total += has_paired_lanes(leaf) ? divide_up(leaf.lanes(), 2)
                                    : leaf.lanes() * divide_up(bits(leaf), 32);
  });
  return total;
}

void PieceLayout::to_registers(Type type, Pieces pieces, Terms& dwords) const {
  for_each_leaf(type, 0, [&](Type leaf, uint64_t) {
    const Type unit = has_paired_lanes(leaf) ? leaf : leaf.element();
    for (unsigned lane = 0; lane < leaf.lanes(); lane += unit.lanes()) {
      pack(unit, pieces.first(count(unit)), dwords);
      pieces = pieces.subspan(count(unit));
    }
  });
}

void PieceLayout::from_registers(Type type, Pieces dwords, Terms& pieces) const {
  for_each_leaf(type, 0, [&](Type leaf, uint64_t) {
    const Type unit = has_paired_lanes(leaf) ? leaf : leaf.element();
    for (unsigned lane = 0; lane < leaf.lanes(); lane += unit.lanes()) {
      unpack(unit, dwords, pieces);
      dwords = dwords.subspan(register_count(unit));
    }
  });
}

}  // namespace wk::legalize
