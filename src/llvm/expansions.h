// AMD's fixed-function arithmetic, written with plain operations. It follows the pseudocode in the
// instruction set manuals, and so it runs on every processor and on the interpreter.
#pragma once

#include <span>

#include "llvm/emitter.h"

namespace wk::llvm {

enum class Expansion : uint8_t {
  sad_u8,
  sad_hi_u8,
  sad_u16,
  msad_u8,
  lerp,
  sdot2,
  udot2,
  sdot4,
  udot4,
  sudot4,
  sdot8,
  udot8,
  sudot8,
  cube_id,
  cube_major_axis,
  cube_s,
  cube_t,
  pack_i16,
  pack_u16,
  offset_from_i4,
  fmul_legacy,
  fma_legacy,
};

ir::Value expand(const Emitter& out, Expansion expansion, std::span<const ir::Value> arguments);

}  // namespace wk::llvm
