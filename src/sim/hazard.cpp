#include "sim/hazard.h"

#include <utility>

namespace wk::sim {

Hazards::Hazards(const Target& target, const WaitCounters& counters) {
  add_gcn_hazards(target, counters, *this);
  add_matrix_hazards(target, *this);
  add_rdna_hazards(target, *this);
}

void Hazards::tell_awake(const Step& step) {
  if (step.woken_hazards == Step::kNotKnown) {
    step.woken_hazards = 0;
    for (size_t i = 0; i < all_.size(); ++i)
      step.woken_hazards |= (all_[i]->is_woken_by(step) ? 1U : 0U) << i;
  }
  for (const unsigned i : LanesOf(step.woken_hazards | std::exchange(awake_, 0))) {
    all_[i]->observe(step);
    awake_ |= (all_[i]->is_asleep ? 0U : 1U) << i;
  }
}

}  // namespace wk::sim
