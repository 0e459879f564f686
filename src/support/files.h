// Whole files in and out. The path "-" is standard input or output.
#pragma once

#include <string>
#include <string_view>

namespace wk {

std::string read_file(const std::string& path);

// A regular file is replaced in one step, so a failure leaves the old one whole, or none. A device
// or a pipe is written in place.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace wk
