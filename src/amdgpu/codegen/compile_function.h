// The pipeline of one function.
#pragma once

#include "amdgpu/codegen/compile.h"
#include "amdgpu/codegen/module_plan.h"

namespace wk::amdgpu {

// What a function needs by itself, without its callees.
struct Resources {
  Frame frame;
  legalize::Placement placement;
  unsigned sgprs = 0;
  unsigned vgprs = 0;
  unsigned agprs = 0;
  unsigned vgpr_limit = 0;
  unsigned spilled_sgprs = 0;
  unsigned spilled_vgprs = 0;
};

// Fills in the function's symbol and its entry in `clobbers`, and frees its body. The private
// leaves that it calls are already compiled.
Resources compile_function(ir::GlobalId id, ir::Function& function, const ModulePlan& plan,
                           const CodegenOptions& options, std::span<RegisterSet> clobbers,
                           Program& program);

}  // namespace wk::amdgpu
