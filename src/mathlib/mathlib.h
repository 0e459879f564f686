// Math functions for kernels, written as IR into the module that needs them. docs/math.md lists
// them.
#pragma once

#include "ir/module.h"

namespace wk::mathlib {

// Gives an internal definition to each function of libm, compiler-rt and Flang's runtime that the
// module declares with its x86-64 signature, and replaces the operations that a back end lacks or
// only approximates. It comes before inlining.
void supply(ir::Module& module);

// Replaces only the operations and intrinsics that no back end has, such as sin on f64.
void supply_missing_operations(ir::Module& module);
// Replaces only the intrinsics that are no operation of the IR, such as llvm.tan.
void supply_intrinsics(ir::Module& module);

}  // namespace wk::mathlib
