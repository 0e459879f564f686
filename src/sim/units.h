// The parts of a compute unit. Each returns the executor for an instruction of its own, having
// filled in its fields of the step, and null for any other.
#pragma once

#include <cstdint>
#include <utility>

#include "sim/step.h"

namespace wk::sim {

inline void ignore(Wave& /*wave*/, const Step& /*step*/) {}

Executor bind_control(Step& step, const Target& target);
Executor bind_scalar(Step& step, const Target& target);
Executor bind_memory(Step& step, const Target& target);
Executor bind_cross_lane(Step& step, const Target& target);
Executor bind_matrix(Step& step, const Target& target);
Executor bind_vector(Step& step, const Target& target);

// How far a movrel instruction moves its result and its source.
std::pair<uint32_t, uint32_t> relative_indices(const Step& step, uint32_t m0);

}  // namespace wk::sim
