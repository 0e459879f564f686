#include "offload/requests.h"

#include "legalize/edges.h"

namespace wk::offload {

// From the end of each block, so that no instruction is moved twice.
void Requests::insert() {
  ir::Body& body = procedure_.body;
  Emitter emit = Emitter::resume(procedure_.module, procedure_.function);
  for (uint32_t id = body.block_count(); id-- > 0;) {
    const BlockId block{id};
    for (Value v = body.terminator(block), previous; v; v = previous) {
      previous = body.previous(v);
      const auto found = groups_.find(v.id);
      if (found == groups_.end()) continue;
      const Group& group = found->second;
      const BlockId rest = legalize::split_block_before(body, v);
      const BlockId asking = body.add_block();
      emit.set_location(body.location(v));
      emit.move_to_end(block);
      emit.cond_br(runtime_.is_active(emit), asking, rest);
      emit.move_to_end(asking);
      for (const Emit& request : group.requests) request(emit);
      const Value replacement = group.replace ? group.replace(emit) : Value{};
      const BlockId asked = emit.block();
      emit.br(rest);
      if (!replacement) continue;
      emit.move_before(v);
      body.operands(v)[0] = emit.emit_with_blocks(
          Op::phi, kPointer, {body.operand(v, 0), replacement}, {block, asked});
    }
  }
}

void Requests::call(Emitter& emit, std::string_view entry, Value pointer, Value bytes) const {
  runtime_.call(emit, entry, ir::kVoid, {pointer, emit.resize(bytes, ir::kI64)});
}

void Requests::acquire(Emitter& emit, Value pointer, Value bytes, launch::Use use) const {
  runtime_.call(
      emit, "acquire", ir::kVoid,
      {pointer, emit.resize(bytes, ir::kI64), emit.constant(ir::kI32, static_cast<int32_t>(use))});
}

void Requests::acquire_described(Emitter& emit, Value descriptor, launch::Use use) const {
  acquire(emit, procedure_.to_hand_over(emit, descriptor), emit.i64(launch::kDescribed), use);
}

void Requests::acquire_whole(Emitter& emit, const Place& place, Value pointer,
                             launch::Use use) const {
  if (place.descriptor) return acquire_described(emit, place.descriptor, use);
  const bool is_sized = place.object != nullptr && place.object->bytes;
  acquire(emit, place.object != nullptr ? place.root : pointer,
          is_sized ? place.object->bytes : emit.i64(launch::kUnknownSize), use);
}

}  // namespace wk::offload
