// A plan's regions at one launch: where each is in the host's memory.
#pragma once

#include <unordered_map>

#include "launch/plan.h"
#include "runtime/memory.h"

namespace wk::runtime {

using Variables = std::unordered_map<std::string_view, void*>;

class Binding {
 public:
  struct Instance {
    uintptr_t base = 0;  // Null if it is absent or not allocated.
    Range range;         // Empty if the size is not known.
    const Descriptor* descriptor = nullptr;
  };

  // It reads descriptors, so it brings any that are newer on the device back first.
  Binding(const launch::Plan& plan, void* block, const Variables& variables, Memory& memory);

  const launch::Plan& plan() const { return plan_; }
  // Calls `visit(region, instance)` for each instance that the kernel needs on the device.
  template <class Visit>
  void for_each_mapped(Visit visit) const {
    for (size_t i = 0; i < instances_.size(); ++i) {
      if (!plan_.regions[i].is_mapped) continue;
      for (const Instance& instance : instances_[i]) {
        if (!instance.range.empty()) visit(plan_.regions[i], instance);
      }
    }
  }
  bool has_assumed_size() const;  // As a descriptor may say within SELECT RANK.
  // Whether running on the host would move data.
  bool favours_device() const;
  // An argument of the kind `value`. What does not exist reads as zero.
  void read(const launch::Argument& argument, uint8_t* to) const;
  std::vector<uint64_t> temporary_bytes() const;  // For one thread, aligned.
  // These two need the data to have been provided.
  uint64_t address_of(uint32_t region) const;
  std::vector<launch::TableEntry> table() const;

 private:
  Instance follow(const launch::Region& region, uintptr_t address) const;
  uint64_t address_of(const launch::Region& region, const Instance& instance) const;

  const launch::Plan& plan_;
  Memory& memory_;
  std::vector<std::vector<Instance>> instances_;
};

}  // namespace wk::runtime
