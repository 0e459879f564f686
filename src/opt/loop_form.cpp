#include "opt/loop_form.h"

#include <algorithm>

#include "legalize/control_flow.h"

namespace wk::opt {

std::optional<LoopForm> LoopForm::of(ir::Body& body) {
  if (body.block_count() == 1) return std::nullopt;
  ir::Cfg cfg(body);
  if (!analysis::has_cycle(cfg) || !analysis::is_reducible(cfg)) return std::nullopt;
  analysis::Loops loops(body, cfg);
  if (legalize::add_preheaders_and_latches(body, cfg, loops)) {
    cfg = ir::Cfg(body);
    loops = analysis::Loops(body, cfg);
  }
  return LoopForm{std::move(cfg), std::move(loops)};
}

}  // namespace wk::opt
