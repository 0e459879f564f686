// When each event last happened to each register: dense for look-ups, sparse for storing.
#pragma once

#include <cstdint>
#include <vector>

#include "amdgpu/codegen/finish/registers.h"

namespace wk::amdgpu {

// `Event` is an enumeration that ends with `count`. A stamp is a time on its user's clock, and zero
// is never. An urgency is a stamp made relative to the present: the higher, the more recent, and
// zero once the event no longer matters.
template <class Event>
class Scoreboard {
 public:
  struct Mark {
    uint16_t cell;
    uint16_t urgency;
  };

  uint32_t latest(Event event, Slots slots) const {
    uint32_t stamp = 0;
    for (unsigned slot = slots.first; slot < slots.end; ++slot)
      stamp = std::max(stamp, stamps_[cell_of(event, slot)]);
    return stamp;
  }

  void record(Event event, Slots slots, uint32_t stamp) {
    for (unsigned slot = slots.first; slot < slots.end; ++slot) raise(cell_of(event, slot), stamp);
  }

  // stamp_of(event, urgency) is the inverse of merge_into()'s urgency_of.
  template <class StampOf>
  void resume(const std::vector<Mark>& marks, StampOf stamp_of) {
    for (const uint16_t cell : used_cells_) stamps_[cell] = 0;
    used_cells_.clear();
    for (const Mark& mark : marks) raise(mark.cell, stamp_of(event_of(mark.cell), mark.urgency));
  }

  // Returns whether `marks` changed.
  template <class UrgencyOf>
  bool merge_into(std::vector<Mark>& marks, UrgencyOf urgency_of) {
    const auto urgency = [&](uint16_t cell) -> uint16_t {
      return urgency_of(event_of(cell), stamps_[cell]);
    };
    std::erase_if(used_cells_, [&](uint16_t cell) {
      if (urgency(cell) == 0) stamps_[cell] = 0;
      return stamps_[cell] == 0;
    });
    if (used_cells_.empty()) return false;

    bool changed = false;
    for (Mark& mark : marks) {
      is_marked_[mark.cell] = 1;
      changed |= urgency(mark.cell) > mark.urgency;
      mark.urgency = std::max(mark.urgency, urgency(mark.cell));
    }
    for (const uint16_t cell : used_cells_) {
      if (is_marked_[cell] != 0) continue;
      marks.push_back({cell, urgency(cell)});
      changed = true;
    }
    for (const Mark& mark : marks) is_marked_[mark.cell] = 0;
    return changed;
  }

  uint32_t latest_of_all() const {
    uint32_t stamp = 0;
    for (const uint16_t cell : used_cells_) stamp = std::max(stamp, stamps_[cell]);
    return stamp;
  }

 private:
  static constexpr unsigned kEvents = static_cast<unsigned>(Event::count);

  static unsigned cell_of(Event event, unsigned slot) {
    return static_cast<unsigned>(event) * kRegisterSlots + slot;
  }
  static Event event_of(unsigned cell) { return static_cast<Event>(cell / kRegisterSlots); }

  void raise(unsigned cell, uint32_t stamp) {
    if (stamps_[cell] == 0) used_cells_.push_back(cell);
    stamps_[cell] = std::max(stamps_[cell], stamp);
  }

  std::vector<uint32_t> stamps_ = std::vector<uint32_t>(kEvents * kRegisterSlots);
  std::vector<uint8_t> is_marked_ = std::vector<uint8_t>(kEvents * kRegisterSlots);
  std::vector<uint16_t> used_cells_;
};

}  // namespace wk::amdgpu
