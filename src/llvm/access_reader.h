// Reads the instructions that allocate, access or order memory.
#pragma once

#include "llvm/value_reader.h"

namespace wk::llvm {

class AccessReader {
 public:
  AccessReader(Cursor& in, TypeReader& types, ValueReader& values, const Emitter& out)
      : in_(in), types_(types), values_(values), out_(out) {}

  // Each starts after the opcode.
  ir::Value read_alloca();
  ir::Value read_load();
  void read_store();
  ir::Value read_atomicrmw();
  ir::Value read_cmpxchg();
  void read_fence();

 private:
  void accept_volatile();
  ir::Value next_operand();
  void read_scope();
  Ordering read_ordering();
  void read_scope_and_ordering();
  void accept_alignment(ir::Type type);

  Cursor& in_;
  TypeReader& types_;
  ValueReader& values_;
  const Emitter& out_;
  ir::MemoryAccess access_;
};

}  // namespace wk::llvm
