// A GPU whose memory lasts from one launch to the next.
//
// Operations take effect in the order of the calls. Only download() and finish() wait for the
// device, so they may throw the failure of an earlier launch. One thread calls at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace wk::device {

using Address = uint64_t;  // In the device's memory, where it may be offset. Never 0.

class Accelerator {
 public:
  static constexpr uint64_t kAlignment = 256;

  virtual ~Accelerator() = default;

  virtual std::string name() const = 0;
  // The target that its modules are compiled for: "vulkan", or a processor such as "gfx90a".
  virtual std::string target() const = 0;
  virtual bool is_software() const = 0;

  // Cheap enough for 100,000 small arrays, and for a large one at each step. The contents are junk.
  virtual Address allocate(uint64_t bytes) = 0;
  virtual void release(Address allocation) = 0;
  // A range lies within one allocation, at any alignment. `from` may change once the call returns.
  virtual void upload(Address to, std::span<const uint8_t> from) = 0;
  virtual void download(std::span<uint8_t> to, Address from) = 0;
  virtual void copy(Address to, Address from, uint64_t bytes) = 0;  // They do not overlap.

  // Gives the number of the module's only kernel. The module's bytes outlive the accelerator.
  virtual uint32_t load(std::span<const uint8_t> module) = 0;
  // A one-dimensional launch of whole groups of the kernel's required size. `arguments` holds the
  // explicit ones, each at its natural alignment; a pointer is an Address.
  virtual void launch(uint32_t kernel, uint32_t groups, std::span<const uint8_t> arguments) = 0;
  virtual void finish() = 0;
};

// Each fails with the reason if there is no such device. Of several equally good GPUs, `rank`
// takes one, modulo their number.
std::unique_ptr<Accelerator> open_hip(unsigned rank);
std::unique_ptr<Accelerator> open_vulkan(unsigned rank);
std::unique_ptr<Accelerator> open_simulator(std::string_view target);

}  // namespace wk::device
