// How every component reports a failure: by throwing an Error that the driver renders.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <vector>

namespace wk {

// A byte offset into the input. Lines and columns are counted only when an error is shown.
struct Location {
  static constexpr uint32_t kUnknown = ~uint32_t{0};
  uint32_t offset = kUnknown;

  constexpr bool known() const { return offset != kUnknown; }
};

class Error : public std::exception {
 public:
  // The values are the program's exit statuses.
  enum class Kind : uint8_t { input = 1, usage = 2, fault = 3, internal = 70 };

  struct Note {
    Location location;
    std::string text;
  };

  Error(Kind kind, Location location, std::string text)
      : kind(kind), location(location), text(std::move(text)) {}

  const char* what() const noexcept override { return text.c_str(); }

  Kind kind;
  Location location;
  std::string text;
  std::vector<Note> notes;
};

[[noreturn]] void throw_error(Error::Kind kind, Location location, fmt::string_view format,
                              fmt::format_args arguments);

// The input is wrong or unsupported.
template <class... Args>
[[noreturn]] void fail(Location location, fmt::format_string<Args...> format, Args&&... arguments) {
  throw_error(Error::Kind::input, location, format, fmt::make_format_args(arguments...));
}

// The command line is wrong.
template <class... Args>
[[noreturn]] void misuse(fmt::format_string<Args...> format, Args&&... arguments) {
  throw_error(Error::Kind::usage, {}, format, fmt::make_format_args(arguments...));
}

// A running kernel faulted or deadlocked.
template <class... Args>
[[noreturn]] void fault(fmt::format_string<Args...> format, Args&&... arguments) {
  throw_error(Error::Kind::fault, {}, format, fmt::make_format_args(arguments...));
}

// One of our own invariants is broken.
template <class... Args>
[[noreturn]] void bug(fmt::format_string<Args...> format, Args&&... arguments) {
  throw_error(Error::Kind::internal, {}, format, fmt::make_format_args(arguments...));
}

}  // namespace wk
