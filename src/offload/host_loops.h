// How far out of its loops a request for data can be moved.
#pragma once

#include "analysis/loops.h"
#include "offload/hoister.h"

namespace wk::offload {

// An object of at most this size is always asked for whole.
inline constexpr int64_t kSmallObjectBytes = 256;

class HostLoops {
 public:
  // Where a request can go instead.
  struct Site {
    BlockId loop;
    Value position;  // The branch into the loop.
    Value trips;     // If given, the request is safe only when this is positive.
  };

  // `may_launch` is asked about each instruction.
  HostLoops(const Procedure& procedure, const std::function<bool(Value)>& may_launch);

  // For all of the place that `access` touches. None if it cannot leave a loop that is worth it.
  std::optional<Site> site_for(Value access, const Place& place) const;
  // Gives the place's root or descriptor at the site.
  Value hoist(Emitter& emit, const Site& site, Value value) const;

 private:
  struct Facts {
    bool may_launch = false;
    bool changes_descriptors = false;
    const Loop* note = nullptr;
  };

  void add_facts(Value v, Facts& facts);
  bool is_inside(BlockId loop, Value value) const;
  bool may_repeat(BlockId loop, Value value, bool runs_on_each_trip) const;
  bool can_leave(BlockId loop, const Place& place, bool runs_on_each_trip) const;

  const Procedure& procedure_;
  const ir::Body& body_;
  const ir::Cfg cfg_;
  std::optional<analysis::Loops> loops_;
  Table<BlockId, Facts> facts_;
  Table<Value, BlockId> homes_;  // Blocks are split when the requests go in.
  tsl::robin_map<uint32_t, std::vector<uint32_t>> scalar_writes_;  // Sorted positions of blocks.
};

}  // namespace wk::offload
