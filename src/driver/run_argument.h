// One ARG of `wavekiln run`: "i32:7", "in:FILE" and so on.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "device/device.h"

namespace wk::driver {

class RunArgument {
 public:
  // Reads the file that `text` names, if it is an input.
  explicit RunArgument(std::string_view text);

  // The caller's own value or memory. A value is copied, and a buffer is changed in place.
  RunArgument(const device::Argument& given, size_t number);

  // What the device gets for `parameter`, the kernel's `number`th. It refers to this object.
  device::Argument bind(const device::Parameter& parameter, size_t number);

  // Adds a value to a block of push constants: a scalar at its alignment, and bytes as they come.
  void append_to(std::vector<uint8_t>& block) const;

  // Empty unless the argument is written back.
  const std::string& output_path() const { return output_path_; }
  std::string_view contents() const { return contents_; }

 private:
  void parse_scalar(std::string_view type_name, std::string_view value);
  void parse_hex(std::string_view digits);
  void parse_output(std::string_view description);
  void read_input(std::string_view path);
  uint64_t parse_size(std::string_view digits) const;
  [[noreturn]] void refuse(std::string_view reason) const;

  std::string text_;
  device::Argument argument_;
  std::string contents_;    // A value, or a whole file.
  bool is_aligned_ = true;  // Among push constants.
  size_t header_size_ = 0;
  std::string output_path_;
};

}  // namespace wk::driver
