// The names of the buffer intrinsics: llvm.amdgcn.{raw,struct}[.ptr].OPERATION
#pragma once

#include <string>

#include "ir/buffers.h"
#include "llvm/intrinsics.h"
#include "llvm/word_map.h"

namespace wk::llvm {

constexpr Intrinsic buffer_access(ir::Op op, ir::AtomicOp atomic_op = {}) {
  return {op, Intrinsic::Form::buffer, atomic_op};
}
constexpr Intrinsic buffer_atomic(ir::AtomicOp op) {
  return buffer_access(ir::Op::buffer_atomic, op);
}

inline constexpr auto kBufferOperations = make_word_map<Intrinsic>({
    {"buffer.load", buffer_access(ir::Op::buffer_load)},
    {"atomic.buffer.load", buffer_access(ir::Op::buffer_ordered_load)},
    {"buffer.store", buffer_access(ir::Op::buffer_store)},
    {"buffer.atomic.cmpswap", buffer_access(ir::Op::buffer_cmpswap)},
    {"buffer.atomic.swap", buffer_atomic(ir::AtomicOp::xchg)},
    {"buffer.atomic.add", buffer_atomic(ir::AtomicOp::add)},
    {"buffer.atomic.sub", buffer_atomic(ir::AtomicOp::sub)},
    {"buffer.atomic.and", buffer_atomic(ir::AtomicOp::bit_and)},
    {"buffer.atomic.or", buffer_atomic(ir::AtomicOp::bit_or)},
    {"buffer.atomic.xor", buffer_atomic(ir::AtomicOp::bit_xor)},
    {"buffer.atomic.smin", buffer_atomic(ir::AtomicOp::min)},
    {"buffer.atomic.smax", buffer_atomic(ir::AtomicOp::max)},
    {"buffer.atomic.umin", buffer_atomic(ir::AtomicOp::umin)},
    {"buffer.atomic.umax", buffer_atomic(ir::AtomicOp::umax)},
    {"buffer.atomic.inc", buffer_atomic(ir::AtomicOp::uinc_wrap)},
    {"buffer.atomic.dec", buffer_atomic(ir::AtomicOp::udec_wrap)},
    {"buffer.atomic.fadd", buffer_atomic(ir::AtomicOp::fadd)},
    {"buffer.atomic.fmin", buffer_atomic(ir::AtomicOp::fmin)},
    {"buffer.atomic.fmax", buffer_atomic(ir::AtomicOp::fmax)},
    {"buffer.atomic.cond.sub.u32", buffer_atomic(ir::AtomicOp::usub_cond)},
});

// The OPERATION of a name without "llvm.", or nothing if it is not of this family.
inline std::string_view buffer_operation_in(std::string_view name) {
  for (const std::string_view prefix :
       {"amdgcn.raw.ptr.", "amdgcn.raw.", "amdgcn.struct.ptr.", "amdgcn.struct."}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return {};
}

inline std::string buffer_intrinsic_name(const ir::Body& body, ir::Value access) {
  const ir::BufferOperands places(body, access);
  std::string name = places.has_index() ? "llvm.amdgcn.struct." : "llvm.amdgcn.raw.";
  if (body.type(body.operand(access, places.resource)).is_pointer()) name += "ptr.";
  return name += kBufferOperations.spelling_of(
             buffer_access(body.op(access), body.access(access).atomic_op));
}

}  // namespace wk::llvm
