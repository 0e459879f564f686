// Computes, before a loop, a value that the loop computes anew on each trip.
#pragma once

#include <functional>

#include "offload/procedure.h"

namespace wk::offload {

class Hoister {
 public:
  using Test = std::function<bool(Value)>;

  // `may_repeat` is asked about each load and ptr_add inside. The loop changes no descriptor whose
  // snapshot a permitted load reads.
  Hoister(const Procedure& procedure, Test is_inside, Test may_repeat)
      : procedure_(procedure),
        is_inside_(std::move(is_inside)),
        may_repeat_(std::move(may_repeat)) {}

  bool can_hoist(Value value) const {
    int budget = kMaxInstructions;
    return can_hoist(value, budget);
  }
  Value hoist(Emitter& emit, Value value) const;

 private:
  static constexpr int kMaxInstructions = 200;

  bool can_hoist(Value value, int& budget) const;
  Value stand_in(Value value) const;

  const Procedure& procedure_;
  Test is_inside_;
  Test may_repeat_;
};

}  // namespace wk::offload
