#include "driver/run_command.h"

#include "support/error.h"

namespace wk::driver {

void run_command(const RunOptions& options) {
  fail({}, "no device '{}' is built in", options.device);
}

}  // namespace wk::driver
