// An open file descriptor. Every failure is an Error that names the file.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace wk {

class Descriptor {
 public:
  static Descriptor for_reading(const std::string& path);  // "-" is standard input.
  // Takes over the result of a call like open(), which may be its failure.
  Descriptor(int number, std::string_view verb, std::string path);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number() const { return number_; }
  std::optional<size_t> regular_file_size() const;
  // Stops as soon as it has more than `limit` bytes.
  std::string read_all(size_t limit) const;
  void write_all(std::string_view bytes) const;
  void check(bool succeeded) const;  // Reports errno.

 private:
  int number_;
  std::string_view verb_;
  std::string path_;
};

}  // namespace wk
