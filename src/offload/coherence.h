// Makes host code ask for data before it uses it, so that data can stay on the device otherwise.
//
// Data moves to the device only at a launch. So a request holds until the next launch, or call that
// may launch, and is hoisted out of loops that have none. Every request is skipped unless a GPU is
// in use.
#pragma once

#include "offload/runtime_calls.h"

namespace wk::offload {

// For each function of the module, whether it may move data to the device.
using Launchers = Table<ir::GlobalId, uint8_t>;

Launchers find_launchers(ir::Module& module, fir::Notes& notes, const RuntimeCalls& runtime);

void keep_coherent(Procedure& procedure, const Launchers& launchers, RuntimeCalls& runtime);

}  // namespace wk::offload
