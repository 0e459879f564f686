// What `wavekiln run` is asked to do.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "driver/options.h"
#include "support/source.h"

namespace wk::driver {

struct RunOptions {
  const Source* module = nullptr;  // IR or a code object.
  std::string kernel;
  std::vector<uint32_t> grid;    // One to three values, none of them zero.
  std::vector<uint32_t> block;   // The same, or empty if not given.
  std::vector<uint64_t> offset;  // Up to three values.
  uint32_t shared_bytes = 0;
  std::string device = "sim";
  std::string stats_path;
  std::vector<std::string> arguments;  // As typed: "i32:7", "in:FILE" and so on.
  CompileOptions compile;              // Its target is empty if not given.
};

void run_command(const RunOptions& options);

}  // namespace wk::driver
