// The AMDGPU back end's entry point.
#pragma once

#include "amdgpu/object/program.h"
#include "ir/module.h"

namespace wk::amdgpu {

struct CodegenOptions {
  bool optimize = true;
  bool assembly = false;   // Functions hold text, not bytes.
  bool verify = false;     // Check each stage's result.
  unsigned max_vgprs = 0;  // Zero leaves the limit to the target and the kernel's attributes.
  unsigned max_sgprs = 0;
  bool keeps_origins = false;
};

// Consumes the function bodies. The result does not depend on the number of threads.
Program compile_module(ir::Module& module, const Target& target, const CodegenOptions& options);

}  // namespace wk::amdgpu
