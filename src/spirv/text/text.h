// MLIR's spirv dialect, to and from the binary.
#pragma once

#include <string>

#include "spirv/format/binary.h"
#include "support/source.h"

namespace wk::spirv {

// The file is one spirv.module, or loose functions that are put into one. The result has not been
// verified; its locations are those of the text.
Binary parse_text(const Source& source);

// `binary` has been verified. Debug information is left out.
std::string print_text(const Binary& binary);

}  // namespace wk::spirv
