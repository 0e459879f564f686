// The passes that run on physical registers, once control flow is final.
#pragma once

#include "amdgpu/object/program.h"

namespace wk::amdgpu {

// Op::p_wait holds a set of these in `offset`. It waits until those earlier accesses are done, and
// vanishes where none is pending.
enum class Pending : uint8_t { vector_loads, vector_stores, local_accesses, scalar_loads };
using PendingSet = EnumSet<Pending, uint8_t>;

// Pairs VOPD halves, then inserts counted waits, clauses, hazard padding and s_delay_alu.
//
// Needs: no pseudo-instruction but p_wait and p_barrier (a workgroup barrier), and VALU
//        instructions in their shortest legal encoding. A call is s_swappc_b64 and a return is
//        s_setpc_b64; a function that is not an entry point starts by draining the counters.
void finish_code(Code& code, const Target& target, bool is_entry_point, bool optimize = true);

}  // namespace wk::amdgpu
