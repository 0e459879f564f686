// A line on a terminal that says how far long work has come, and vanishes when the work ends.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>

namespace wk::device {

class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (is_shown_) std::fputs(kErase, stderr);
  }

  // `describe` gives the text, and is called only when it is due.
  void show(auto describe) {
    static const bool is_terminal = isatty(STDERR_FILENO) != 0;
    if (!is_terminal || Clock::now() < due_) return;
    // A line that wraps cannot be erased, so wrapping is off while it is written.
    std::fprintf(stderr, "%s\033[?7l%s\033[?7h", kErase, describe().c_str());
    is_shown_ = true;
    due_ = Clock::now() + std::chrono::milliseconds(250);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr const char* kErase = "\r\033[K";

  Clock::time_point due_ = Clock::now() + std::chrono::seconds(1);
  bool is_shown_ = false;
};

}  // namespace wk::device
