// Where an operation came from, by its `loc(...)`.
#pragma once

#include "mlir/module.h"

namespace wk::mlir {

// The same as below for text that could not be parsed, from the next `loc(#alias)` after a place.
std::string origin_in_text(std::string_view text, Location place);

// The "file:line:column" in the `loc` of the operation at this place; empty if there is none.
std::string origin_of(const Module& module, Location operation);

// Adds a note with the source line of the operation that `error` is in, if the file gives one.
void note_origin(const Module& module, Error& error);

}  // namespace wk::mlir
