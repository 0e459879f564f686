#include "offload/hoister.h"

#include <algorithm>

namespace wk::offload {

// The storage of a descriptor is in the first block, wherever it is filled in.
Value Hoister::stand_in(Value value) const {
  const Object* object = procedure_.object_at(value);
  const bool is_taken_inside =
      object != nullptr && object->flags.has(ObjectFlag::snapshot) && is_inside_(value);
  return is_taken_inside ? object->source : value;
}

bool Hoister::can_hoist(Value value, int& budget) const {
  const ir::Body& body = procedure_.body;
  value = stand_in(value);
  if (!is_inside_(value)) return true;
  const Op op = body.op(value);
  const bool needs_leave = op == Op::load || op == Op::ptr_add;
  if (--budget < 0 || !(needs_leave ? may_repeat_(value) : traits(op).has(ir::Trait::pure)))
    return false;
  return std::ranges::all_of(body.operands(value),
                             [&](Value operand) { return can_hoist(operand, budget); });
}

Value Hoister::hoist(Emitter& emit, Value value) const {
  const ir::Body& body = procedure_.body;
  value = stand_in(value);
  if (!is_inside_(value)) return value;
  fir::Values operands;
  for (const Value operand : body.operands(value)) operands.push_back(hoist(emit, operand));
  const Value copy = emit.op(body.op(value), body.type(value), fir::list_of(operands),
                             body.imm(value), body.flags(value));
  if (procedure_.notes.bases.contains(value.id)) procedure_.notes.bases.insert(copy.id);
  return copy;
}

}  // namespace wk::offload
