// The differential fuzzer. Seeds run in a child process, which starts again only after a failure.
#include <getopt.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <functional>

#include "judges.h"
#include "support/error.h"
#include "support/files.h"

namespace wk::fuzz {
namespace {

constexpr const char* kUsage = R"(usage: differential FOLDER [options]

Runs seeded random kernels on the interpreter and, compiled, on the simulator, and compares them.
The seeds take the processors, optimization levels and register limits in turn. A kernel that fails
is shrunk and kept in FOLDER as SEED.ll, with its input as SEED.bin, and the exit status is then 1.

  --first N         the first seed (0)
  --count N         how many seeds (1000)
  --vulkan-every N  one seed in N also runs on Vulkan (0: none)
  --host-every N    one seed in N also runs through the host's clang (0: none)
  --most-failures N stop after so many (20)
  --keep            write each kernel to FOLDER as it is, and run none
)";
constexpr int kCpuSecondsForSeed = 120;

struct Settings {
  std::string folder;
  uint64_t first = 0;
  uint64_t count = 1000;
  uint64_t vulkan_every = 0;
  uint64_t host_every = 0;
  uint64_t most_failures = 20;
  bool only_writes = false;
};

Settings parse(int count, char** words) {
  Settings settings;
  const std::array numbers{&settings.first, &settings.count, &settings.vulkan_every,
                           &settings.host_every, &settings.most_failures};
  constexpr option kOptions[] = {{"first", 1},
                                 {"count", 1},
                                 {"vulkan-every", 1},
                                 {"host-every", 1},
                                 {"most-failures", 1},
                                 {"keep"},
                                 {}};
  for (int index = 0, found = 0; (found = getopt_long(count, words, "", kOptions, &index)) != -1;) {
    if (found != 0) misuse("{}", kUsage);
    char* end = nullptr;
    if (optarg != nullptr) *numbers[index] = std::strtoull(optarg, &end, 10);
    if (optarg != nullptr && *end != '\0') misuse("'{}' is no number", optarg);
    settings.only_writes |= optarg == nullptr;
  }
  if (optind + 1 != count) misuse("{}", kUsage);
  settings.folder = words[optind];
  return settings;
}

struct Failure {
  uint64_t number;
  std::string text;

  std::string_view kind() const { return std::string_view(text).substr(0, text.find(':')); }
};

// The first of these trials that fails, crashes or hangs.
std::optional<Failure> first_failure(uint64_t from, uint64_t to,
                                     const std::function<Trial(uint64_t)>& trial_of) {
  struct Report {
    uint64_t number;
    std::array<char, 2048> text;
  };
  static auto* report = static_cast<Report*>(
      mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  *report = {from};
  const pid_t child = fork();
  if (child == 0) {
    for (; report->number < to; ++report->number) {
      const itimerval limit{.it_value = {kCpuSecondsForSeed}};
      setitimer(ITIMER_PROF, &limit, nullptr);
      if (const auto text = judge(trial_of(report->number))) {
        text->copy(report->text.data(), report->text.size() - 1);
        break;
      }
    }
    _exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) fail({}, "cannot start a process");
  if (report->number == to) return std::nullopt;
  if (!WIFSIGNALED(status)) return Failure{report->number, report->text.data()};
  return Failure{report->number, WTERMSIG(status) == SIGPROF
                                     ? "hung"
                                     : fmt::format("crashed: {}", strsignal(WTERMSIG(status)))};
}

// Leaves out ever shorter runs of parts, as long as the same kind of failure stays.
void shrink(Trial& trial, Failure& failure) {
  const size_t parts = make_program(trial.recipe).parts;
  std::vector<bool>& omitted = trial.recipe.omitted = std::vector(parts, false);
  trial.on_vulkan &= !failure.text.starts_with("sim") && !failure.text.starts_with("host");
  trial.on_host &= failure.text.starts_with("host");
  for (size_t length = parts / 2 + 1; length > 0;) {
    bool has_shrunk = false;
    for (size_t end = parts; end > 0; end -= std::min(end, length)) {
      const std::vector<bool> before = omitted;
      std::fill(omitted.begin() + (end - std::min(end, length)), omitted.begin() + end, true);
      if (omitted == before) continue;
      const auto smaller = first_failure(0, 1, [&](uint64_t) { return trial; });
      if (smaller && smaller->kind() == failure.kind()) {
        failure.text = smaller->text;
        has_shrunk = true;
      } else {
        omitted = before;
      }
    }
    if (length > 1 || !has_shrunk) length /= 2;
  }
}

// Gives the number of lines.
size_t keep(const Trial& trial, const std::string& folder) {
  const Program program = make_program(trial.recipe);
  const std::string stem = fmt::format("{}/{}", folder, trial.recipe.seed);
  write_file(stem + ".bin", std::string(program.input.begin(), program.input.end()));
  write_file(stem + ".ll",
             fmt::format("; cp {0}.bin out.bin; wavekiln run {0}.ll {1} --kernel fuzz --grid {2} "
                         "--block {2} in:{0}.bin inout:out.bin u32:{3}\n{4}",
                         trial.recipe.seed, trial.flags(), kGroup, program.uniform, program.text));
  return std::ranges::count(program.text, '\n');
}

int run(const Settings& settings) {
  std::filesystem::create_directories(settings.folder);
  const auto trial_of = [&](uint64_t seed) {
    return Trial(seed, settings.vulkan_every, settings.host_every);
  };
  const uint64_t end = settings.first + settings.count;
  uint64_t seed = settings.first;
  if (settings.only_writes) {
    while (seed < end) keep(trial_of(seed++), settings.folder);
    return 0;
  }
  uint64_t failures = 0;
  while (seed < end && failures < settings.most_failures) {
    std::optional<Failure> failure = first_failure(seed, end, trial_of);
    seed = failure ? failure->number + 1 : end;
    if (!failure) break;
    ++failures;
    Trial trial = trial_of(failure->number);
    if (failure->text != "hung") shrink(trial, *failure);
    const size_t lines = keep(trial, settings.folder);
    fmt::print("seed {}, {} lines, {}: {}\n", failure->number, lines, trial.flags(), failure->text);
    std::fflush(stdout);
  }
  fmt::print("{} passed, {} failed\n", seed - settings.first - failures, failures);
  return failures > 0 ? 1 : 0;
}

}  // namespace
}  // namespace wk::fuzz

int main(int count, char** words) {
  try {
    return wk::fuzz::run(wk::fuzz::parse(count, words));
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
