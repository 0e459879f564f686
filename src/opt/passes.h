// The passes that tidy unoptimized code. Each returns whether it changed the function.
//
// The legalizer folds, numbers and hoists arithmetic again once it is scalar, so these passes do
// what that cannot: they change memory into values, and reshape control flow.
#pragma once

#include "ir/module.h"

namespace wk::opt {

// Turns allocas that are only loaded, stored and copied into SSA values (SROA and mem2reg). The
// second form also takes small arrays with variable indices, which become selects.
bool promote_allocas(const ir::Module& module, ir::Function& function);
bool promote_indexed_allocas(const ir::Module& module, ir::Function& function);

// An array that is filled with constants and then only read becomes a variable of the module.
void extract_constant_tables(ir::Module& module, ir::GlobalId function);

// One sweep that folds constants, branches and trivial phis, numbers values, and forwards loads.
bool simplify(const ir::Module& module, ir::Function& function);

// Removes unreachable and empty blocks, joins chains of blocks, and turns short arms into selects.
// It reports only the changes that give simplify() more to do.
bool simplify_branches(const ir::Module& module, ir::Function& function);

// Sends a block that decides a later branch straight to where that branch will go.
bool thread_jumps(const ir::Module& module, ir::Function& function);

// Unrolls one level of the loops that have a constant trip count and are short, or index an alloca.
bool unroll_loops(const ir::Module& module, ir::Function& function);

// Accesses through flat pointers that can only come from one address space use that space.
bool infer_address_spaces(const ir::Module& module, ir::Function& function);

// Derives each of a run of products from the one before it.
bool reduce_strength(const ir::Module& module, ir::Function& function);

bool remove_dead_code(const ir::Module& module, ir::Function& function);

}  // namespace wk::opt
