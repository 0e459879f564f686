#include "command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "support/error.h"
#include "support/threads.h"

namespace wk::cli {
namespace {

constexpr unsigned kMaxThreads = 1024;
constexpr unsigned kMaxRegisters = 512;
constexpr size_t kMaxDimensions = 3;

[[noreturn]] void usage_error(const std::string& text, const CLI::App& app) {
  const std::vector<CLI::App*> commands = app.get_subcommands();
  const std::string command = commands.empty() ? "" : commands.front()->get_name() + " ";
  throw Error(Error::Kind::usage, {}, fmt::format("{}; see 'wavekiln {}--help'", text, command));
}

// A comma-separated list that does not swallow the words after it.
template <class T>
CLI::Option* add_list(CLI::App& command, const char* name, std::vector<T>& items,
                      const char* help) {
  return command.add_option(name, items, help)->delimiter(',')->allow_extra_args(false);
}

void add_input(CLI::App& command, CommandLine& line) {
  command.add_option("input", line.input, "The module, or - for standard input")->required();
  command
      .add_option("--format", line.compile.format, "The input's format, if its name does not say")
      ->check(CLI::IsMember({"ll", "bc", "fir", "fir-2020", "fir-22", "spv", "mlir"}));
}

void add_output(CLI::App& command, CommandLine& line) {
  command.add_option("-o,--output", line.output, "Where to write, or - for standard output");
}

CLI::Option* add_target(CLI::App& command, driver::CompileOptions& options) {
  command.add_option("--features", options.features, "Features, such as +wavefrontsize64");
  return command.add_option("--target", options.target, "A target id, such as gfx90a:xnack-");
}

void add_code_generation(CLI::App& command, CommandLine& line) {
  driver::CompileOptions& options = line.compile;
  command.add_option("--link", line.libraries, "A library of LLVM IR, or the folder of ROCm's")
      ->allow_extra_args(false);
  command
      .add_option("--code-object-version", options.code_object_version,
                  "For a module that names none (default: 6)")
      ->check(CLI::Range(4, 6));
  command.add_option("-O", options.optimization, "The optimization level (default: 2)")
      ->check(CLI::Range(0, 3))
      ->take_last();
  command.add_option("--max-vgprs", options.max_vgprs, "Spill beyond this many VGPRs")
      ->check(CLI::Range(1U, kMaxRegisters));
  command.add_option("--max-sgprs", options.max_sgprs, "Spill beyond this many SGPRs")
      ->check(CLI::Range(1U, kMaxRegisters));
  command.add_option("--spec", options.specializations, "Set a specialization constant: ID=VALUE")
      ->allow_extra_args(false);
  command.add_flag("--verify", options.verify, "Run the back end's self-checks");
}

void add_compile(CLI::App& command, CommandLine& line) {
  add_output(command, line);
  add_target(command, line.compile)->required();
  using enum driver::OutputKind;
  const std::map<std::string, driver::OutputKind> kinds{
      {"hsaco", hsaco}, {"obj", obj}, {"asm", assembly}, {"llvm", llvm}, {"spirv", spirv}};
  command
      .add_option_function<std::string>(
          "--emit",
          [&line, kinds](const std::string& kind) { line.compile.output = kinds.at(kind); },
          "What to write (default: hsaco, or spirv for vulkan)")
      ->check(CLI::IsMember(kinds));
  add_code_generation(command, line);
  command.add_option("-j,--jobs", line.compile.threads, "Threads (default: one for each core)")
      ->check(CLI::Range(1U, kMaxThreads));
  command.add_flag("--report", line.compile.report,
                   "Print each kernel's registers, memory and occupancy");
}

void add_opt(CLI::App& command, CommandLine& line) {
  add_output(command, line);
  add_target(command, line.compile)->required();
  add_list(command, "--passes", line.passes, "Pass names, such as load-store-vectorizer")
      ->required();
}

void add_run(CLI::App& command, CommandLine& line) {
  driver::RunOptions& run = line.run;
  const CLI::Range size(uint32_t{1}, UINT32_MAX);
  command.add_option("--kernel", run.launch.kernel, "The kernel's name")->required();
  add_list(command, "--grid", run.launch.grid, "Work-items in all: X[,Y,Z]")
      ->required()
      ->check(size);
  add_list(command, "--block", run.launch.block, "Work-items in a group: X[,Y,Z]")->check(size);
  add_list(command, "--offset", run.launch.offset, "The first work-item's global id: X[,Y,Z]")
      ->check(CLI::Range(int64_t{0}, INT64_MAX));
  command.add_option("--device", run.device,
                     "Where to run: sim (the default), interp, vulkan or hip");
  command.add_option("--shared", run.launch.shared_bytes, "Bytes of dynamic LDS for each group");
  command.add_option("--stats", run.stats_path, "Write counts to this JSON file");
  add_target(command, line.compile);
  add_code_generation(command, line);
  command.add_option("arguments", run.arguments,
                     "One for each kernel argument: i32:7, f32:1.5, hex:0a00, in:FILE, inout:FILE, "
                     "out:FILE:BYTES, out:FILE.npy:f32:64x64, local:BYTES or null");
}

struct CommandSyntax {
  Command command;
  std::string_view name;
  const char* help;
  void (*add_options)(CLI::App&, CommandLine&);
};

constexpr CommandSyntax kCommands[] = {
    {Command::compile, "compile", "Compile a module", add_compile},
    {Command::opt, "opt", "Run passes and write LLVM IR", add_opt},
    {Command::check, "check", "Parse and verify a module", nullptr},
    {Command::print, "print", "Verify a module and write it", add_output},
    {Command::run, "run", "Run a kernel", add_run},
};

// Setting up every command's options would take as long as a small compilation.
void add_commands(CLI::App& app, std::string_view first_word, CommandLine& line) {
  const bool is_chosen = std::ranges::count(kCommands, first_word, &CommandSyntax::name) != 0;
  for (const CommandSyntax& syntax : kCommands) {
    if (is_chosen && syntax.name != first_word) continue;
    CLI::App& command = *app.add_subcommand(std::string(syntax.name), syntax.help);
    command.callback([&line, &syntax] { line.command = syntax.command; });
    add_input(command, line);
    if (syntax.add_options != nullptr) syntax.add_options(command, line);
  }
  if (is_chosen) return;
  app.add_subcommand("llc", "Compile with the flags of LLVM's llc");
  app.add_subcommand("fortran", "Build Fortran whose DO CONCURRENT loops run on a GPU");
}

}  // namespace

std::optional<CommandLine> parse_command_line(int argc, const char* const* argv) {
  CommandLine line;
  line.compile.threads = usable_cores();
  CLI::App app("Compiles LLVM IR for AMD GPUs, and runs it with or without one.", "wavekiln");
  app.set_version_flag("--version", "wavekiln " WAVEKILN_VERSION);
  app.require_subcommand(0, 1);
  add_commands(app, argc > 1 ? argv[1] : "", line);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    usage_error(error.what(), app);
  }
  if (app.get_subcommands().empty()) usage_error("a command is required", app);
  if (line.command == Command::compile && line.compile.target == driver::kHostTarget) {
    const bool is_chosen = app.get_subcommand("compile")->count("--emit") != 0;
    if (is_chosen && line.compile.output != driver::OutputKind::llvm) {
      usage_error("--target host writes only LLVM IR", app);
    }
    line.compile.output = driver::OutputKind::llvm;
  }
  if (line.command == Command::compile && line.compile.target == driver::kVulkanTarget &&
      app.get_subcommand("compile")->count("--emit") == 0) {
    line.compile.output = driver::OutputKind::spirv;
  }
  if (std::max({line.run.launch.grid.size(), line.run.launch.block.size(),
                line.run.launch.offset.size()}) > kMaxDimensions) {
    usage_error("--grid, --block and --offset take at most three numbers", app);
  }
  return line;
}

}  // namespace wk::cli
