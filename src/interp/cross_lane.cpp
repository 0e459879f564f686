#include "interp/cross_lane.h"

#include <algorithm>
#include <array>
#include <optional>

namespace wk::interp {
namespace {

using ir::Op;

constexpr unsigned kMaxLanes = 64;
constexpr unsigned kNoLane = kMaxLanes;
constexpr unsigned kRowLanes = 16;

// The control values are those of LLVM's DppCtrl.
std::optional<unsigned> dpp_source(uint64_t control, unsigned lane) {
  const unsigned column = lane % kRowLanes;
  const unsigned row = lane - column;
  const unsigned amount = control % kRowLanes;
  if (control < 0x100) return (lane & ~3U) | (control >> 2 * (lane & 3) & 3);
  switch (control - amount) {
    case 0x100: return column + amount < kRowLanes ? lane + amount : kNoLane;
    case 0x110: return column >= amount ? lane - amount : kNoLane;
    case 0x120: return row + (column - amount) % kRowLanes;
    case 0x150: return row + amount;
    case 0x160: return lane ^ amount;
    default: break;
  }
  switch (control) {
    case 0x130: return lane + 1;
    case 0x134: return (lane + 1) % kMaxLanes;
    case 0x138: return lane > 0 ? lane - 1 : kNoLane;
    case 0x13c: return (lane - 1) % kMaxLanes;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return row > 0 ? row - 1 : kNoLane;
    case 0x143: return lane > 31 ? 31 : kNoLane;
    default: return std::nullopt;
  }
}

// A pattern is a permutation of each four lanes, a rotation, or three masks for the lane's number.
std::optional<unsigned> swizzle_source(uint64_t pattern, unsigned lane) {
  pattern &= 0xffff;
  const unsigned half = lane & 32;
  const unsigned low = pattern & 31;
  const unsigned middle = pattern >> 5 & 31;
  if (pattern < 0x8000) return half | (((lane & low) | middle) ^ (pattern >> 10));
  if (pattern < 0xc000) return dpp_source(pattern & 0xff, lane);
  if (pattern >= 0xe000) return std::nullopt;
  const unsigned rotated = (pattern & 0x400) != 0 ? lane - middle : lane + middle;
  return half | (lane & low) | (rotated & ~low & 31);
}

class Wave {
 public:
  explicit Wave(std::span<WorkItem* const> active) : active_(active) {
    for (WorkItem* item : active) lanes_[item->lane()] = item;
  }

  void run(Op op, WorkItem& item) const {
    const unsigned lane = item.lane();
    const auto word = [&item](size_t index) { return item.operand(index)[0]; };
    const unsigned last_lane = item.wave_size() - 1;
    switch (op) {
      case Op::wave_barrier: break;
      case Op::ballot:
        item.result()[0] = ballot() & low_bits(item.body().type(item.instruction()).width());
        break;
      case Op::inverse_ballot: item.result()[0] = word(0) >> lane & 1; break;
      case Op::readfirstlane: read(item, 0, active_.front()->lane()); break;
      case Op::readlane: read(item, 0, word(1) & last_lane); break;
      case Op::writelane: read(item, (word(1) & last_lane) == lane ? 0 : 2, lane); break;
      case Op::ds_bpermute: read(item, 1, word(0) / 4 & last_lane); break;
      case Op::ds_permute: read(item, 1, last_sender_to(lane, last_lane)); break;
      case Op::ds_swizzle: read(item, 0, known(item, swizzle_source(word(1), lane))); break;
      case Op::permlane64: read(item, 0, (lane ^ 32) & last_lane); break;
      case Op::update_dpp: {
        const bool is_enabled =
            (word(3) >> lane / kRowLanes & word(4) >> lane % kRowLanes / 4 & 1) != 0;
        const unsigned source = known(item, dpp_source(word(2), lane));
        read_or_keep(item, is_enabled ? source : kNoLane, is_enabled && word(5) != 0);
        break;
      }
      case Op::permlane16:
      case Op::permlanex16: {
        const unsigned column = lane % kRowLanes;
        const unsigned row = (lane - column) ^ (op == Op::permlanex16 ? kRowLanes : 0);
        read_or_keep(item, row + ((word(2) | word(3) << 32) >> 4 * column & 15), word(5) != 0);
        break;
      }
      default: known(item, std::nullopt);
    }
  }

 private:
  static unsigned known(const WorkItem& item, std::optional<unsigned> source) {
    if (source) return *source;
    fail(item.body().location(item.instruction()),
         "the interpreter does not know this way to move data across lanes");
  }

  uint64_t ballot() const {
    uint64_t mask = 0;
    for (const WorkItem* item : active_) mask |= item->operand(0)[0] << item->lane();
    return mask;
  }

  unsigned last_sender_to(unsigned lane, unsigned last_lane) const {
    unsigned sender = kNoLane;
    for (const WorkItem* item : active_) {
      if ((item->operand(0)[0] / 4 & last_lane) == lane) sender = item->lane();
    }
    return sender;
  }

  void read(WorkItem& item, size_t operand, unsigned source) const {
    std::ranges::fill(item.result(), 0);
    if (lanes_[source] != nullptr)
      std::ranges::copy(lanes_[source]->operand(operand), item.result().begin());
  }

  // For operations on (old value, source value, ...).
  void read_or_keep(WorkItem& item, unsigned source, bool zeroes_if_missing) const {
    const bool keeps = lanes_[source] == nullptr && !zeroes_if_missing;
    read(item, keeps ? 0 : 1, keeps ? item.lane() : source);
  }

  std::span<WorkItem* const> active_;
  std::array<WorkItem*, kMaxLanes + 1> lanes_{};  // The last is kNoLane.
};

}  // namespace

void run_cross_lane(std::span<WorkItem* const> active) {
  const Wave wave(active);
  for (WorkItem* item : active) wave.run(item->body().op(item->instruction()), *item);
}

}  // namespace wk::interp
