#include "support/files.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include <cstdio>
#include <filesystem>
#include <list>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/uninterrupted.h"

namespace wk {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;

// The file that `path` leads to, which need not exist. Replacing that one keeps the links to it.
fs::path follow_links(fs::path path) {
  constexpr int kMaxLinks = 40;
  for (int i = 0; i < kMaxLinks; ++i) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

// Creates a file beside `destination`, and gives its name.
int create_temporary(const fs::path& destination, fs::path& name) {
  for (unsigned attempt = 0;; ++attempt) {
    name = destination.parent_path() / fmt::format(".wavekiln-{}-{}", getpid(), attempt);
    const int number = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kNewFileMode);
    if (number >= 0 || errno != EEXIST) return number;
  }
}

bool is_standard_output(const struct stat& file) {
  struct stat output{};
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev &&
         output.st_ino == file.st_ino;
}

// A file beside its destination, which is removed unless it takes that one's place.
class Replacement {
 public:
  explicit Replacement(const std::string& path)
      : destination_(follow_links(path)),
        file_(create_temporary(destination_, name_), "write", path) {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    if (!name_.empty()) unlink(name_.c_str());
  }

  void write(const Output& output) const {
    if (struct stat old{}; output.mode || stat(destination_.c_str(), &old) == 0)
      file_.check(fchmod(file_.number(), output.mode.value_or(old.st_mode) & ACCESSPERMS) == 0);
    file_.write_all(output.bytes);
  }
  void take_place() {
    file_.check(std::rename(name_.c_str(), destination_.c_str()) == 0);
    name_.clear();
  }

 private:
  fs::path destination_;
  fs::path name_;
  Descriptor file_;
};

// False, with nothing written, for a regular file or a new one.
bool write_in_place(const Output& output) {
  const auto& [path, bytes, mode] = output;
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  const bool is_output = path == "-" || (exists && is_standard_output(old));
  if (!is_output && (exists ? S_ISREG(old.st_mode) : errno == ENOENT)) return false;
  Descriptor(is_output ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_CLOEXEC), "write",
             path)
      .write_all(bytes);
  return true;
}

}  // namespace

bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         strncasecmp(path.end() - extension.size(), extension.data(), extension.size()) == 0;
}

std::string read_file(const std::string& path, size_t limit) {
  const Descriptor file = Descriptor::for_reading(path);
  if (file.regular_file_size().value_or(0) <= limit) {
    if (std::string bytes = file.read_all(limit); bytes.size() <= limit) return bytes;
  }
  fail({}, "'{}' is larger than the limit of {} bytes", path, limit);
}

void write_files(std::span<const Output> outputs) {
  // A pipe may block for good, so it is written while an interrupt still works.
  std::vector<const Output*> files;
  for (const Output& output : outputs) {
    if (!write_in_place(output)) files.push_back(&output);
  }
  const Uninterrupted guard;  // Temporary files go first.
  std::list<Replacement> replacements;
  for (const Output* file : files) replacements.emplace_back(file->path).write(*file);
  for (Replacement& replacement : replacements) replacement.take_place();
}

void write_file(const std::string& path, std::string_view bytes) {
  const Output output{path, bytes};
  write_files({&output, 1});
}

}  // namespace wk
