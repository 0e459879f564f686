// What the environment asks of a program.
#pragma once

#include <string>

namespace wk::runtime {

struct Settings {
  static Settings from_environment();

  std::string device;  // Empty for the best.
  std::string stats_file;
  bool checks = false;
  bool poisons = false;
  bool is_eager = false;  // Array syntax runs on the device wherever its data is.
  unsigned threads = 1;
  unsigned local_rank = 0;  // Among the MPI ranks on this machine.
};

}  // namespace wk::runtime
