#include "offload/procedure.h"

namespace wk::offload {

const Object* Procedure::object_at(Value pointer) const {
  const auto found = notes.objects.find(pointer.id);
  return found == notes.objects.end() ? nullptr : &found->second;
}

const fir::Call* Procedure::note_of(Value call) const {
  const auto found = notes.calls.find(call.id);
  return found == notes.calls.end() ? nullptr : &found->second;
}

Place Procedure::place_of(Value pointer) const {
  for (;;) {
    if (const Object* object = object_at(pointer)) return {pointer, object};
    if (notes.bases.contains(pointer.id)) {
      const Object* holder = object_at(origin_of(body.operand(pointer, 0)));
      if (holder == nullptr || !holder->flags.has(ObjectFlag::view))
        return {pointer, nullptr, body.operand(pointer, 0)};
      pointer = holder->source;
    } else if (body.op(pointer) == Op::ptr_add) {
      pointer = body.operand(pointer, 0);
    } else {
      return {pointer};
    }
  }
}

Place Procedure::data_of(Value descriptor) const {
  const Object* holder = object_at(origin_of(descriptor));
  if (holder != nullptr && holder->flags.has(ObjectFlag::view)) return place_of(holder->source);
  return {descriptor, nullptr, descriptor};
}

Value Procedure::origin_of(Value descriptor) const {
  const Object* object = object_at(descriptor);
  return object != nullptr && object->flags.has(ObjectFlag::snapshot) ? object->source : descriptor;
}

Place Procedure::variable_of(Place place) const {
  while (place.descriptor) place = place_of(origin_of(place.descriptor));
  return place;
}

uint64_t Procedure::identity_of(const Place& place) const {
  constexpr uint64_t kMix = 0x9e3779b97f4a7c15;
  uint64_t path = 0;
  Place current = place;
  while (current.descriptor) {
    Value address = origin_of(current.descriptor);
    uint64_t offset = 1;
    for (; object_at(address) == nullptr && body.op(address) == Op::ptr_add;
         address = body.operand(address, 0)) {
      offset += known(body.operand(address, 1)).value_or(0);
    }
    path = (path + offset) * kMix;
    current = place_of(address);
  }
  return path + current.root.id;
}

std::string Procedure::name_of(const Place& place) const {
  const Object* variable = variable_of(place).object;
  if (variable == nullptr || variable->name.empty()) return "a temporary";
  const bool is_whole = !place.descriptor || variable->flags.has(ObjectFlag::descriptor);
  return fmt::format("{}'{}'", is_whole ? "" : "a component of ", variable->name);
}

Value Procedure::to_hand_over(Emitter& emit, Value value) const {
  const Object* object = object_at(value);
  if (object == nullptr || !object->flags.has(ObjectFlag::snapshot)) return value;
  const Value copy = emit.stack(object->element);
  emit.transfer(Op::memcpy, copy, value, object->bytes, sizeof(uint64_t));
  return copy;
}

Accesses Procedure::accesses_of(Value instruction) const {
  const std::span<const Value> operands = body.operands(instruction);
  switch (body.op(instruction)) {
    case Op::load: return {{operands[0], {}, body.type(instruction), false}};
    case Op::store:
    case Op::atomicrmw:
    case Op::cmpxchg: return {{operands[0], {}, body.type(operands[1]), true}};
    case Op::memset: return {{operands[0], operands[2], {}, true}};
    case Op::memcpy:
    case Op::memmove:
      return {{operands[1], operands[2], {}, false}, {operands[0], operands[2], {}, true}};
    default: return {};
  }
}

const ir::Global* Procedure::callee_of(Value call) const {
  const Value callee = body.operand(call, 0);
  return body.op(callee) == Op::global_address ? &module.globals[body.global(callee)] : nullptr;
}

std::optional<int64_t> Procedure::known(Value value) const {
  return Emitter::resume(module, function).known(value);
}

}  // namespace wk::offload
