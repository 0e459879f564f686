#include "fortran/build.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <deque>
#include <set>
#include <thread>

#include "fortran/flang.h"
#include "fortran/kernels.h"
#include "llvm/spelling.h"
#include "mlir/origin.h"
#include "offload/offload.h"
#include "support/files.h"
#include "target/target.h"

namespace wk::fortran {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUsage =
    R"(Usage: wavekiln fortran [flang's flags] [--offload=T,...] [--offload-report] FILE...

Builds Fortran whose DO CONCURRENT loops run on a GPU, or else on host threads.

  --offload=T,...    The GPUs to compile for: AMD processors and 'vulkan'; 'host' for none
  --offload-report   Says for each loop that it was offloaded, or why not

'flang-22 --help' lists the other flags.
)";

Words targets_in(std::string_view list) {
  Words targets;
  boost::split(targets, list, boost::is_any_of(","));
  std::erase(targets, "host");
  for (std::string& target : targets) {
    const std::string features = target.substr(std::min(target.find(':'), target.size()));
    if (target != "vulkan")
      target = fmt::format("{}{}", Target::parse(target, "").processor().name, features);
  }
  return targets;
}

// Leaves Flang's flags in `words`.
OffloadOptions take_options(Words& words) {
  OffloadOptions options;
  std::erase_if(words, [&](const std::string& word) {
    if (word.starts_with("--offload=")) {
      options.targets = targets_in(word.substr(word.find('=') + 1));
    } else if (word == "--offload-report") {
      options.reports = true;
    } else if (word.starts_with("--offload") || word.starts_with("-fopenmp-targets")) {
      misuse("unknown flag '{}'; --offload=gfx90a,vulkan names the GPUs", word);
    } else {
      // Kernels are found in object code, and the loops are ours to map.
      return word.starts_with("-flto") || word.starts_with("-fdo-concurrent-to-openmp");
    }
    return true;
  });
  return options;
}

class Build {
 public:
  Build(const Words& arguments, OffloadOptions options)
      : front_ends_(arguments),
        jobs_(plan_jobs(arguments)),
        options_(std::move(options)),
        is_verbose_(std::ranges::count(arguments, "-v") != 0) {}

  bool has_jobs() const { return !jobs_.empty(); }

  void run() {
    Job* const linker = jobs_.back().kind == Job::Kind::link ? &jobs_.back() : nullptr;
    if (linker != nullptr) read_units(*linker);
    for (Job& job : jobs_) {
      if (linker != nullptr && &job != linker && linker->has(job.output())) {
        const std::string object = folder_.path_for(fmt::format("{}.o", &job - jobs_.data()));
        std::ranges::replace(linker->words, std::exchange(job.output(), object), object);
      }
      if (is_last_step(job)) hold_back(job);
      if (job.kind == Job::Kind::compile) compile(job, linker != nullptr);
      if (job.kind == Job::Kind::link) add_runtime(job);
      if (job.kind == Job::Kind::compile) continue;
      finish_back_ends(0);
      Process(shown(job.words)).finish();
    }
    finish_back_ends(0);
    publish();
  }

 private:
  struct Product {
    std::string path;
    std::string draft;
  };

  bool is_last_step(Job& job) const {
    if (!job.has("-o") || job.output() == "-") return false;
    return std::ranges::none_of(std::span(jobs_).subspan(&job - jobs_.data() + 1),
                                [&](const Job& later) { return later.has(job.output()); });
  }

  // Flang and the linker write in place, so a failure or an interrupt would cost the old file.
  void hold_back(Job& job) {
    const std::string draft = folder_.path_for(fmt::format("product-{}", products_.size()));
    products_.push_back({std::exchange(job.output(), draft), draft});
  }

  void publish() const {
    std::deque<std::string> contents;
    std::vector<Output> outputs;
    for (const auto& [path, draft] : products_) {
      if (!fs::exists(draft)) continue;  // The linker may only have been asked for its version.
      outputs.push_back({path, contents.emplace_back(read_file(draft)),
                         static_cast<unsigned>(fs::status(draft).permissions())});
    }
    write_files(outputs);
  }

  Words shown(Words command) const {
    if (is_verbose_) fmt::print(stderr, "{}\n", spell_command(command));
    return command;
  }

  void finish_back_ends(size_t left_running) {
    for (; back_ends_.size() > left_running; back_ends_.pop_front()) back_ends_.front().finish();
  }

