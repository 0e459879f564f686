// The 8-bit floats. "fp8" has four bits of exponent and three of fraction, and "bf8" five and two.
#pragma once

#include <cstdint>

#include "target/target.h"

namespace wk::sim {

struct Float8 {
  // gfx942 has a bias one higher, no infinity, and -0 as its only NaN ("FNUZ"). Later chips follow
  // the Open Compute Project.
  static bool has_unsigned_zero(const Target& target);

  double decode(uint8_t bits) const;
  // Rounds to nearest even. What overflows becomes infinite, or NaN if the format has no infinity.
  uint8_t encode(double number) const;

  bool is_bf8;
  bool is_fnuz;
};

}  // namespace wk::sim
