// Something that holds one module and runs its kernels.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wk::device {

using Extent = std::array<uint32_t, 3>;

enum class ArgumentKind : uint8_t { value, buffer, local };

struct Parameter {
  ArgumentKind kind = ArgumentKind::value;
  uint32_t size = 0;  // Of a value, with its padding.
  std::string name;   // Empty if it is not known.
};

// What a kernel asks of a launch.
struct Signature {
  std::vector<Parameter> parameters;
  uint32_t max_group_size = 1024;
  Extent required_group_size{};  // Zeros if there is none.
};

struct Argument {
  ArgumentKind kind = ArgumentKind::value;
  std::span<uint8_t> bytes;  // A value, or a buffer, which the kernel changes in place.
  uint32_t local_bytes = 0;
  bool is_null = false;  // Of a buffer or a local.
};

struct Grid {
  unsigned dimensions = 1;
  Extent grid{1, 1, 1};  // In work-items; the last group may be partial.
  Extent block{1, 1, 1};
  std::array<uint64_t, 3> offset{};
  uint32_t shared_bytes = 0;  // Of LDS for the variables that have no size.

  uint64_t groups() const {
    uint64_t count = 1;
    for (size_t axis = 0; axis < 3; ++axis)
      count *= (uint64_t{grid[axis]} + block[axis] - 1) / block[axis];
    return count;
  }
};

struct Launch : Grid {
  std::string kernel;
  std::vector<Argument> arguments;
};

struct Stats {
  uint64_t groups = 0;
  uint64_t waves = 0;  // This and the next are zero on a device that cannot count them.
  uint64_t wave_instructions = 0;
  uint64_t nanoseconds = 0;  // Of the kernel alone. Zero on a device without a clock.
};

class Device {
 public:
  virtual ~Device() = default;

  virtual std::vector<std::string> kernel_names() const = 0;
  // `kernel` is one of kernel_names().
  virtual Signature signature(std::string_view kernel) const = 0;
  // Runs the kernel to its end, or throws its fault. The launch fits the kernel's signature.
  virtual Stats launch(const Launch& launch) = 0;
};

}  // namespace wk::device
