#include "amdgpu/codegen/finish.h"

#include "amdgpu/codegen/finish/passes.h"

namespace wk::amdgpu {

// Each pass may count on what those before it have inserted, and none undoes their work: a later
// insertion only puts more distance between the two ends of a hazard.
void finish_code(Code& code, const Target& target, bool is_entry_point, bool optimize) {
  const Generation generation = target.generation();
  if (optimize && target.has(Feature::dual_issue)) pair_dual_issues(code);
  if (target.has(Feature::shift64_high_register_bug)) move_shift_amounts(code);
  insert_waits(code, target, is_entry_point);
  if (target.has(Feature::xnack)) break_replayed_clauses(code);
  if (generation < Generation::gfx10) return insert_wait_states(code, target);
  insert_interlocks(code, target, is_entry_point);
  if (optimize) insert_hints(code, target);
}

}  // namespace wk::amdgpu
