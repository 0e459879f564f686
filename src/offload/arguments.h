// Gives a kernel the arguments that stand for the host's data.
#pragma once

#include "offload/regions.h"

namespace wk::offload {

// Replaces the kernel's one argument, the block, and fills in the plan's regions and arguments.
void pass_arguments(ir::Module& module, ir::GlobalId kernel, ir::GlobalId translate,
                    const Regions& regions, launch::Plan& plan);

}  // namespace wk::offload
