#include "fortran/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "support/error.h"
#include "support/source.h"

namespace wk::fortran {
namespace {

constexpr int kSignalStatus = 128;

volatile std::sig_atomic_t interrupt = 0;

}  // namespace

Process::Process(Words command, Pipe pipe) {
  if (interrupt != 0) throw ProcessFailure{kSignalStatus + interrupt};
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  std::array ends{-1, -1};
  if (pipe != Pipe::none && pipe2(ends.data(), O_CLOEXEC) != 0)
    fail({}, "cannot make a pipe: {}", std::strerror(errno));
  if (pipe == Pipe::to_input) std::swap(ends[0], ends[1]);
  const auto [ours, theirs] = ends;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (pipe != Pipe::none)
    posix_spawn_file_actions_adddup2(&actions, theirs,
                                     pipe == Pipe::to_input ? STDIN_FILENO : STDERR_FILENO);
  const int error = posix_spawnp(&id_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(theirs);
  if (pipe != Pipe::none) pipe_.emplace(ours, "talk to", command[0]);
  if (error != 0) fail({}, "cannot start '{}': {}", command[0], std::strerror(error));
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGTERM);
  waitpid(id_, nullptr, 0);
}

void Process::write(std::string_view input) const { pipe_->write_all(input); }

std::string Process::read() const { return pipe_->read_all(Source::kMaxBytes); }

int Process::wait() {
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) kill(id_, interrupt);
  id_ = 0;
  return WIFSIGNALED(status) ? kSignalStatus + WTERMSIG(status) : WEXITSTATUS(status);
}

void Process::finish() {
  if (const int status = wait()) throw ProcessFailure{status};
}

// An interrupt is passed on to the running program, whose failure then unwinds the build.
WorkFolder::WorkFolder() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { interrupt = signal; };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaction(signal, &action, nullptr);
  std::string name = std::filesystem::temp_directory_path() / "wavekiln-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    fail({}, "cannot create '{}': {}", name, std::strerror(errno));
  path_ = name;
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace wk::fortran
