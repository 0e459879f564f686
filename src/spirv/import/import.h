// From Vulkan compute shaders to the IR, as kernels for AMD.
//
// A kernel takes the interface's buffers, then its push constants by reference. Calls are inlined
// and composites become scalars on the way; variables are allocas for the optimizer to promote.
//
// Cost: linear in the inlined size.
#pragma once

#include "ir/module.h"
#include "spirv/format/binary.h"

namespace wk::spirv {

struct Waves {
  unsigned size;
  bool can_shuffle;  // Whether ds_bpermute reaches every lane.
};

// `binary` has been verified. The result has not.
ir::Module import_module(const Binary& binary, Waves waves);

}  // namespace wk::spirv
