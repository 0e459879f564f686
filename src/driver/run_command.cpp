#include "driver/run_command.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "driver/runner.h"
#include "support/error.h"
#include "support/files.h"

namespace wk::driver {
namespace {

// A software driver runs kernels in this process, with no check of their addresses.
void report_crash(int /*signal*/) {
  constexpr std::string_view kMessage =
      "wavekiln: error: the kernel or the Vulkan driver crashed; --device sim finds a bad access\n";
  std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(static_cast<int>(Error::Kind::fault));
}

// Before the run, so that one bad path neither wastes it nor leaves some outputs without the rest.
void check_output_paths(const std::vector<RunArgument>& arguments, const std::string& stats_path) {
  namespace fs = std::filesystem;
  std::vector<fs::path> files;
  const auto check = [&](const std::string& path) {
    if (path.empty() || path == "-") return;
    std::error_code ignored;
    const fs::path file = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    if (fs::is_other(path, ignored)) return;  // A device or a pipe.
    if (fs::is_directory(file, ignored)) fail({}, "cannot write '{}': it is a folder", path);
    if (!fs::is_directory(file.parent_path(), ignored))
      fail({}, "cannot write '{}': its folder does not exist", path);
    if (std::ranges::count(files, file) != 0) misuse("'{}' is named as an output twice", path);
    files.push_back(file);
  };
  for (const RunArgument& argument : arguments) check(argument.output_path());
  check(stats_path);
}

std::string to_json(const device::Stats& stats) {
  return fmt::format(
      "{{\"groups\": {}, \"waves\": {}, \"wave_instructions\": {}{}}}\n", stats.groups, stats.waves,
      stats.wave_instructions,
      stats.nanoseconds != 0 ? fmt::format(", \"nanoseconds\": {}", stats.nanoseconds) : "");
}

}  // namespace

void run_command(const RunOptions& options) {
  std::vector<RunArgument> arguments(options.arguments.begin(), options.arguments.end());
  check_output_paths(arguments, options.stats_path);
  if (options.device == "vulkan") {
    for (const int signal : {SIGSEGV, SIGBUS}) std::signal(signal, report_crash);
  }
  Runner runner(*options.module, options.device, options.compile);
  const device::Stats stats = runner.launch(options.launch, arguments);

  std::vector<Output> outputs;
  for (const RunArgument& argument : arguments) {
    if (!argument.output_path().empty())
      outputs.push_back({argument.output_path(), argument.contents()});
  }
  const std::string json = to_json(stats);
  if (!options.stats_path.empty()) outputs.push_back({options.stats_path, json});
  write_files(outputs);
}

}  // namespace wk::driver
