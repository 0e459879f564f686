// The passes of finish_code(), in their order. Each is described where it is defined.
#pragma once

#include "amdgpu/object/program.h"

namespace wk::amdgpu {

void pair_dual_issues(Code& code);
void move_shift_amounts(Code& code);
void insert_waits(Code& code, const Target& target, bool is_entry_point);
void break_replayed_clauses(Code& code);
void insert_wait_states(Code& code, const Target& target);
void insert_interlocks(Code& code, const Target& target, bool is_entry_point);
void insert_hints(Code& code, const Target& target);

}  // namespace wk::amdgpu
