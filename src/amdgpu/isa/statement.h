// One instruction's text, cut into words.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/strings.h"

namespace wk::isa {

class Statement {
 public:
  Statement(std::string_view text, Location location);

  // Each of these removes what it returns.
  std::optional<std::string> take_operand();
  std::optional<std::string> take_option(std::string_view name);  // What follows "name:".
  bool take_flag(std::string_view name);
  std::string take_rest();

  std::string_view next_operand() const;  // Empty if there is none.
  bool mentions(std::string_view part) const { return text_.find(part) != std::string_view::npos; }
  void expect_end() const;

  // In any of C's notations.
  int64_t integer(std::string_view word) const;

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... arguments) const {
    wk::fail(location_, "in the inline assembly '{}': {}", text_,
             fmt::format(format, std::forward<Args>(arguments)...));
  }

 private:
  std::string_view text_;
  Location location_;
  std::vector<std::string> words_;
};

}  // namespace wk::isa
