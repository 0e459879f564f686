// The program: files and exit statuses around the driver.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "command_line.h"
#include "driver/fir_input.h"
#include "driver/libraries.h"
#include "driver/pipeline.h"
#include "driver/spirv_input.h"
#include "fortran/build.h"
#include "heap.h"
#include "llc_flags.h"
#include "llvm/writer.h"
#include "spirv/text/text.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/parallel.h"

namespace wk::cli {
namespace {

// Text goes to standard output, and an object to the current folder under the input's name.
std::string output_path(const CommandLine& line) {
  using enum driver::OutputKind;
  if (!line.output.empty()) return line.output;
  const driver::OutputKind kind = line.compile.output;
  const bool is_object =
      line.command == Command::compile && (kind == hsaco || kind == obj || kind == spirv);
  if (!is_object || line.input == "-") return "-";
  return std::filesystem::path(line.input).stem().string() + (kind == obj     ? ".o"
                                                              : kind == spirv ? ".spv"
                                                                              : ".hsaco");
}

// Freeing the module would only cost time.
[[noreturn]] void process_module(const CommandLine& line, const Source& source) {
  ir::Module module = line.command == Command::compile ? driver::read_module(source, line.compile)
                                                       : driver::read_alone(source, line.compile);
  const std::string path = output_path(line);
  if (line.command == Command::compile) {
    const driver::Compilation compilation = driver::compile(module, line.compile);
    write_file(path, compilation.output);
    std::fputs(compilation.report.c_str(), path == "-" ? stderr : stdout);
  } else if (line.command != Command::check) {
    if (line.command == Command::opt) driver::run_passes(module, line.passes, line.compile);
    write_file(path, llvm::write_text(module));
  }
  if (std::fflush(stdout) != 0) fail({}, "cannot write the report");
  std::exit(EXIT_SUCCESS);
}

[[noreturn]] void process_fir(const CommandLine& line, const Source& source) {
  const fir::Program program = driver::read_fir(source, line.compile.format);
  if (line.command == Command::compile) {
    write_file(output_path(line), driver::compile_fir(program, line.compile));
  } else if (line.command == Command::print) {
    write_file(output_path(line), fir::print(program));
  } else if (line.command != Command::check) {
    fail({}, "FIR is host code, which only 'check', 'print' and 'compile' take");
  }
  std::exit(EXIT_SUCCESS);
}

// Whether the command needs no IR.
bool stays_spirv(const CommandLine& line) {
  return line.command == Command::check || line.command == Command::print ||
         (line.command == Command::compile && line.compile.output == driver::OutputKind::spirv);
}

void process_spirv(const CommandLine& line, const Source& source) {
  if (line.command == Command::compile) {
    const std::string path = output_path(line);
    if (line.output.empty() && path != "-" && has_extension(line.input, ".spv"))
      misuse("name the output with -o, to keep the input");
    return write_file(path, driver::compile(source, line.compile).output);
  }
  const spirv::Binary binary = driver::read_spirv(source, line.compile);
  if (line.command == Command::print) write_file(output_path(line), spirv::print_text(binary));
}

std::optional<CommandLine> parse_any_command_line(std::span<const char* const> words) {
  if (!words.empty() && std::string_view(words[0]).ends_with("llc"))
    return parse_llc_flags(words.subspan(1));
  if (words.size() > 1 && std::string_view(words[1]) == "llc")
    return parse_llc_flags(words.subspan(2));
  return parse_command_line(words.size(), words.data());
}

void execute(CommandLine& line, const Source& source) {
  const bool compiles = line.command == Command::compile || line.command == Command::run;
  const size_t size = source.text().size();
  prepare_heap(size, true);
  const Team team(compiles ? line.compile.threads : 1, [size] { prepare_heap(size, false); });
  line.compile.libraries = driver::open_libraries(line.libraries);
  const bool is_spirv = driver::is_spirv(source, line.compile.format);
  if (is_spirv && stays_spirv(line)) return process_spirv(line, source);
  if (!is_spirv && driver::is_fir(source, line.compile.format)) process_fir(line, source);
  if (line.command != Command::run) process_module(line, source);
  line.run.module = &source;
  line.run.compile = line.compile;
  driver::run_command(line.run);
}

// Build systems want one word for a compiler, so the link `wavekiln-fortran` does as well.
std::optional<std::vector<std::string>> fortran_words(std::vector<std::string> words) {
  const bool is_linked = !words.empty() && words[0].ends_with("wavekiln-fortran");
  if (!is_linked && (words.size() < 2 || words[1] != "fortran")) return std::nullopt;
  words.erase(words.begin(), words.begin() + (is_linked ? 1 : 2));
  return words;
}

}  // namespace
}  // namespace wk::cli

int main(int argc, char** argv) {
  using namespace wk;
  cli::tune_allocator();
  // A file that outgrows its limit then fails like a full disk, and is cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
  std::optional<Source> source;
  try {
    if (const auto words = cli::fortran_words({argv, argv + argc})) return fortran::build(*words);
    if (auto line = cli::parse_any_command_line({argv, argv + argc}))
      cli::execute(*line, source.emplace(line->input));
    return EXIT_SUCCESS;
  } catch (const std::exception&) {
    Error error = current_error();
    if (source) driver::note_origin(*source, error);
    std::fputs(render(error, source ? &*source : nullptr).c_str(), stderr);
    return static_cast<int>(error.kind);
  }
}
