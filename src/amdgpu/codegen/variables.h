#pragma once

#include "amdgpu/codegen/module_plan.h"

namespace wk::amdgpu {

// Turns a variable's initializer into its symbol's bytes and relocations.
void define_variable(const ir::Global& variable, const ModulePlan& plan, Symbol& symbol);

}  // namespace wk::amdgpu
