// Vulkan has no pointers to functions, but it links nothing either, so every callee is known.
#pragma once

#include "ir/module.h"

namespace wk::spirv {

// What stands for a function's address. It is only ever compared.
constexpr uint64_t function_address(ir::GlobalId function) {
  return (uint64_t{function.id} + 1) << 8;
}

bool can_call(const ir::Signature& call, const ir::Signature& callee);

// Turns each call through a pointer into a choice among the functions of its type whose address is
// taken. If the pointer is none of them, the kernel traps.
void resolve_indirect_calls(ir::Module& module);

}  // namespace wk::spirv
