// Keeps track of which bytes are current on the host, on the device, or on both.
#pragma once

#include <boost/icl/interval_set.hpp>
#include <map>
#include <vector>

#include "device/accelerator.h"
#include "launch/abi.h"
#include "runtime/descriptor.h"

namespace wk::runtime {

struct Traffic {
  uint64_t to_device = 0;
  uint64_t to_host = 0;
  uint64_t scalars = 0;  // Single values and a launch's own data, either way.
};

class Memory {
 public:
  // With `poisons`, a copy that goes stale is overwritten, so that any use of it shows.
  explicit Memory(bool poisons) : poisons_(poisons) {}
  void attach(device::Accelerator& device) { device_ = &device; }
  const Traffic& traffic() const { return traffic_; }

  // For host code.

  void acquire(Range range, launch::Use use);
  const Descriptor& acquire_descriptor(uintptr_t address, launch::Use use);
  void acquire_all();
  // All that foreign code could reach.
  void acquire_exposed();
  // It is new storage, whose contents need not go to the device and whose address nobody has.
  void mark_fresh(Range range);
  // Foreign code cannot reach it unless it is given the address. `bytes` may be kDescribed.
  void mark_owned(uintptr_t address, int64_t bytes) { owned_[address] = bytes; }
  void end(Range range);

  // For launches.

  bool has_data() const { return !current_.empty(); }
  bool is_on_device(Range range) const;
  bool is_newer_on_device(Range range) const;
  // Makes them all current on the device, and may move any data there. Host code does not ask for
  // what is `transient`, so each must be withdrawn after the launch.
  void provide(std::span<const Range> ranges, std::span<const Range> transient = {});
  void provide_for_copy(Range source, Range target, bool fills_target);
  void withdraw(Range transient);
  device::Address address_of(uintptr_t address) const;
  void mark_written(Range range);

 private:
  using Interval = boost::icl::right_open_interval<uintptr_t>;
  using Ranges = boost::icl::interval_set<uintptr_t, std::less, Interval>;

  // The device's copy of a range.
  struct Mirror {
    uintptr_t end;
    device::Address allocation;
    device::Address start;
    unsigned misses = 0;  // Since the last launch that used it.
    // What the device was given of escaped bytes, so that only its changes are written back.
    std::vector<uint8_t> twin;
  };
  using Mirrors = std::map<uintptr_t, Mirror>;

  static void add(Ranges& ranges, Range range);
  static void remove(Ranges& ranges, Range range);
  static std::vector<Range> parts_in(const Ranges& ranges, Range range);
  static std::vector<Range> parts_outside(const Ranges& ranges, Range range);
  Mirrors::iterator first_mirror(Range range);
  // Calls `visit(mirror, part)` for each mirror's part of the range.
  template <class Visit>
  void for_each_mirror(Range range, Visit visit);

  void release_idle_mirrors(Range range);
  void reserve(Range range);
  void reserve_all(std::span<const Range> ranges);
  void upload(Range range);
  void download(Mirrors::value_type& mirror, Range range);
  void bring_back(Range range, launch::Use use);
  void count(uint64_t& total, uint64_t bytes);

  const bool poisons_;
  device::Accelerator* device_ = nullptr;
  Mirrors mirrors_;
  Ranges current_;  // On the device.
  Ranges newer_;    // And stale on the host.
  Ranges fresh_;
  Ranges escaped_;
  std::map<uintptr_t, int64_t> owned_;
  Traffic traffic_;
  bool counts_scalars_ = false;
};

}  // namespace wk::runtime
