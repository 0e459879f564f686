// The words that start an instruction or a constant expression, and the syntax that follows each.
#pragma once

#include "ir/op.h"
#include "llvm/cursor.h"

namespace wk::llvm {

struct Opcode {
  enum class Syntax : uint8_t {
    // Operations, which can also be constant expressions.
    unary,
    binary,
    compare,
    cast,
    typed_operands,
    address,
    member,
    // Instructions only.
    statement,
    unsupported,
  };

  ir::Op op = ir::Op::undef;
  Syntax syntax = Syntax::unsupported;

  constexpr bool is_operation() const { return syntax < Syntax::statement; }
};

const Opcode* accept_opcode(Cursor& in);

}  // namespace wk::llvm
