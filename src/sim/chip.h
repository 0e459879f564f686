// Processors, grouped by the hazards and errata that they share.
#pragma once

#include <cstdint>

#include "support/bits.h"
#include "target/target.h"

namespace wk::sim {

enum class Chip : uint8_t {
  gfx6,
  gfx7,
  gfx8,
  gfx9,
  gfx90a,
  gfx942,
  gfx950,
  gfx10_1,
  gfx10_3,
  gfx11_0,
  gfx11_5,
  gfx12,
};
using Chips = EnumSet<Chip>;

Chip chip_of(const Target& target);

}  // namespace wk::sim
