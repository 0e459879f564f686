// Which opcode moves or updates memory, in each family of instructions.
#pragma once

#include "amdgpu/isa/opcodes.h"
#include "ir/module.h"

namespace wk::amdgpu {

// `bytes` is 1, 2, 4, 8, 12 or 16; for scalar loads, a power of two from 4 to 64.
isa::Op load_op(Addressing family, unsigned bytes, bool sign_extends = false);
isa::Op scalar_buffer_load_op(unsigned bytes);
isa::Op store_op(Addressing family, unsigned bytes, bool high_half = false);
// The same load of fewer dwords, or Op::none.
isa::Op narrowed(isa::Op load, unsigned dwords, const Target& target);
isa::Op sign_extending(isa::Op load);  // Op::none unless it loads a byte or a short.
isa::Op into_high_half(isa::Op load);  // Op::none unless it loads an unsigned short.

// Op::none if the target has no such instruction.
isa::Op atomic_op(Addressing family, ir::AtomicOp op, ir::Type type, bool returns,
                  const Target& target);
isa::Op compare_and_swap_op(Addressing family, unsigned bytes, bool returns, const Target& target);

// The family that reaches global memory through a VGPR address.
Addressing global_family(const Target& target);

// A legalize::AtomicTest.
bool has_atomic(const ir::Function& function, ir::Type type, AddressSpace space,
                ir::MemoryAccess access, const Target& target);

}  // namespace wk::amdgpu
