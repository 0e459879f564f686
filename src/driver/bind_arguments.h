// Matches the command line's arguments with a kernel's parameters.
#pragma once

#include <deque>
#include <vector>

#include "driver/run_argument.h"

namespace wk::driver {

// Each parameter takes one argument, except in a shader: its push constants take all that follow
// the buffers, and the sizes of its buffers are passed unasked.
class BoundArguments {
 public:
  BoundArguments(std::span<RunArgument> given, const device::Signature& signature,
                 std::string_view kernel);

  // They refer to this object and to the given arguments.
  const std::vector<device::Argument>& arguments() const { return arguments_; }

 private:
  void add_push_constants(std::span<const RunArgument> values, uint32_t size);

  std::vector<device::Argument> arguments_;
  std::vector<uint8_t> push_constants_;
  std::deque<uint32_t> sizes_;
};

}  // namespace wk::driver
