// Reads the bitcode of LLVM 14 to 22, with typed or opaque pointers.
//
// A place in it is the byte that a record starts in. As with text, ir::verify() must follow.
#pragma once

#include "ir/link.h"
#include "llvm/origin.h"

namespace wk::llvm::bitcode {

// The functions' bodies are read on the threads of the current Team.
ir::Module read(const Source& source);

// Reads only the tables, and each definition when it is asked for. `source` must outlive it.
std::unique_ptr<ir::Library> open_library(const Source& source);

Origin origin_of(const Source& source, Location location);

}  // namespace wk::llvm::bitcode
