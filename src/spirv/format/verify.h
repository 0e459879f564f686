// Checks a module: its grammar, the order of its sections and blocks, that ids name the right kind
// of thing, and the types of its instructions. The first mistake is an Error at its location.
// Linear.
#pragma once

#include "spirv/format/binary.h"

namespace wk::spirv {

void verify(const Binary& binary);

}  // namespace wk::spirv
