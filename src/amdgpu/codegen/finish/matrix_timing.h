// How many wait states other instructions must leave an MFMA.
#pragma once

#include <cstdint>

#include "amdgpu/isa/opcodes.h"

namespace wk::amdgpu {

struct MatrixTiming {
  // Before its result is overwritten, or read by any but the C operand of another MFMA.
  uint8_t result_to_valu;
  uint8_t result_to_memory;
  uint8_t result_to_same_sums;  // The next MFMA's C is exactly its result.
  uint8_t result_to_overlapping_sums;
  uint8_t sums_to_overwrite;  // It reads its own C this long.
  bool is_f64;
};

MatrixTiming matrix_timing(isa::Op op, const Target& target);

}  // namespace wk::amdgpu
