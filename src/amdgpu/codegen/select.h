// Instruction selection: from legal form to machine code over temporaries.
//
// One forward pass. A value goes to the scalar unit if all its operands are there. A pattern looks
// through operands that have no other use and leaves their instructions to remove_dead_code().
// Divergent control flow becomes changes of EXEC, and no block runs with an empty one.
#pragma once

#include "amdgpu/codegen/module_plan.h"
#include "analysis/uniformity.h"
#include "analysis/usage.h"
#include "ir/builtins.h"

namespace wk::amdgpu {

struct SelectionInput {
  const ModulePlan& plan;
  const Target& target;
  ir::GlobalId id;
  const ir::Function& function;
  const legalize::Placement& placement;
  const legalize::LegalFunction& legal;
  const ir::Cfg& cfg;
  const analysis::Loops& loops;
  const analysis::Usage& usage;
  const analysis::Uniformity& uniformity;
  std::span<const RegisterSet> clobbers;  // By symbol, for private leaves.
  bool spares_sgprs = false;  // Scalar results move to VGPRs, which can spill without limit.
};

// A legalize::BuiltinTest.
bool has_builtin(ir::Builtin builtin, const Target& target);

// `frame` comes in empty, or with `uses_scratch` set because the function is known to spill.
MachineFunction select_instructions(const SelectionInput& input, Frame& frame);

}  // namespace wk::amdgpu
