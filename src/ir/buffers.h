// The operands of the buffer intrinsics: (data..., resource[, index], offset, soffset, policy).
#pragma once

#include "ir/body.h"

namespace wk::ir {

constexpr bool is_buffer_access(Op op) { return op >= Op::buffer_load && op <= Op::buffer_cmpswap; }

// Where each operand is.
struct BufferOperands {
  static constexpr uint32_t kVolatile = 1U << 31;  // In the policy, beside the cache bits.

  BufferOperands(const Body& body, Value access)
      : resource(body.op(access) == Op::buffer_cmpswap ? 2
                 : body.op(access) >= Op::buffer_store ? 1
                                                       : 0),
        policy(body.operands(access).size() - 1) {}

  // The "struct" intrinsics have an index, and the "raw" ones none.
  bool has_index() const { return policy > resource + 3; }
  unsigned index() const { return resource + 1; }
  unsigned offset() const { return policy - 2; }
  unsigned soffset() const { return policy - 1; }

  unsigned resource;
  unsigned policy;
};

}  // namespace wk::ir
