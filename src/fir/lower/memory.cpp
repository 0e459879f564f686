// Allocation, loads and stores.
#include <algorithm>

#include "fir/lower/body.h"

namespace wk::fir {

bool fits_stack(const View& view, DataTypes& types, Type type) {
  constexpr uint64_t kMaxBytes = 1024;
  return view.is(view.element_of(type), kIntrinsics) && view.has_static_size(type) &&
         types.size_of(type) <= kMaxBytes;
}

Value small_temporary_freed_by(const View& view, DataTypes& types, const OpInfo& op) {
  if (code_of(op) != Code::freemem) return {};
  Value address = op.operand(0);
  for (const Code step : {Code::convert, Code::box_addr, Code::embox, Code::declare}) {
    if (const OpInfo* maker = view.maker(address, step)) address = maker->operand(0);
  }
  const OpInfo* allocation = view.maker(address, Code::allocmem);
  const AttributeInfo* name =
      allocation != nullptr ? view.text.find(*allocation, "bindc_name") : nullptr;
  return name != nullptr && name->text.starts_with(".tmp") && allocation->operands.empty() &&
                 fits_stack(view, types, view.type_attribute(*allocation, "in_type"))
             ? address
             : Value{};
}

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
  const bool is_on_stack = code_of(op) == Code::alloca || has_local_on_stack_ ||
                           context_.stack_temporaries.contains(op.result().id);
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
