// How an instruction stops a kernel. The group that runs it adds where that happened.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace wk::sim {

struct Step;

struct Fault : std::runtime_error {
  explicit Fault(const std::string& cause, std::optional<unsigned> lane = std::nullopt,
                 const Step* earlier = nullptr)
      : std::runtime_error(cause), lane(lane), earlier(earlier) {}

  std::optional<unsigned> lane;  // None if the whole wave is at fault.
  const Step* earlier;           // The other instruction of a conflict.
};

// The simulator is at its limit; the kernel may well be right.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn, gnu::cold]] void wave_fault(fmt::format_string<Args...> format, Args&&... arguments) {
  throw Fault(fmt::format(format, std::forward<Args>(arguments)...));
}

template <class... Args>
[[noreturn, gnu::cold]] void lane_fault(unsigned lane, fmt::format_string<Args...> format,
                                        Args&&... arguments) {
  throw Fault(fmt::format(format, std::forward<Args>(arguments)...), lane);
}

template <class... Args>
[[noreturn, gnu::cold]] void conflict(const Step& earlier, fmt::format_string<Args...> format,
                                      Args&&... arguments) {
  throw Fault(fmt::format(format, std::forward<Args>(arguments)...), std::nullopt, &earlier);
}

}  // namespace wk::sim