  // The back end loads while the front end works, and works while the next step does.
  void compile(const Job& job, bool will_link) {
    finish_back_ends(std::max(std::thread::hardware_concurrency(), 1U) - 1);
    const std::string fir_path = folder_.path_for("source.fir");
    Process& front_end = front_ends_.start(shown(job.front_end(fir_path)));
    Process& back_end = back_ends_.emplace_back(shown(job.back_end()), Process::Pipe::to_input);
    // If this program dies, the open quote keeps the back end from writing an empty object.
    back_end.write("source_filename = \"");
    front_end.finish();
    offload::Translation translation = translate(job, Source(fir_path));
    if (!will_link) give_early_verdicts(translation.unit, options_);
    back_end.write(llvm::quoted(job.source()).substr(1) + '\n' +
                   offload::write_host_code(translation, !will_link));
    back_end.end_input();
    units_.push_back(std::move(translation.unit));
  }

  static offload::Translation translate(const Job& job, const Source& text) {
    const bool may_hide_updates = !job.has("-fopenmp") && job.source() != "-" &&
                                  boost::icontains(Source(job.source()).text(), "$omp");
    try {
      const fir::Program program = fir::read(text, fir::Version::current);
      const std::string name = fmt::format("{:x}", std::hash<std::string_view>()(text.text()));
      return offload::translate(program, name, may_hide_updates);
    } catch (const Error& error) {
      const std::string where = mlir::origin_in_text(text.text(), error.location);
      fmt::print(stderr, "{}: error: {}\n", where.empty() ? job.source() : where, error.text);
      if (error.text.find("'omp.") != std::string::npos) {
        fmt::print(stderr,
                   "note: of OpenMP, only ATOMIC is supported; compile this file with flang-22, or "
                   "without -fopenmp\n");
      }
      throw ProcessFailure{static_cast<int>(error.kind)};
    }
  }

  // A shared library has compiled its own kernels.
  void read_units(const Job& linker) {
    std::set<fs::path> seen;
    for (const fs::path& file : linker.input_files()) {
      if (!seen.insert(fs::canonical(file)).second) continue;
      std::ranges::move(offload::find_units(Source(file).text(), file.string()),
                        std::back_inserter(units_));
    }
  }

  void add_runtime(Job& linker) {
    const fs::path runtime = fs::read_symlink("/proc/self/exe").parent_path().parent_path() /
                             "lib/libwavekiln_runtime.a";
    if (!fs::exists(runtime)) fail({}, "the runtime library '{}' is missing", runtime.string());
    const std::string kernels = folder_.path_for("kernels.o");
    write_file(kernels, compile_kernels(units_, options_));
    Words& words = linker.words;
    // The runtime's threads outlive dlclose().
    if (linker.has("-shared")) words.emplace_back("-znodelete");
    // Atomic directives need no library, though other objects may.
    if (linker.find_library("libomp.so").empty()) std::erase(words, "-lomp");
    words.insert(std::ranges::find(words, "-lflang_rt.runtime"),
                 {kernels, runtime, "--wrap=free", "--wrap=_FortranAStopStatement",
                  "--wrap=_FortranAStopStatementText"});
  }

  const WorkFolder folder_;
  FrontEnds front_ends_;
  std::vector<Job> jobs_;
  const OffloadOptions options_;
  const bool is_verbose_;
  std::deque<Process> back_ends_;
  std::vector<offload::Unit> units_;
  std::vector<Product> products_;
};

}  // namespace

int build(std::span<const std::string> arguments) {
  Words words(arguments.begin(), arguments.end());
  const auto has = [&](std::string_view flag) { return std::ranges::count(words, flag) != 0; };
  if (words.empty() || has("--help")) {
    fmt::print(words.empty() ? stderr : stdout, "{}", kUsage);
    return words.empty() ? static_cast<int>(Error::Kind::usage) : EXIT_SUCCESS;
  }
  OffloadOptions options = take_options(words);
  try {
    const bool only_asks = has("-###") || has("--version") || has("-fc1") ||
                           std::ranges::any_of(words, [](const std::string& word) {
                             return word.starts_with("-dump") || word.starts_with("-print-") ||
                                    word.starts_with("--print-");
                           });
    if (only_asks) return Process(flang_command(words)).wait();
    Build build(words, std::move(options));
    if (!build.has_jobs()) return Process(flang_command(words)).wait();
    build.run();
    return EXIT_SUCCESS;
  } catch (const ProcessFailure& failure) {
    return failure.status;
  }
}

}  // namespace wk::fortran
