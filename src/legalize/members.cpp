// Operations that only rearrange the pieces of vectors and aggregates.
#include "legalize/integers.h"
#include "legalize/legalizer.h"

namespace wk::legalize {

using ir::Op;
using ir::Type;
using ir::Value;

void Legalizer::lower_member_access(Value v, Terms& out) {
  const Op op = source_.op(v);
  const Type type = operand_type(v, 0);
  const bool inserts = op == Op::insertelement || op == Op::insertvalue;
  const Pieces whole = operand(v, 0);
  const Pieces member = inserts ? operand(v, 1) : Pieces{};
  const size_t size = inserts ? member.size() : layout_.count(source_.type(v));

  size_t first = 0;
  Term lane;
  if (type.is_aggregate()) {
    first = layout_.first_of_member(type, source_.imm(v));
  } else {
    const unsigned index = inserts ? 2 : 1;
    lane = zero_extend(to_number(operand(v, index)[0]).low(), operand_type(v, index).width());
    // A lane past the end gives poison, so any will do.
    if (lane.is_constant()) first = std::exchange(lane, {}).imm() % type.lanes() * size;
  }

  const Pieces start = inserts ? whole : whole.subspan(first, size);
  const size_t base = out.size();
  out.insert(out.end(), start.begin(), start.end());
  if (!lane) {
    std::ranges::copy(member, out.data() + base + (inserts ? first : 0));
    return;
  }
  for (size_t i = inserts ? 0 : size; i < whole.size(); ++i) {
    Term& piece = out[base + (inserts ? i : i % size)];
    piece = select(compare(ir::Predicate::eq, lane, i / size),
                   inserts ? member[i % size] : whole[i], piece);
  }
}

void Legalizer::lower_shuffle(Value v, Terms& out) {
  const std::array<Pieces, 2> inputs{operand(v, 0), operand(v, 1)};
  const Type type = operand_type(v, 0);
  const unsigned size = layout_.per_lane(type);
  for (const Term index : operand(v, 2)) {
    for (unsigned i = 0; i < size; ++i) {
      out.push_back(
          index.is_constant()
              ? inputs[index.imm() / type.lanes() % 2][index.imm() % type.lanes() * size + i]
              : folder_.undef(layout_.piece_type(type)));
    }
  }
}

void Legalizer::lower_bitcast(Value v, Terms& out) {
  const Type from = operand_type(v, 0);
  const Type to = source_.type(v);
  const Pieces input = operand(v, 0);
  if (from.lanes() == to.lanes()) {
    for (const Term piece : input) out.push_back(piece.as(layout_.piece_type(to)));
    return;
  }
  dwords_.clear();
  layout_.pack(from, input, dwords_);
  layout_.unpack(to, dwords_, out);
}

}  // namespace wk::legalize
