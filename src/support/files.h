// Whole files in and out. The path "-" is standard input or output.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace wk {

// In either case, as some systems write names in capitals.
bool has_extension(std::string_view path, std::string_view extension);

// Fails on a file of more than `limit` bytes, if it can without reading it.
std::string read_file(const std::string& path, size_t limit = SIZE_MAX / 4);

struct Output {
  std::string path;
  std::string_view bytes;
  std::optional<unsigned>
      mode;  // Without one, a file keeps its permissions or gets the usual ones.
};

// Regular files are replaced only once all are written, so a failure or an interrupt leaves the old
// ones whole, or none. A device or a pipe is written in place.
void write_files(std::span<const Output> outputs);
void write_file(const std::string& path, std::string_view bytes);

}  // namespace wk
