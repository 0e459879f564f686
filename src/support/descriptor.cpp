#include "support/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "support/error.h"

namespace wk {

Descriptor Descriptor::for_reading(const std::string& path) {
  return {path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC), "read", path};
}

Descriptor::Descriptor(int number, std::string_view verb, std::string path)
    : number_(number), verb_(verb), path_(std::move(path)) {
  check(number >= 0);
}

Descriptor::~Descriptor() { close(number_); }

std::optional<size_t> Descriptor::regular_file_size() const {
  struct stat status{};
  check(fstat(number_, &status) == 0);
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

std::string Descriptor::read_all(size_t limit) const {
  constexpr size_t kFirstCapacity = 4096;
  // One spare byte lets the read that finds the end of a regular file happen without growing.
  std::string bytes(std::min(regular_file_size().value_or(kFirstCapacity), limit) + 1, '\0');
  size_t size = 0;
  while (size <= limit) {
    if (size == bytes.size()) bytes.resize(std::min(2 * size, limit) + 1);
    const ssize_t count = read(number_, &bytes[size], bytes.size() - size);
    if (count == 0) break;
    check(count > 0 || errno == EINTR);
    size += std::max<ssize_t>(count, 0);
  }
  bytes.resize(size);
  return bytes;
}

void Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(number_, bytes.data(), bytes.size());
    check(count >= 0 || errno == EINTR);
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void Descriptor::check(bool succeeded) const {
  if (!succeeded)
    fail({}, "cannot {} '{}': {}", verb_, path_, std::generic_category().message(errno));
}

}  // namespace wk
