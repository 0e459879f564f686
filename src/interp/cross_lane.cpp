#include "interp/cross_lane.h"

#include <algorithm>
#include <array>
#include <optional>

#include "ir/lane_patterns.h"

namespace wk::interp {
namespace {

using ir::dpp_source;
using ir::kMaxLanes;
using ir::kNoLane;
using ir::kRowLanes;
using ir::Op;
using ir::swizzle_source;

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
      case Op::mov_dpp8: read(item, 0, lane / 8 * 8 + (word(1) >> lane % 8 * 3 & 7)); break;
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
