// DPP: the first source of a VALU instruction comes from another lane.
#pragma once

#include <cstdint>

#include "sim/wave.h"

namespace wk::sim {

// Fills `moved` with the source, and returns the lanes that the instruction then writes.
uint64_t apply_dpp(Wave& wave, const Step& step, Row* moved);

}  // namespace wk::sim
