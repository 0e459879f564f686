// The preheader gets a copy of the header's test, so the header becomes the end of the loop. Each
// trip then takes one branch fewer, and what the body always does is sure to happen at least once.
#include <algorithm>

#include "opt/duplicate.h"
#include "opt/loop_form.h"

namespace wk::opt {

constexpr unsigned kMaxHeader = 16;

bool rotate_loops(const ir::Module& /*module*/, ir::Function& function, const LoopForm& form) {
  ir::Body& body = function.body;
  std::vector<ir::BlockId> headers;
  for (const ir::BlockId header : form.loops.order()) {
    if (!form.loops.is_header(header)) continue;
    const auto leaves = [&](ir::BlockId block) {
      return std::ranges::any_of(body.successors(block), [&](ir::BlockId next) {
        return !form.loops.contains(header, next);
      });
    };
    if (body.op(body.terminator(header)) == ir::Op::cond_br && leaves(header) &&
        !leaves(form.latch(header)) && can_duplicate(body, header, kMaxHeader))
      headers.push_back(header);
  }
  std::vector<Duplicate> duplicates;
  for (const ir::BlockId header : headers) {
    duplicate_block(body, header, form.preheader(header), duplicates);
    body.set_flags(body.terminator(header), body.flags(body.terminator(form.latch(header))));
  }
  repair_ssa(body, duplicates);
  return !headers.empty();
}

}  // namespace wk::opt
