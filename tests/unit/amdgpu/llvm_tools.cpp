#include "llvm_tools.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

namespace wk::test {
namespace {

namespace fs = std::filesystem;

std::string contents_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

int run(std::vector<std::string>& arguments, const fs::path& output, const fs::path& errors) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ) == 0)
    waitpid(child, &status, 0);
  posix_spawn_file_actions_destroy(&actions);
  return status;
}

// Reads a list like "0x01,0x02,0x03,0x04]".
std::vector<uint32_t> read_encoding(std::string_view bytes) {
  constexpr size_t kStride = std::string_view("0x00,").size();
  std::vector<uint32_t> words(bytes.size() / kStride / 4);
  for (size_t i = 0; i < words.size() * 4; ++i) {
    words[i / 4] |= std::stoul(std::string(bytes.substr(i * kStride, 4)), nullptr, 16) << i % 4 * 8;
  }
  return words;
}

}  // namespace

ToolResult run_llvm(std::vector<std::string> arguments, std::string_view input) {
  std::string name = fs::temp_directory_path() / "wavekiln-XXXXXX";
  const fs::path folder = mkdtemp(name.data());
  std::ofstream(folder / "INPUT", std::ios::binary) << input;
  const char* bin = std::getenv("WAVEKILN_LLVM_BIN");
  arguments[0] = fs::path(bin != nullptr ? bin : "/usr/lib/llvm-22/bin") / arguments[0];
  for (std::string& argument : arguments) {
    if (argument == "INPUT" || argument == "OUTPUT") argument = folder / argument;
  }
  const int status = run(arguments, folder / "OUTPUT", folder / "errors");
  ToolResult result{status, contents_of(folder / "OUTPUT"), contents_of(folder / "errors")};
  fs::remove_all(folder);
  return result;
}

std::vector<std::string> command_for(std::string program, const Target& target) {
  const bool is_llc = program == "llc";
  std::string features = fmt::format("-mattr=+wavefrontsize{}", target.wave_size());
  if (target.has(Feature::cu_mode)) features += ",+cumode";
  if (target.has(Feature::threadgroup_split)) features += ",+tgsplit";
  if (target.xnack() >= Setting::off)
    features += target.has(Feature::xnack) ? ",+xnack" : ",-xnack";
  return {std::move(program),
          fmt::format("-{}triple=amdgcn-amd-amdhsa", is_llc ? "m" : ""),
          fmt::format("-mcpu={}", target.name()),
          features,
          "INPUT",
          "-o",
          "OUTPUT"};
}

std::vector<std::vector<uint32_t>> assemble_lines(std::span<const std::string> lines,
                                                  const Target& target) {
  std::string text;
  for (size_t i = 0; i < lines.size(); ++i) text += fmt::format("line{}: {}\n", i, lines[i]);
  std::vector<std::string> command = command_for("llvm-mc", target);
  command.resize(command.size() - 2);  // After an error it would delete a named output.
  command.emplace_back("-show-encoding");

  constexpr std::string_view kEncoding = "; encoding: [";
  std::vector<std::vector<uint32_t>> words(lines.size());
  std::istringstream listing(run_llvm(command, text).output);
  size_t index = 0;
  for (std::string line; std::getline(listing, line);) {
    if (line.starts_with("line")) index = std::stoul(line.substr(4));
    const size_t found = line.find(kEncoding);
    if (found != std::string::npos)
      words[index] = read_encoding(line.substr(found + kEncoding.size()));
  }
  return words;
}

std::vector<Target> representative_targets() {
  std::set<InstructionSet> seen;
  std::vector<Target> targets;
  for (const Processor& processor : processors()) {
    if (!seen.insert(processor.instruction_set).second) continue;
    targets.push_back(Target::parse(processor.name));
    if (targets.back().wave_size() == 32)
      targets.push_back(Target::parse(processor.name, "+wavefrontsize64"));
  }
  return targets;
}

std::string target_test_name(const testing::TestParamInfo<Target>& test) {
  std::string name = fmt::format("{}_wave{}", test.param.name(), test.param.wave_size());
  if (test.param.has(Feature::cu_mode)) name += "_cumode";
  if (test.param.has(Feature::threadgroup_split)) name += "_tgsplit";
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace wk::test
