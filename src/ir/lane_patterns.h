// The lane that each lane reads in update_dpp and ds_swizzle.
#pragma once

#include <cstdint>
#include <optional>

namespace wk::ir {

inline constexpr unsigned kMaxLanes = 64;
inline constexpr unsigned kNoLane = kMaxLanes;
inline constexpr unsigned kRowLanes = 16;

// Both give nothing for a pattern that they do not know.
std::optional<unsigned> dpp_source(uint64_t control, unsigned lane);
std::optional<unsigned> swizzle_source(uint64_t pattern, unsigned lane);

}  // namespace wk::ir
