// An input and its name. Zero bytes follow the text, so a reader needs no test for its end.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace wk {

class Source {
 public:
  static constexpr size_t kPadding = 32;
  static constexpr size_t kMaxBytes = size_t{1} << 30;

  Source(std::string name, std::string_view text);
  // Maps a regular file, and reads anything else. "-" is standard input.
  explicit Source(const std::string& path);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }

 private:
  void adopt(std::string text);

  std::string name_;
  std::string_view text_;
  std::string copy_;  // Empty if the text is mapped.
};

}  // namespace wk
