// Rewrites a function into legal form, which has only the types and operations that a GPU has.
//
// Values are i1, i32, i64, half, float and double; <2 x half> and <2 x float> where the target has
// packed math; and <N x i32> as what a load, a store or a call moves. The typing is looser than
// that of the source:
//   - `bitcast` joins any two types that fill the same number of dwords. A half has junk above it.
//   - `build` makes a value from its dwords, and `extractvalue` takes one out.
//   - Pointers are integers. Only an access has a pointer: ptr_add(integer, constant), marked
//     inbounds if the integer is a valid address by itself.
//   - A pointer into a buffer is in address space 7, or in 8 if the scalar cache may serve it. The
//     resource's dwords, soffset and any index follow its two operands; imm is the cache policy.
//   - A builtin takes and gives dwords, but for an i1 argument.
//   - i8 and i16 occur only as zext(load), sext(load) and store(trunc).
//   - Shift amounts are i32 and wrap around. ctlz and cttz of zero are all ones.
//   - Arguments, and the operands of `call` and `ret`, are dwords. Those for SGPRs come first. A
//     call's imm counts them, and so does a last constant operand of `ret`.
//   - `inline_asm` ends in one constant for each output: its size in dwords.
//   - `alloca` grows the stack by its operand, in bytes. Fixed allocas are part of the frame.
//
// Needs: expand_to_loops(), then canonicalize_control_flow().
// Keeps: the blocks and their edges. Dead values stay until analysis::Usage removes them.
// Cost:  one pass.
#pragma once

#include "analysis/known_bits.h"
#include "analysis/loops.h"
#include "ir/cfg.h"
#include "ir/module.h"
#include "legalize/folder.h"
#include "legalize/placement.h"
#include "target/target.h"

namespace wk::legalize {

inline constexpr uint32_t kFrameAlignment = 16;

// Of a pointer into a buffer.
enum BufferOperand : uint8_t { kResourceOperand = 2, kSoffsetOperand = 6, kIndexOperand = 7 };

struct LegalFunction {
  struct BufferAccess {
    ir::Value source;  // In the function that was legalized.
    ir::Value pointer;
  };

  ir::Body body;
  analysis::KnownBitsTable known{body};
  const analysis::Loops* hoists_out_of = nullptr;  // Given by the caller, to move invariants.
  uint32_t scalar_arguments = 0;
  uint32_t frame_bytes = 0;
  std::vector<BufferAccess> buffer_accesses;
};

void legalize(const ir::Module& module, const ir::Function& function, const ir::Cfg& cfg,
              const Target& target, const Placement& placement, LegalFunction& result,
              Rewrite rewrite = nullptr);

}  // namespace wk::legalize
