// Copies one iteration of a nest into a function that takes the block as its first argument.
#pragma once

#include "offload/block.h"
#include "opt/copier.h"

namespace wk::offload {

inline constexpr Value kBlockArgument{0};

enum Bound : uint8_t { kTrips, kLower, kStep, kBounds };

struct Dimension {
  const Loop* loop;
  uint64_t offset;  // In the block.

  int64_t offset_of(Bound which) const {
    return static_cast<int64_t>(offset + sizeof(int64_t) * which);
  }
};

class Iteration {
 public:
  // Loads what the nest takes from outside, at the emitter's place.
  Iteration(const Nest& nest, const Sharing& sharing, Block& block,
            std::span<const Dimension> dimensions, Emitter& emit, ir::Function& function,
            Value results, bool is_on_host);
  Value trips(size_t dimension) const { return bounds_[dimension][kTrips]; }

  // Splits a count into one from 0 for each dimension from `first` on.
  fir::Values split(Value count, size_t first) const;
  void emit(const fir::Values& counts);
  // After a host thread's last iteration.
  void add_in_partial_arrays();

 private:
  struct PartialArray {
    Value own;
    Value shared;
    Value bytes;
    ir::Type element;
    fir::Operator how;
  };

  void for_each_element(const PartialArray& array, const std::function<void(Value)>& visit);
  void add_partial_array(const SharedReduction& reduction);
  void stand_in(Value original, Value own);
  void import_operands(Value v);
  void import(Value v);
  Value copy_instruction(Value v);
  void straighten(BlockId next);
  void drop_outside_sources();
  Value narrow(Value index, ir::Type type);
  void carry_notes();
  Value widened(Value integer, int depth);
  void widen_subscripts();
  void allow_any_order();
  void make_plain(Value original);
  void make_atomic(Value original);

  const Nest& nest_;
  const Sharing& sharing_;
  Block& block_;
  const std::span<const Dimension> dimensions_;
  const Procedure& procedure_;
  const ir::Body& from_;
  Emitter& emit_;
  ir::Function& function_;
  opt::Copier copier_;
  tsl::robin_set<uint32_t> imported_;
  std::vector<Value> changed_updates_;
  std::vector<PartialArray> partial_arrays_;
  tsl::robin_map<uint32_t, Value> indices_;  // By header.
  std::vector<std::array<Value, kBounds>> bounds_;
};

}  // namespace wk::offload
