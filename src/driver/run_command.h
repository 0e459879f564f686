// What `wavekiln run` is asked to do.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "driver/launch_shape.h"
#include "driver/options.h"
#include "support/source.h"

namespace wk::driver {

struct RunOptions {
  const Source* module = nullptr;  // IR or a code object.
  LaunchRequest launch;
  std::string device = "sim";
  std::string stats_path;
  std::vector<std::string> arguments;  // As typed: "i32:7", "in:FILE" and so on.
  CompileOptions compile;              // Its target is empty if not given.
};

void run_command(const RunOptions& options);

}  // namespace wk::driver
