// The program's command line, parsed into plain data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "driver/options.h"
#include "driver/run_command.h"

namespace wk::cli {

enum class Command : uint8_t { compile, opt, check, print, run };

struct CommandLine {
  Command command = Command::check;
  std::string input;
  std::string output;  // Empty if not given.
  std::vector<std::string> passes;
  std::vector<std::string> libraries;
  driver::CompileOptions compile;
  driver::RunOptions run;
};

// Nothing if it was a request for help or the version, which has then been answered.
std::optional<CommandLine> parse_command_line(int argc, const char* const* argv);

}  // namespace wk::cli
