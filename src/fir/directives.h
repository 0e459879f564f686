// The parts of custom forms that the table's words cannot say.
#pragma once

#include "mlir/dialect.h"

namespace wk::fir {

extern const std::span<const mlir::Directive> kDirectives;

}  // namespace wk::fir
