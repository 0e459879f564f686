// The order and the dominators of a region's blocks.
#pragma once

#include "ir/cfg.h"
#include "mlir/module.h"

namespace wk::fir {

// Its blocks are numbered by their positions in the region, which has at least one.
ir::Cfg graph_of(const mlir::Module& text, mlir::Region region);

}  // namespace wk::fir
