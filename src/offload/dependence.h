// Which of a nest's indices each value in it varies with.
#pragma once

#include "offload/nest.h"

namespace wk::offload {

class Dependence {
 public:
  explicit Dependence(const Nest& nest);

  // Whether every index has a part in the address or in an equality that guards the write.
  bool varies_with_all(const Usage::Write& write) const;
  // Whether every index is a subscript, but for a fixed offset, so no two iterations meet there.
  bool is_distinct(Value pointer) const;
  // The dimension that most often gives a first subscript.
  size_t fastest_dimension() const;

 private:
  using Mask = uint32_t;  // A bit for each dimension.

  bool sweep();
  bool add(uint32_t key, Mask mask, tsl::robin_map<uint32_t, Mask>& masks);
  Mask mask_of(Value value) const;
  Mask contents_of(Value pointer) const;
  Mask equality_mask(Value condition, int depth) const;
  bool follows_index(Value subscript, int depth) const;

  const Nest& nest_;
  const Procedure& procedure_;
  const ir::Body& body_;
  const Mask all_;
  tsl::robin_map<uint32_t, Mask> values_;
  tsl::robin_map<uint32_t, Mask> contents_;  // Of scalars and descriptors that the nest writes.
  tsl::robin_map<uint32_t, Mask> guards_;    // By block: what all paths to it have tested.
};

}  // namespace wk::offload
