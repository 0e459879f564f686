#include "fir/block_graph.h"

#include "ir/builder.h"

namespace wk::fir {

// A body that has the region's edges and nothing else.
ir::Cfg graph_of(const mlir::Module& text, mlir::Region region) {
  ir::Body skeleton;
  ir::Builder builder(skeleton);
  std::vector<ir::BlockId> targets;
  for (const mlir::Block block : text.blocks_of(region)) {
    targets.clear();
    if (const mlir::Op last = text[block].last) {
      for (const mlir::Successor& successor : text[last].successors) {
        targets.push_back({text[successor.block].position});
      }
    }
    builder.move_to_end(skeleton.add_block());
    builder.emit_with_blocks(ir::Op::switch_br, ir::kVoid, {}, targets);
  }
  return ir::Cfg(skeleton);
}

}  // namespace wk::fir
