#include "fortran/flang.h"

#include <algorithm>
#include <iomanip>
#include <span>
#include <sstream>

#include "support/error.h"

namespace wk::fortran {
namespace {

namespace fs = std::filesystem;

bool makes_code(const std::string& word) {
  return word == "-emit-obj" || word == "-S" || word == "-emit-llvm" || word == "-emit-llvm-bc";
}

bool looks_like_source(const std::string& word) {
  const std::string suffix = fs::path(word).extension();
  return !word.starts_with('-') && (suffix.starts_with(".f") || suffix.starts_with(".F"));
}

// A front-end job ends with `-x LANGUAGE FILE`.
Job::Kind kind_of(const Job& job) {
  const Words& words = job.words;
  if (job.has("-fc1")) {
    const bool is_fortran = words.size() > 3 && words.end()[-2].starts_with("f95");
    return is_fortran && std::ranges::any_of(words, makes_code) ? Job::Kind::compile
                                                                : Job::Kind::other;
  }
  return job.has("elf_x86_64") && !job.has("-r") ? Job::Kind::link : Job::Kind::other;
}

// The values of a linker's option, joined to it or not.
Words values_of(const Words& words, std::string_view option) {
  Words values;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with(option)) continue;
    values.push_back(*word == option && word + 1 != words.end() ? word[1]
                                                                : word->substr(option.size()));
  }
  return values;
}

}  // namespace

Words flang_command(const Words& arguments) {
  const char* named = std::getenv("WAVEKILN_FLANG");
  Words command{named != nullptr ? named : "flang-22"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

bool Job::has(std::string_view word) const { return std::ranges::count(words, word) != 0; }

std::string& Job::output() { return *std::find(words.rbegin(), words.rend(), "-o").base(); }

// Array syntax becomes loops only from -O1 on, and those are what can run on the device.
Words Job::front_end(const std::string& fir_path) const {
  Job job = *this;
  job.output() = fir_path;
  std::ranges::replace_if(job.words, makes_code, "-emit-fir");
  job.words.insert(job.words.end() - 3, {"-O2", "-mmlir", "-mlir-print-debuginfo"});
  return job.words;
}

Words Job::back_end() const {
  Words command(words.begin(), words.end() - 2);
  command.insert(command.end(), {"ir", "-"});
  return command;
}

fs::path Job::find_library(const std::string& name) const {
  for (const std::string& folder : values_of(words, "-L")) {
    std::error_code ignored;
    if (fs::exists(fs::path(folder) / name, ignored)) return fs::path(folder) / name;
  }
  return {};
}

std::vector<fs::path> Job::input_files() const {
  std::vector<fs::path> files;
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] != "-o") files.emplace_back(words[i]);
  }
  // The compiler's own libraries are large, and hold no kernels.
  const Words own(words.begin(), std::ranges::find(words, "-lflang_rt.runtime"));
  for (const std::string& name : values_of(own, "-l"))
    files.push_back(find_library(name.starts_with(':') ? name.substr(1) : "lib" + name + ".a"));
  std::erase_if(files, [](const fs::path& path) {
    std::error_code ignored;
    return !fs::is_regular_file(path, ignored);
  });
  return files;
}

std::vector<Job> plan_jobs(const Words& arguments) {
  Words command = flang_command(arguments);
  command.emplace_back("-###");
  Process driver(command, Process::Pipe::from_errors);
  std::istringstream text(driver.read());
  int status = driver.wait();
  std::vector<Job> jobs;
  while (text.peek() != EOF) {
    // A command's words each follow a space, in quotes. Other lines are messages, or the version.
    Job job;
    while (text.peek() == ' ' && text.ignore().peek() == '"')
      text >> std::quoted(job.words.emplace_back());
    std::string line;
    std::getline(text, line);
    if (line.find("error: ") != std::string::npos) status = std::max(status, EXIT_FAILURE);
    if (line.find("error: ") != std::string::npos || line.find("warning: ") != std::string::npos)
      fmt::print(stderr, "{}\n", line);
    job.kind = kind_of(job);
    if (!job.words.empty()) jobs.push_back(std::move(job));
  }
  if (status != 0) throw ProcessFailure{status};
  return jobs;
}

FrontEnds::FrontEnds(const Words& arguments)
    : is_waiting_(std::ranges::any_of(arguments, looks_like_source) &&
                  std::ranges::count(arguments, "-") == 0) {
  if (is_waiting_)
    process_.emplace(flang_command({"-fc1", "@/dev/stdin"}), Process::Pipe::to_input);
}

Process& FrontEnds::start(const Words& command) {
  if (!std::exchange(is_waiting_, false)) return process_.emplace(command);
  std::ostringstream flags;
  for (const std::string& word : std::span(command).subspan(2)) flags << std::quoted(word) << ' ';
  process_->write(flags.str());
  process_->end_input();
  return *process_;
}

std::string spell_command(const Words& command) {
  std::ostringstream text;
  for (const std::string& word : command) {
    text << ' ';
    if (&word != command.data() && word.find_first_of(" \"\\$") == std::string::npos) {
      text << word;
    } else {
      text << std::quoted(word);
    }
  }
  return std::move(text).str();
}

}  // namespace wk::fortran
