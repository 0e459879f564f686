#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "support/descriptor.h"
#include "support/error.h"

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

}  // namespace

std::string read_file(const std::string& path) {
  return Descriptor::for_reading(path).read_all(std::string().max_size() - 1);
}

void write_file(const std::string& path, std::string_view bytes) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  const bool is_absent = !exists && errno == ENOENT;
  if (path == "-" || (exists && is_standard_output(old))) {
    Descriptor(dup(STDOUT_FILENO), "write", path).write_all(bytes);
    return;
  }
  if (!is_absent && !S_ISREG(old.st_mode)) {
    Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC), "write", path).write_all(bytes);
    return;
  }

  const fs::path destination = follow_links(path);
  fs::path temporary;
  const Descriptor file(create_temporary(destination, temporary), "write", path);
  try {
    if (exists) file.check(fchmod(file.number(), old.st_mode & ACCESSPERMS) == 0);
    file.write_all(bytes);
    file.check(std::rename(temporary.c_str(), destination.c_str()) == 0);
  } catch (const Error&) {
    unlink(temporary.c_str());
    throw;
  }
}

}  // namespace wk
