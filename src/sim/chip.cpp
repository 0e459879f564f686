#include "sim/chip.h"

namespace wk::sim {

Chip chip_of(const Target& target) {
  const std::string_view name = target.name();
  switch (target.generation()) {
    case Generation::gfx6: return Chip::gfx6;
    case Generation::gfx7: return Chip::gfx7;
    case Generation::gfx8: return Chip::gfx8;
    case Generation::gfx9:
      if (name == "gfx950") return Chip::gfx950;
      if (target.has(Feature::architected_flat_scratch)) return Chip::gfx942;
      return name == "gfx90a" ? Chip::gfx90a : Chip::gfx9;
    case Generation::gfx10:
      return name.starts_with("gfx101") || name == "gfx10-1-generic" ? Chip::gfx10_1
                                                                     : Chip::gfx10_3;
    case Generation::gfx11: return name.starts_with("gfx115") ? Chip::gfx11_5 : Chip::gfx11_0;
    default: return Chip::gfx12;
  }
}

}  // namespace wk::sim
