// Subgroup operations. A subgroup is a wave, and the first operand of each is its scope.
#include <bit>
#include <cmath>

#include "spirv/format/operations.h"
#include "spirv/import/importer.h"

namespace wk::spirv {
namespace {

using ir::kI1;
using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Type;
using enum ir::Predicate;

Op reduction_op(spv::Op opcode) {
  switch (opcode) {
#define WK_GROUP_REDUCTION(name, value, op) \
  case spv::OpGroupNonUniform##name: return Op::op;
#include "spirv/format/operations.def"
#undef WK_GROUP_REDUCTION
    default: return Op::undef;
  }
}

Number identity_of(Op op, Number x) {
  switch (op) {
    case Op::mul: return x.like(1);
    case Op::fmul: return x.like(1.0);
    case Op::minnum: return x.like(HUGE_VAL);
    case Op::maxnum: return x.like(-HUGE_VAL);
    case Op::umin:
    case Op::bit_and: return x.like(-1);
    case Op::smin: return x.like(low_bits(x.width() - 1));
    case Op::smax: return x.like(~low_bits(x.width() - 1));
    default: return x.like(0);
  }
}

// Lanes exchange dwords, so any other scalar travels as one or two.
template <class Move>
Number by_dwords(Number x, Move move) {
  const Type integer = Type::integer(x.width());
  const Number bits = x.as(integer);
  Number moved = move(bits.resized(kI32)).resized(integer);
  if (integer == kI64) moved = moved | move((bits >> 32).resized(kI32)).resized(kI64) << 32;
  return moved.as(x.type());
}

Number first_lane(Number x) {
  return by_dwords(x, [](Number dword) { return dword.apply(Op::readfirstlane); });
}

Number uniform_lane(Number x, Number source) {
  return by_dwords(x, [&](Number dword) { return dword.apply(Op::readlane, source); });
}

}  // namespace

Number Importer::ballot(Number condition) {
  return condition.to(Type::integer(waves_.size), Op::ballot);
}

Number Importer::lanes_below(Number lane) {
  const Number position = lane.resized(Type::integer(waves_.size));
  return (position.like(1) << position) - 1;
}

Number Importer::mask_operand(size_t index) {
  if (waves_.size == 32) return lane(index);
  const Number low = lane(index).resized(kI64);
  return low | lane(index, 1).resized(kI64) << 32;
}

void Importer::give_mask(Number mask, std::vector<Number>& words) {
  const Number zero = constant(kI32, 0);
  words = {mask.resized(kI32), waves_.size == 64 ? (mask >> 32).resized(kI32) : zero, zero, zero};
}

Number Importer::shuffle(Number x, Number source) {
  if (!waves_.can_shuffle) refuse("needs gfx8 or later, and waves of 32 lanes from gfx10 on");
  const Number address = source << 2;
  return by_dwords(x, [&](Number dword) { return address.apply(Op::ds_bpermute, dword); });
}

Number Importer::source_lane() {
  const Number given = lane(2).resized(kI32);
  switch (it_->opcode) {
    case spv::OpGroupNonUniformShuffleXor: return lane_index() ^ given;
    case spv::OpGroupNonUniformShuffleUp: return lane_index() - given;
    case spv::OpGroupNonUniformShuffleDown: return lane_index() + given;
    case spv::OpGroupNonUniformQuadBroadcast: return (lane_index() & ~3) | given;
    case spv::OpGroupNonUniformQuadSwap: return lane_index() ^ (given + 1);
    default: return given;
  }
}

void Importer::link_lanes(uint64_t cluster) {
  const Number self = lane_index();
  Number peers = ballot(constant(kI1, 1));
  if (cluster < waves_.size)
    peers = peers & peers.like(low_bits(cluster)) << (self & -cluster).resized(peers.type());
  Number link = highest_bit(peers & lanes_below(self)).resized(kI32);
  links_ = {builder_.block(), cluster, link, highest_bit(peers).resized(kI32)};
  for (uint64_t covered = 1; covered < cluster; covered *= 2) {
    links_.steps.push_back(link);
    if (2 * covered < cluster) link = select(link.is(sge, 0), shuffle(link, link), link);
  }
}

// Any lanes may be inactive, so the active ones form a list, which is scanned by pointer jumping
// (Wyllie, 1979).
void Importer::import_reduction() {
  const Op op = reduction_op(it_->opcode);
  const uint32_t kind = (*it_)[1];
  if (kind > spv::GroupOperationClusteredReduce) refuse("has no partitioned form here");
  const uint64_t cluster = kind == spv::GroupOperationClusteredReduce
                               ? std::min<uint64_t>(literal(3), waves_.size)
                               : waves_.size;
  if (!std::has_single_bit(cluster)) refuse("needs a cluster size that is a power of two");
  if (links_.block != builder_.block() || links_.cluster != cluster) link_lanes(cluster);
  give(operand(2));
  for (const Number link : links_.steps) {
    const Number has_link = link.is(sge, 0);
    for (Number& x : results_) x = select(has_link, shuffle(x, link).apply(op, x), x);
  }
  const Number previous = links_.previous;
  const Number last = links_.last;
  for (Number& x : results_) {
    if (kind == spv::GroupOperationExclusiveScan) {
      x = select(previous.is(sge, 0), shuffle(x, previous), identity_of(op, x));
    } else if (kind != spv::GroupOperationInclusiveScan) {
      x = cluster < waves_.size ? shuffle(x, last) : uniform_lane(x, last);
    }
  }
}

bool Importer::import_subgroup() {
  const spv::Op opcode = it_->opcode;
  if (opcode < spv::OpGroupNonUniformElect || opcode > spv::OpGroupNonUniformQuadSwap) return false;
  if (literal(0) != spv::ScopeSubgroup) refuse("needs the scope Subgroup");
  const auto holds_everywhere = [&](Number condition) { return ballot(~condition).is(eq, 0); };
  const auto bit_of = [&](Number mask, Number position) {
    return (mask >> (position.resized(mask.type()) & (waves_.size - 1))).resized(kI1);
  };
  switch (opcode) {
    case spv::OpGroupNonUniformElect: {
      const Number self = lane_index();
      give(self.is(eq, first_lane(self)));
      break;
    }
    case spv::OpGroupNonUniformAll: give(holds_everywhere(lane(1))); break;
    case spv::OpGroupNonUniformAny: give(ballot(lane(1)).is(ne, 0)); break;
    case spv::OpGroupNonUniformAllEqual: {
      Number same = constant(kI1, 1);
      for (const Number x : operand(1))
        same = same & x.is(x.type().is_float() ? f_oeq : eq, first_lane(x));
      give(holds_everywhere(same));
      break;
    }
    case spv::OpGroupNonUniformBroadcastFirst:
      for (const Number x : operand(1)) give(first_lane(x));
      break;
    case spv::OpGroupNonUniformBroadcast:
      for (const Number x : operand(1)) give(uniform_lane(x, first_lane(lane(2).resized(kI32))));
      break;
    case spv::OpGroupNonUniformBallot: give_mask(ballot(lane(1)), results_); break;
    case spv::OpGroupNonUniformInverseBallot: give(bit_of(mask_operand(1), lane_index())); break;
    case spv::OpGroupNonUniformBallotBitExtract: give(bit_of(mask_operand(1), lane(2))); break;
    case spv::OpGroupNonUniformBallotFindLSB:
      give(lowest_bit(mask_operand(1)).resized(result_type()));
      break;
    case spv::OpGroupNonUniformBallotFindMSB:
      give(highest_bit(mask_operand(1)).resized(result_type()));
      break;
    case spv::OpGroupNonUniformBallotBitCount: {
      Number mask = mask_operand(2);
      if ((*it_)[1] == spv::GroupOperationExclusiveScan) mask = mask & lanes_below(lane_index());
      if ((*it_)[1] == spv::GroupOperationInclusiveScan)
        mask = mask & (lanes_below(lane_index()) << 1 | 1);
      give(mask.apply(Op::ctpop).resized(result_type()));
      break;
    }
    default:
      if (reduction_class(opcode)) {
        import_reduction();
      } else {
        const Number source = source_lane();
        for (const Number x : operand(1)) give(shuffle(x, source));
      }
  }
  return true;
}

}  // namespace wk::spirv
