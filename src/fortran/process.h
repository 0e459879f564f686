// Other programs, and the files that a build hands between them.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "support/descriptor.h"

namespace wk::fortran {

using Words = std::vector<std::string>;

// A program has failed, and has said why.
struct ProcessFailure {
  int status;
};

// If it is dropped unfinished, it is stopped.
class Process {
 public:
  enum class Pipe : uint8_t { none, to_input, from_errors };

  explicit Process(Words command, Pipe pipe = Pipe::none);
  Process(const Process&) = delete;
  ~Process();

  void write(std::string_view input) const;
  void end_input() { pipe_.reset(); }
  std::string read() const;  // To the end.
  int wait();                // Gives its exit status.
  void finish();

 private:
  pid_t id_ = 0;
  std::optional<Descriptor> pipe_;
};

// It goes when the build ends, even by an interrupt.
class WorkFolder {
 public:
  WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  ~WorkFolder();

  std::string path_for(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace wk::fortran
