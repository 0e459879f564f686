#pragma once

#include "amdgpu/codegen/compile_function.h"

namespace wk::amdgpu {

// Gives each kernel's symbol its descriptor and arguments. `resources` is by symbol.
void describe_kernels(const ModulePlan& plan, std::span<const Resources> resources,
                      Program& program);

}  // namespace wk::amdgpu
