// Replaces the operations that need control flow of their own.
#pragma once

#include "ir/builtins.h"
#include "ir/module.h"
#include "target/target.h"

namespace wk::analysis {
class Uniformity;
}

namespace wk::legalize {

struct LegalFunction;

// Whether one instruction does this atomicrmw.
using AtomicTest = bool (*)(const ir::Function&, ir::Type, AddressSpace, ir::MemoryAccess,
                            const Target&);

// Whether an instruction does this builtin. Without the test, none does.
using BuiltinTest = bool (*)(ir::Builtin, const Target&);

// Expands memcpy and its kin, atomics and builtins that the target lacks, frem, division of wide
// integers, byval arguments, and calls through a pointer, which run once for each distinct callee
// in a wave.
void expand_to_loops(const ir::Module& module, ir::Function& function, const Target& target,
                     AtomicTest has_atomic, BuiltinTest has_builtin = nullptr);

// Puts a loop around each buffer access that `legal`, the function's legal form, shows to have a
// divergent resource. If there is one, it returns true, and the function must be legalized again.
bool expand_divergent_buffers(const ir::Module& module, ir::Function& function,
                              const Target& target, const LegalFunction& legal,
                              const analysis::Uniformity& uniformity);

}  // namespace wk::legalize
