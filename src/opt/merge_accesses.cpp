#include "opt/merge_accesses.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "ir/builder.h"

namespace wk::opt {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
using Lanes = boost::container::small_vector<Value, 16>;

class Merger {
 public:
  Merger(const ir::Layout& layout, ir::Body& body, const Merge& merge)
      : layout_(layout),
        body_(body),
        builder_(body),
        merge_(merge),
        element_(common_element()),
        type_(Type::vector(element_, lane_at(merge.bytes))) {
    builder_.move_before(merge.anchor.access);
  }

  Value merge_loads() {
    const Value wide = builder_.emit(Op::load, type_, {anchored_pointer()}, merged_access());
    // The anchor marks the place, so it goes last.
    Lanes parts;
    for (const Piece& piece : merge_.pieces) parts.push_back(part_of(wide, piece));
    for (size_t i = 0; i < parts.size(); ++i) body_.replace(merge_.pieces[i].access, parts[i]);
    return wide;
  }

  Value merge_stores() {
    Lanes lanes;
    for (const Piece& piece : merge_.pieces) {
      const Value stored = body_.operand(piece.access, 1);
      for (unsigned i = 0; i < body_.type(stored).lanes(); ++i)
        lanes.push_back(convert(lane_of(stored, i), element_));
    }
    const Value pointer = body_.operand(merge_.pieces.front().access, 0);
    const Value wide =
        builder_.emit(Op::store, ir::kVoid, {pointer, build(type_, lanes)}, merged_access());
    for (const Piece& piece : merge_.pieces) body_.remove(piece.access);
    return wide;
  }

 private:
  // Integers stand in for a mixture, and for pointers.
  Type common_element() const {
    const Type first = accessed_type(body_, merge_.pieces.front().access).element();
    const auto is_alike = [&](const Piece& piece) {
      return accessed_type(body_, piece.access).element() == first;
    };
    const bool keeps_type = !first.is_pointer() && std::ranges::all_of(merge_.pieces, is_alike);
    return keeps_type ? first : Type::integer(layout_.scalar_bits(first));
  }

  unsigned lane_at(uint32_t offset) const { return 8 * offset / element_.width(); }

  // A mark is a promise about all the bytes, so it stays only if every piece has it.
  uint64_t merged_access() const {
    ir::MemoryAccess access = body_.access(merge_.anchor.access);
    access.align_log2 = merge_.align_log2;
    for (const Piece& piece : merge_.pieces)
      access.flags = access.flags & body_.access(piece.access).flags;
    return std::bit_cast<uint64_t>(access);
  }

  // The first piece's own pointer may not have been computed yet.
  Value anchored_pointer() {
    const Value pointer = body_.operand(merge_.anchor.access, 0);
    if (merge_.anchor.offset == 0) return pointer;
    const Type type = body_.type(pointer);
    const Value back = body_.constant(Type::integer(layout_.index_bits(type.address_space())),
                                      -uint64_t{merge_.anchor.offset});
    return builder_.emit(Op::ptr_add, type, {pointer, back}, 1,
                         {ir::Flag::inbounds, ir::Flag::nsw});
  }

  Value convert(Value v, Type type) {
    const Type source = body_.type(v);
    if (source == type) return v;
    if (body_.op(v) == Op::constant) return body_.constant(type, body_.imm(v));
    return builder_.emit(type.is_pointer()     ? Op::inttoptr
                         : source.is_pointer() ? Op::ptrtoint
                                               : Op::bitcast,
                         type, {v});
  }

  Value lane_of(Value v, unsigned index) {
    const Type type = body_.type(v);
    if (!type.is_vector()) return v;
    if (body_.op(v) == Op::zero) return body_.zero(type.element());
    if (body_.op(v) == Op::build) return body_.operand(v, index);
    return builder_.emit(Op::extractelement, type.element(), {v, body_.constant(ir::kI32, index)});
  }

  Value build(Type type, const Lanes& lanes) {
    const std::span<const Value> operands(lanes.data(), lanes.size());
    const bool is_constant =
        std::ranges::all_of(operands, [this](Value v) { return body_.is_constant(v); });
    return is_constant ? body_.create(Op::build, type, operands, 0, ir::Flag::constant)
                       : builder_.emit(Op::build, type, operands);
  }

  Value part_of(Value wide, const Piece& piece) {
    const Type type = body_.type(piece.access);
    const unsigned first = lane_at(piece.offset);
    if (!type.is_vector()) return convert(lane_of(wide, first), type);
    Lanes mask;
    for (unsigned i = 0; i < type.lanes(); ++i) mask.push_back(body_.constant(ir::kI32, first + i));
    const Value chosen =
        builder_.emit(Op::shufflevector, type.with_element(element_),
                      {wide, body_.undef(type_), build(type.with_element(ir::kI32), mask)});
    return convert(chosen, type);
  }

  const ir::Layout& layout_;
  ir::Body& body_;
  ir::Builder builder_;
  const Merge& merge_;
  Type element_;
  Type type_;
};

}  // namespace

Type accessed_type(const ir::Body& body, Value access) {
  return body.type(body.op(access) == Op::load ? access : body.operand(access, 1));
}

Value merge_accesses(const ir::Layout& layout, ir::Body& body, const Merge& merge) {
  Merger merger(layout, body, merge);
  return body.op(merge.anchor.access) == Op::load ? merger.merge_loads() : merger.merge_stores();
}

}  // namespace wk::opt
