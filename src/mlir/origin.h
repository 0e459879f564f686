// Where an operation came from, by its `loc(...)`.
#pragma once

#include "mlir/module.h"

namespace wk::mlir {

// Adds a note with the source line of the operation that `error` is in, if the file gives one.
void note_origin(const Module& module, Error& error);

}  // namespace wk::mlir
