// The program: files and exit statuses around the driver.
#include <malloc.h>

#include <cstdio>
#include <optional>

#include "command_line.h"
#include "driver/pipeline.h"
#include "support/diagnostic.h"

namespace wk::cli {
namespace {

void execute(CommandLine& line, const Source& source) {
  if (line.command != Command::run) {
    driver::read_module(source);
    return;
  }
  line.run.module = &source;
  line.run.compile = line.compile;
  driver::run_command(line.run);
}

}  // namespace
}  // namespace wk::cli

int main(int argc, char** argv) {
  using namespace wk;
  std::optional<Source> source;
  try {
    if (auto line = cli::parse_command_line(argc, argv)) {
      cli::execute(*line, source.emplace(line->input));
    }
    return 0;
  } catch (const Error& error) {
    std::fputs(render(error, source ? &*source : nullptr).c_str(), stderr);
    return static_cast<int>(error.kind);
  }
}
