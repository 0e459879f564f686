// The operators that a loop can reduce with: their identities, and the code that applies them.
#pragma once

#include <functional>

#include "fir/lower/emitter.h"

namespace wk::fir {

// A logical is 0 or 1, so OR and NEQV are the bitwise operators.
enum class Operator : uint8_t {
  add,
  multiply,
  max,
  min,
  umax,
  umin,
  bit_and,
  bit_or,
  bit_xor,
  logical_and,
  equivalence,
};

// Whether combining a value in twice is the same as doing so once.
constexpr bool is_idempotent(Operator how) { return how >= Operator::max && how <= Operator::umin; }

// Whether the functions below take this type. A complex number is a pair of floats.
bool can_reduce(const ir::Layout& layout, Operator how, ir::Type type);
ir::Value identity(Emitter& emit, Operator how, ir::Type type);
ir::Value combine(Emitter& emit, Operator how, ir::Value left, ir::Value right);

bool can_update_atomically(const ir::Layout& layout, Operator how, ir::Type type);
// Gives the old value. It may leave the emitter in a new block.
ir::Value combine_atomically(Emitter& emit, Operator how, ir::Value address, ir::Value operand,
                             Ordering ordering);

// One atomic access to a value of up to 8 bytes. `op` is load or atomicrmw, which exchanges.
ir::Value access_atomically(Emitter& emit, ir::Op op, ir::Type type, ir::List<ir::Value> operands,
                            Ordering ordering);
// Replaces a value of up to 8 bytes with a function of it, and gives the old one.
ir::Value update_atomically(Emitter& emit, ir::Type type, ir::Value address, Ordering ordering,
                            const std::function<ir::Value(ir::Value)>& update);

}  // namespace wk::fir
