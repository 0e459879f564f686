// The command line of LLVM's llc, for `wavekiln llc` and `wavekiln-llc`.
#pragma once

#include <span>

#include "command_line.h"

namespace wk::cli {

// Nothing if it was a request for help or the version, which has then been answered.
std::optional<CommandLine> parse_llc_flags(std::span<const char* const> words);

}  // namespace wk::cli
