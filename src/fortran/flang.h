// Asks Flang's driver which commands it would run for a command line, and adapts them.
#pragma once

#include "fortran/process.h"

namespace wk::fortran {

// WAVEKILN_FLANG, or else flang-22, with these arguments.
Words flang_command(const Words& arguments);

struct Job {
  enum class Kind : uint8_t { compile, link, other };

  Kind kind = Kind::other;
  Words words;

  bool has(std::string_view word) const;
  std::string& output();

  // Of a compile job.
  const std::string& source() const { return words.back(); }
  Words front_end(const std::string& fir_path) const;
  Words back_end() const;  // It reads LLVM IR from its standard input.

  // Of a link job: the files that it names, and the static libraries that it finds.
  std::vector<std::filesystem::path> input_files() const;
  std::filesystem::path find_library(const std::string& name) const;  // Empty if it finds none.
};

// The driver's own warnings and errors are shown.
std::vector<Job> plan_jobs(const Words& arguments);

// Loading Flang takes as long as reading a small source, so the first front end is started before
// its flags are known.
class FrontEnds {
 public:
  explicit FrontEnds(const Words& arguments);
  Process& start(const Words& command);

 private:
  std::optional<Process> process_;
  bool is_waiting_;
};

// As the driver prints it for -v, where CMake finds the libraries.
std::string spell_command(const Words& command);

}  // namespace wk::fortran
