// Where a place in LLVM IR came from, by its debug information. Only a failure asks, so the input
// is searched again, and reading it costs nothing.
#pragma once

#include <string>

#include "support/error.h"
#include "support/source.h"

namespace wk::llvm {

struct Origin {
  std::string global;  // The function or variable that the place is in; only for bitcode.
  std::string file;
  unsigned line = 0;  // 0 if there is none.
  unsigned column = 0;
};

// `source` is text or bitcode. What is missing or damaged gives an empty result.
Origin origin_of(const Source& source, Location location);

}  // namespace wk::llvm
