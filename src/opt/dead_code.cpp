#include "analysis/usage.h"
#include "opt/passes.h"

namespace wk::opt {

bool remove_dead_code(const ir::Module& /*module*/, ir::Function& function) {
  ir::Body& body = function.body;
  std::vector<ir::BlockId> blocks(body.block_count());
  for (uint32_t i = 0; i < blocks.size(); ++i) blocks[i].id = i;
  const analysis::Usage usage(body, blocks);
  // A global that is no longer named can go from the module.
  for (ir::Value v{body.argument_count()}; v.id < body.value_count(); ++v.id) {
    if (!usage.is_live(v) && body.op(v) == ir::Op::global_address) body.set_op(v, ir::Op::undef);
  }
  return false;
}

}  // namespace wk::opt
