// Allocation, loads and stores.
#include <algorithm>

#include "fir/lower/body.h"

namespace wk::fir {

// The type holds the constant extents, so the operands multiply it.
ir::Value BodyLowering::allocate(const OpInfo& op) {
  if (op.result() == result_variable_) return kResultBuffer;
  const Type type = type_attribute(op, "in_type");
  const Type element = is(type, kind::array) ? inner(type) : type;
  const ir::Type unit = types_.in_memory(type);
  ir::Value count = emit_.i64(1);
  const auto scale = [&](Value factor) {
    count = emit_.multiply(count, emit_.binary(ir::Op::smax, index(factor), emit_.i64(0)));
  };
  if (!has_static_size(element)) {
    require(op, op.group(0).size() == 1, "needs the length of its characters");
    scale(op.operand(0));
  }
  for (const Value extent : op.group(1)) scale(extent);
  const bool is_on_stack = code_of(op) == Code::alloca;
  grew_stack_ |= is_on_stack && !emit_.known(count);
  if (is_on_stack && notes_ == nullptr) return emit_.stack(unit, count);
  const ir::Value bytes = emit_.multiply(count, emit_.i64(layout_.alloc_size(unit)));
  // A null address would mean that it is not allocated.
  const ir::Value storage =
      is_on_stack
          ? emit_.stack(unit, count)
          : call_runtime("malloc", kPointer, {emit_.binary(ir::Op::smax, bytes, emit_.i64(1))});
  if (notes_ != nullptr) note_allocation(op, storage, bytes);
  return storage;
}

Access BodyLowering::access_to(Value address) const {
  const Type type = type_of(address);
  return {is_volatile(type), context_.aliasing.class_of(address, inner(type))};
}

// Loading a box takes a snapshot of its descriptor.
ir::Value BodyLowering::load(ir::Value address, Type type, Access access) {
  if (!has_static_size(type)) return {};  // Only a function's result is loaded so.
  if (!is(type, kBoxes)) return emit_.load(types_.in_memory(type), address, access);
  const ir::Value copy = add_descriptor(type);
  copy_descriptor(copy, address, type, access.is_volatile);
  return copy;
}

void BodyLowering::store(ir::Value address, Value value, Access access) {
  if (is(value, kBoxes))
    return copy_descriptor(address, at(value), type_of(value), access.is_volatile);
  emit_.store(address, at(value), access);
}

ir::Value BodyLowering::address_of(const OpInfo& op, std::string_view name) {
  const ir::GlobalId global = context_.symbols.global(name);
  context_.aliasing.add_global(op.result(), global);
  if (context_.notes != nullptr && is(op.result(), kind::function))
    context_.notes->addressed.insert(global.id);
  if (notes_ != nullptr && is(op.result(), kAddresses)) {
    const Type type = inner(type_of(op.result()));
    const Notes::Variable note{context_.shapes->of(type),
                               is(type, kIntrinsics | kBoxes) && !is(type, kind::character),
                               notes_->function};
    ir::GlobalId& user =
        context_.notes->variables.try_emplace(global.id, note).first.value().only_user;
    if (user != notes_->function) user = {};
  }
  return emit_.address(global);
}

}  // namespace wk::fir
