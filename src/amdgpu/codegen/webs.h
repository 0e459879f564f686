// Coalescing. A web is a set of temporaries that get registers together: each has a slot, and the
// slots are consecutive registers. Operands of several dwords start the webs, and each copy whose
// two sides never hold different values at once joins two of them (Boissinot et al., 2009).
#pragma once

#include "amdgpu/codegen/intervals.h"

namespace wk::amdgpu {

struct Web {
  uint32_t first_list;  // In Intervals::lists, one for each slot.
  uint32_t parent;      // Itself, until it joins another.
  int16_t shift = 0;    // Its first slot, in the parent.
  uint8_t size = 1;
  uint8_t alignment = 1;
  uint8_t phase = 0;  // The first register, modulo the alignment.
  Bank bank;
  bool is_spill_temp;
};

class Webs {
 public:
  struct Place {
    uint32_t web;
    int slot;
  };

  Webs(const MachineFunction& function, Intervals& intervals, const Target& target);

  // A web is numbered like one of its temporaries.
  std::span<const uint32_t> roots() const { return roots_; }
  const Web& operator[](uint32_t web) const { return webs_[web]; }
  Place place(uint32_t temp) const { return {webs_[temp].parent, webs_[temp].shift}; }

  // Calls `visit(slot, range)`.
  template <class Visitor>
  void for_each_range(uint32_t web, Visitor visit) const {
    for (unsigned slot = 0; slot < webs_[web].size; ++slot) {
      for (uint32_t i = intervals_.lists[webs_[web].first_list + slot].first; i != kNoRange;
           i = intervals_.ranges[i].next) {
        visit(slot, intervals_.ranges[i]);
      }
    }
  }

 private:
  void tie_operands(const MachineFunction& function, const Target& target);
  void coalesce_copies(const MachineFunction& function);
  void join_accumulators(const MachineFunction& function);
  Place find(uint32_t temp);
  void try_to_join(uint32_t temp, uint32_t other);

  Intervals& intervals_;
  std::vector<Web> webs_;
  std::vector<uint32_t> roots_;
};

}  // namespace wk::amdgpu
