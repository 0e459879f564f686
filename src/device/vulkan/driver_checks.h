// Small shaders that find out what a driver does where Vulkan gives no way to ask.
#pragma once

#include <optional>

#include "device/vulkan/job.h"

namespace wk::device::vulkan {

// Whether Fma rounds once, on f32 and on f64.
bool fuses_fma(const Gpu& gpu);

// Older lavapipe gives all the loops of a work-item 65,535 iterations between them. After those,
// every loop silently ends after one. So on lavapipe the entry point ends with a short
// loop, which reports if it was cut short.
class LoopGuard {
 public:
  LoopGuard(const Gpu& gpu, Job& job);  // After the job's other bindings.

  // The module to run in place of `module`, whose entry point is the function `entry`.
  std::vector<uint32_t> protect(const spirv::Binary& module, spirv::Id entry) const;
  void check() const;  // After the job has run.

 private:
  std::string_view device_name_;
  uint32_t binding_;
  std::optional<Buffer> report_;  // The number of iterations, then a flag.
};

}  // namespace wk::device::vulkan
