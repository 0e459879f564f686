// The ways into a module's procedures, and what its runtime is told at start-up.
#pragma once

#include "offload/coherence.h"

namespace wk::offload {

// Host threads call copies of the module's procedures that never ask for data.
void call_plain_copies(ir::Module& module, std::span<const ir::GlobalId> kernels);

// A procedure that may launch keeps its name for a wrapper, which brings all data back for callers
// that know nothing of the device. Gives a function that registers the module with the runtime.
ir::GlobalId add_entries(ir::Module& module, const fir::Notes& notes, const Launchers& launchers,
                         std::span<const ir::GlobalId> variables, RuntimeCalls& runtime);

}  // namespace wk::offload
