// Runs one program in several ways, and compares the results with the interpreter's.
#pragma once

#include <optional>
#include <string>

#include "driver/options.h"
#include "program.h"

namespace wk::fuzz {

// How the seed's program is made and run.
struct Trial {
  // One seed in `vulkan_every` also runs on Vulkan, and so on. Zero stands for none.
  Trial(uint64_t seed, unsigned vulkan_every, unsigned host_every);

  std::string flags() const;  // The options, as the command line spells them.

  Recipe recipe;
  driver::CompileOptions options;
  bool on_vulkan;
  bool on_host;
};

// What went wrong, if anything. Up to the first colon, the text is the kind of failure.
std::optional<std::string> judge(const Trial& trial);

// In host.cpp: compiles the kernel with the host's clang, and runs each work-item on a thread.
std::vector<uint8_t> run_on_host(const Program& program);

}  // namespace wk::fuzz
