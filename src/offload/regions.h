// Finds the host's data that a kernel uses, by following each address back to where it came from.
#pragma once

#include <map>

#include "offload/unit.h"

namespace wk::offload {

// Shapes are numbered within their unit.
struct KnownVariable {
  const UnitVariable* variable;
  const Unit* unit;
};
using KnownVariables = std::map<std::string, KnownVariable, std::less<>>;

struct RegionUse {
  launch::Region region;
  const Unit* unit = nullptr;
  uint32_t shape = fir::kFlatShape;

  bool is_needed = false;
  bool is_sized = true;
};

// An instruction or a constant whose value the launch can give, or help to find.
struct Supplied {
  ir::Value value;
  uint32_t region;
  uint64_t offset = 0;
  bool is_looked_up = false;  // The kernel loads the host's address, and finds its own from that.
};

struct Regions {
  std::vector<RegionUse> regions;   // Parents first; the block is the very first.
  std::vector<Supplied> addresses;  // Of the regions.
  std::vector<Supplied> values;     // Loads of what the kernel does not change.
};

// All that the kernel calls has been inlined, but for math. Fails if an address cannot be followed.
Regions find_regions(const ir::Module& module, const ir::Body& kernel, const Unit& unit,
                     const UnitLoop& loop, const KnownVariables& variables);

}  // namespace wk::offload
