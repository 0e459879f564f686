// A module on a device, for `wavekiln run` and the C API.
#pragma once

#include <map>
#include <memory>

#include "driver/launch_shape.h"
#include "driver/options.h"
#include "driver/run_argument.h"

namespace wk::driver {

class Runner {
 public:
  // `source` is an input, which is compiled, or a code object. It must outlive the runner.
  Runner(const Source& source, std::string device, CompileOptions options);

  // Runs the kernel to its end, or throws its fault.
  device::Stats launch(const LaunchRequest& request, std::span<RunArgument> arguments);

 private:
  std::unique_ptr<device::Device> open(const std::string& kernel) const;
  void check_kernel_exists(const device::Device& device, const std::string& kernel) const;

  const Source& source_;
  std::string device_name_;
  CompileOptions options_;
  std::map<std::string, std::unique_ptr<device::Device>> devices_;  // By kernel, or one for all.
};

}  // namespace wk::driver
