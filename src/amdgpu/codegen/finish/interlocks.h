// What the hazards of gfx10 and later have in common.
//
// Each hazard is a small copyable state with these members:
//
//   check(instruction, cure)   asks for what must precede the instruction
//   settle(cure)               asks for what ends it, since another function will not know of it
//   note(instruction)          follows an instruction, or a cure
//   merge(other)               becomes the worse of the two states
#pragma once

#include <cstdint>

#include "amdgpu/codegen/finish/registers.h"
#include "amdgpu/isa/immediates.h"

namespace wk::amdgpu {

struct Cure {
  uint16_t dependencies = 0;  // The fields of s_waitcnt_depctr to wait for.
  bool needs_stores_done = false;
  bool needs_salu = false;
  bool needs_real_valu = false;  // v_nop will not do.
  bool needs_valu = false;
  uint8_t wait_states = 0;

  bool operator==(const Cure&) const = default;
};

inline bool waits_for(const isa::Instruction& instruction, isa::DependencyField field) {
  return instruction.op == isa::Op::s_waitcnt_depctr && (instruction.offset & field) == 0;
}

inline bool is_valu(const isa::Instruction& instruction) {
  return isa::is_valu(isa::info(instruction.op).format);
}

// DS and vector memory.
inline bool is_vector_access(const isa::Instruction& instruction) {
  const isa::Format format = isa::info(instruction.op).format;
  return format == isa::Format::ds || isa::is_vector_memory(format);
}

}  // namespace wk::amdgpu
