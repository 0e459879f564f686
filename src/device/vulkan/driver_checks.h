// Small shaders that find out what a driver does where Vulkan gives no way to ask.
#pragma once

#include "device/vulkan/layout.h"

namespace wk::device::vulkan {

// Whether Fma rounds once, on f32 and on f64.
bool fuses_fma(Stream& stream);

// Older lavapipe gives all the loops of a work-item 65,535 iterations between them. After those,
// every loop silently ends after one. So on lavapipe the entry point ends with a short
// loop, which reports if it was cut short.
class LoopGuard {
 public:
  LoopGuard(Stream& stream, std::vector<Binding>& bindings);  // Adds its own to the rest.

  // The module to run in place of `module`, whose entry point is the function `entry`.
  std::vector<uint32_t> protect(const spirv::Binary& module, spirv::Id entry) const;
  void ask();    // Before the stream is finished.
  void check();  // After it.

 private:
  void reset();

  Stream& stream_;
  uint32_t binding_ = 0;
  Address report_ = 0;  // Zero where no guard is needed.
  uint8_t was_cut_ = 0;
};

}  // namespace wk::device::vulkan
