// OpenMP's atomic construct.
#include "fir/lower/body.h"

namespace wk::fir {

// Gives the value that the variable had. Any ordering above relaxed is made the strongest.
ir::Value BodyLowering::atomic(const OpInfo& op) {
  const OpInfo& parent = text[text.parent_of(op)];
  const AttributeInfo* order =
      text.find(code_of(parent) == Code::atomic_capture ? parent : op, "memory_order");
  const Ordering ordering = order == nullptr || order->text.find("relaxed") != std::string::npos
                                ? Ordering::monotonic
                                : Ordering::seq_cst;
  const Value variable = op.operand(code_of(op) == Code::atomic_read ? 1 : 0);
  const ir::Type type = types_.in_memory(inner(type_of(variable)));
  const ir::Value address = at(variable);
  if (code_of(op) == Code::atomic_update) {
    const mlir::BlockInfo& block = text[*entry_of(op.region(0))];
    const auto update = context_.updates.of_value(text[block.last].operands[0], block.arguments[0]);
    if (update && can_update_atomically(layout_, update->how, type)) {
      const ir::Value operand = updated(op, identity(emit_, update->how, type));
      const ir::Value old = combine_atomically(emit_, update->how, address, operand, ordering);
      const bool is_blind =
          ordering == Ordering::monotonic && code_of(parent) != Code::atomic_capture;
      if (notes_ != nullptr && is_blind && emit_.body().op(old) == ir::Op::atomicrmw)
        notes_->updates[old.id] = {old, update->how};
      return old;
    }
  }
  require(op, layout_.alloc_size(type) <= kWordBytes, "takes at most 8 bytes, but for a sum");
  if (code_of(op) == Code::atomic_update) {
    return update_atomically(emit_, type, address, ordering,
                             [&](ir::Value old) { return updated(op, old); });
  }
  if (code_of(op) == Code::atomic_write) {
    return access_atomically(emit_, ir::Op::atomicrmw, type, {address, at(op.operand(1))},
                             ordering);
  }
  const ir::Value value = access_atomically(emit_, ir::Op::load, type, {address}, ordering);
  emit_.store(at(op.operand(0)), value);
  return value;
}

ir::Value BodyLowering::updated(const OpInfo& update, ir::Value old) {
  const mlir::Block block = *entry_of(update.region(0));
  set(text[block].arguments[0], old);
  return lower_block(block)[0];
}

// The read sees the variable just before the change, or just after it.
void BodyLowering::atomic_capture(const OpInfo& op) {
  const OpInfo& first = text[text[*entry_of(op.region(0))].first];
  const OpInfo& second = text[first.next];
  if (code_of(first) == Code::atomic_read) return emit_.store(at(first.operand(0)), atomic(second));
  emit_.store(at(second.operand(0)), updated(first, atomic(first)));
}

}  // namespace wk::fir
