// From the IR to a SPIR-V 1.5 module for Vulkan 1.2, with an entry point for each kernel.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.h"
#include "target/target.h"

namespace wk::spirv {

// Uses up the module's function bodies. spirv/format/launch_abi.h says how the result is launched.
std::vector<uint32_t> compile_module(ir::Module& module, const Target& target);

}  // namespace wk::spirv
