#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "sim/fault.h"
#include "sim/step_cache.h"

namespace wk::sim {
namespace {

// Parts of the names of the opcodes that docs/simulator.md lists as not simulated.
constexpr auto kLeftOut = std::to_array<std::string_view>(
    {"smfmac",    "swmmac",     "f8f6f4",      "load_tr_", "_tr_b4", "_tr_b6", "_tr_b8",
     "scalef32",  "v_cvt_sr_",  "v_prng",      "v_cube",   "qsad",   "mullit", "screen_partition",
     "swaprel",   "condxchg",   "_ordered_",   "_fork",    "_join",  "s_rfe",  "s_endpgm_saved",
     "s_setkill", "s_setvskip", "s_get_waveid"});

bool is_simulated(Step& step, const Target& target) {
  try {
    bind(step, target);
    return true;
  } catch (const Unsupported&) {
    return false;
  }
}

TEST(Simulator, KnowsEveryOrdinaryOpcode) {
  for (unsigned number = 0; number < static_cast<unsigned>(isa::Op::p_copy); ++number) {
    const auto op = static_cast<isa::Op>(number);
    const auto processor = std::ranges::find_if(processors(), [&](const Processor& candidate) {
      return isa::is_available(op, Target::parse(candidate.name));
    });
    ASSERT_NE(processor, processors().end());
    const Target target = Target::parse(processor->name);
    Step step({.op = op}, target);
    const bool is_left_out = std::ranges::any_of(
        kLeftOut, [&](std::string_view part) { return contains(step.name, part); });
    EXPECT_NE(is_simulated(step, target), is_left_out) << step.name;
  }
}

}  // namespace
}  // namespace wk::sim
