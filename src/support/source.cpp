#include "support/source.h"

#include <sys/mman.h>

#include "support/descriptor.h"
#include "support/error.h"

namespace wk {
namespace {

void check_size(const std::string& name, size_t size) {
  if (size > Source::kMaxBytes) {
    fail({}, "'{}' is larger than the limit of {} MiB; split it", name, Source::kMaxBytes >> 20);
  }
}

}  // namespace

Source::Source(std::string name, std::string_view text) : name_(std::move(name)) {
  check_size(name_, text.size());
  std::string copy;
  copy.reserve(text.size() + kPadding);
  adopt(std::move(copy += text));
}

Source::Source(const std::string& path) : name_(path == "-" ? "<stdin>" : path) {
  const Descriptor file = Descriptor::for_reading(path);
  // Standard input may be a file that has been read in part.
  const size_t size = path == "-" ? 0 : file.regular_file_size().value_or(0);
  if (size == 0) {
    adopt(file.read_all(kMaxBytes));
    return;
  }
  check_size(name_, size);
  // The file is mapped over the start of zeroed memory, which supplies the padding.
  void* start = mmap(nullptr, size + kPadding, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  file.check(start != MAP_FAILED);
  if (mmap(start, size, PROT_READ, MAP_PRIVATE | MAP_FIXED | MAP_POPULATE, file.number(), 0) ==
      MAP_FAILED) {
    munmap(start, size + kPadding);
    file.check(false);
  }
  text_ = {static_cast<const char*>(start), size};
}

Source::~Source() {
  if (copy_.empty()) munmap(const_cast<char*>(text_.data()), text_.size() + kPadding);
}

void Source::adopt(std::string text) {
  const size_t size = text.size();
  check_size(name_, size);
  copy_ = std::move(text);
  copy_.append(kPadding, '\0');
  text_ = {copy_.data(), size};
}

}  // namespace wk
