// Compares what a launch does with a run of the same loop in order, on the host.
#pragma once

#include "runtime/binding.h"

namespace wk::runtime {

class Check {
 public:
  // Before the launch.
  Check(const launch::Kernel& kernel, const Binding& binding, Memory& memory);
  // After it. Fails at the first difference, and otherwise leaves the launch's results in place.
  void compare(void* block, int64_t iterations);

 private:
  struct Saved {
    const launch::Region* region;
    Binding::Instance instance;
    std::vector<uint8_t> bytes;
  };

  const launch::Kernel& kernel_;
  const Binding& binding_;
  Memory& memory_;
  std::vector<Saved> saved_;
  double scale_ = 0;  // The largest float that the loop uses.
};

}  // namespace wk::runtime
