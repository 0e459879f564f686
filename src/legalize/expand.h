// Replaces the operations that need control flow of their own.
#pragma once

#include "ir/module.h"
#include "target/target.h"

namespace wk::legalize {

// Whether one instruction does this atomicrmw.
using AtomicTest = bool (*)(const ir::Function&, ir::Type, AddressSpace, ir::MemoryAccess,
                            const Target&);

// Expands memcpy and its kin, atomics that the target lacks, frem, division of wide integers,
// byval arguments, and calls through a pointer, which run once for each distinct callee in a wave.
void expand_to_loops(const ir::Module& module, ir::Function& function, const Target& target,
                     AtomicTest has_atomic);

}  // namespace wk::legalize
