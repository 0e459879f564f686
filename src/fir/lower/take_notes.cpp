// Takes the notes of fir/notes.h, after each operation has been lowered.
#include <algorithm>

#include "fir/lower/body.h"

namespace wk::fir {

using enum ObjectFlag;
using ir::Op;

Object* BodyLowering::object_at(ir::Value pointer) const {
  const auto found = notes_->objects.find(pointer.id);
  return found == notes_->objects.end() ? nullptr : &found.value();
}

// `type` is what lies at the pointer.
Object& BodyLowering::add_object(ir::Value pointer, Type type, ir::Value bytes) {
  const Type element = is(type, kind::array) ? inner(type) : type;
  Object object{.bytes = bytes,
                .element = types_.in_memory(element),
                .shape = context_.shapes->of(type),
                .block = emit_.block()};
  if (!bytes && has_static_size(type)) object.bytes = emit_.i64(types_.size_of(type));
  object.flags.set(scalar, is(type, kIntrinsics) && !is(type, kind::character));
  object.flags.set(descriptor, is(type, kBoxes));
  object.flags.set(plain, object.flags.has_any({scalar, descriptor}) || is(type, kind::tuple));
  object.flags.set(allocatable, is(type, kBoxes) && is(inner(type), kind::heap));
  return notes_->objects[pointer.id] = object;
}

void BodyLowering::note_box(Value value) {
  const ir::Value pointer = context_.values[value];
  if (pointer && is(value, kBoxes) && !emit_.body().is_constant(pointer) &&
      object_at(pointer) == nullptr)
    add_object(pointer, type_of(value));
}

void BodyLowering::note_allocation(const OpInfo& op, ir::Value pointer, ir::Value bytes) {
  Object& object = add_object(pointer, type_attribute(op, "in_type"), bytes);
  object.flags.set(local, code_of(op) == Code::alloca);
  if (code_of(op) == Code::allocmem) object.flags.set(plain, false);
  if (code_of(op) == Code::alloca && has(op, "bindc_name") && !has(op, "uniq_name") &&
      code_of(text[text.parent_of(op)]) == Code::func) {
    notes_->unmarked_indices.push_back(pointer);
  }
}

// None for an assumed size.
ir::Value BodyLowering::declared_bytes(const OpInfo& op) {
  const Type type = type_of(op.result());
  const Type element = element_of(type);
  if (has_static_size(inner(type))) return {};
  if (!has_static_size(element) && op.group(2).empty()) return {};
  const Entity entity = entity_at(op.operand(0), op.operand(1), bytes_of(element, op.group(2)));
  if (entity.dimensions.empty()) return entity.element_bytes;
  const Dimension& last = entity.dimensions.back();
  const OpInfo& shape = shape_maker(op.operand(1), Code::shape);
  if (!last.extent || emit_.known(last.extent) == -1 ||
      maker(shape.operands.back(), Code::assumed_size_extent) != nullptr) {
    return {};
  }
  return emit_.multiply(last.stride, last.extent);
}

// A new name for part of a known object adds only its attributes to that object.
void BodyLowering::note_declaration(const OpInfo& op) {
  const Type type = type_of(op.result());
  if (!is(type, kAddresses | kBoxes)) return;
  const ir::Body& body = emit_.body();
  ir::Value root = at(op.result());
  while (object_at(root) == nullptr && body.op(root) == Op::ptr_add) root = body.operand(root, 0);
  if (notes_->bases.contains(root.id)) root = body.operand(root, 0);

  const std::string_view name = name_attribute(op, "uniq_name");
  Object* object = object_at(root);
  if (object == nullptr) {
    // Several variables may start at one address, so each gets a value of its own.
    const ir::Value bytes = declared_bytes(op);
    const ir::Value own = emit_.emit(Op::ptr_add, kPointer, {at(op.result()), emit_.i64(0)}, 1);
    set(op.result(), own);
    object = &add_object(own, inner(type), bytes);
    const bool is_global = body.op(root) == Op::global_address;
    object->flags.set(dummy, !is_global);
    object->flags.set(local, is_global && name.starts_with("_QF") && !op.operand(4));
    if (op.operand(4) || is(type, kind::ptr)) object->flags.set(plain, false);
  }
  const auto says = [&](std::string_view flag) { return has_flag(op, "fortran_attrs", flag); };
  if (says("volatile") || says("asynchronous")) object->flags |= asynchronous;
  if (object->flags.has(view) && is(type, kAddresses)) object = object_at(object->source);
  if (object == nullptr || !object->name.empty() || !name.starts_with("_Q")) return;
  // Names are in lower case, after a capital that says what they name.
  object->name = name.substr(name.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") + 1);
  if (says("optional")) object->flags |= optional;
  if (says("intent_in") || says("parameter")) object->flags |= read_only;
  if (says("target") || says("pointer") || says("cray_pointee")) object->flags |= target;
  if (says("target") && object->flags.has(scalar)) object->flags.set(plain, false);
}

void BodyLowering::note_call(const OpInfo& op, ir::Value call, std::span<const Value> arguments,
                             ir::Value result_buffer) {
  Call& note = notes_->calls[call.id];
  note.is_function = op.results.size() != 0;
  note.is_pure = has_flag(op, "procedure_attrs", "pure");
  note.is_runtime = code_of(op) != Code::call && code_of(op) != Code::dispatch;
  if (code_of(op) == Code::call && has(op, "callee")) {
    const std::string_view name = name_attribute(op, "callee");
    const OpInfo* callee = context_.symbols.find(name);
    note.is_runtime = callee == nullptr || has(*callee, "fir.runtime") ||
                      name.starts_with("_Fortran") || name.starts_with("llvm.");
  }
  if (result_buffer) note.arguments.push_back({result_buffer});
  for (Value argument : arguments) {
    if (is(argument, kind::boxchar)) note.arguments.push_back({emit_.extract(at(argument), 0)});
    if (!is(argument, kAddresses | kBoxes)) continue;
    const bool was_array = rank_of(type_of(argument)) != 0;
    // The runtime's parameters have no types, so those of the actual arguments count.
    for (const OpInfo* cast = maker(argument, Code::convert);
         cast != nullptr && is(cast->operand(0), kAddresses | kBoxes);
         cast = maker(argument, Code::convert)) {
      argument = cast->operand(0);
    }
    if (maker(argument, Code::zero) != nullptr) continue;
    const Type type = type_of(argument);
    const bool is_descriptor = is(type, kBoxes) || is(inner(type), kBoxes);
    const bool is_scalar = !is_descriptor && !was_array && is(inner(type), kIntrinsics) &&
                           !is(inner(type), kind::character);
    // An internal procedure acquires what it reaches in its host.
    note.arguments.push_back(
        {at(argument), is_descriptor,
         (note.is_runtime || !is(inner(type), kind::tuple)) &&
             context_.shapes->leads_to_addresses(type),
         is(element_of(type), kind::record), is_scalar ? types_.size_of(inner(type)) : 0,
         is_descriptor && !is(type, kBoxes) ? types_.size_of(inner(type)) : 0});
  }
}

void BodyLowering::note_subscripts(ir::Value address, std::span<const Value> subscripts) {
  const auto [entry, is_new] = notes_->subscripts.try_emplace(address.id);
  if (!is_new) return;
  std::vector<ir::Value>& noted = entry.value();
  for (const Value subscript : subscripts) noted.push_back(subscript ? at(subscript) : ir::Value{});
}

void BodyLowering::note_store(const OpInfo& op) {
  const ir::Value store = emit_.body().terminator(emit_.block());
  const Type type = type_of(op.operand(0));
  if (is(type, kBoxes) ||
      (is(element_of(type), kind::record) && context_.shapes->leads_to_addresses(type))) {
    notes_->descriptor_stores.insert(store.id);
  } else if (code_of(op) == Code::store) {
    if (const auto update = context_.updates.of_store(op))
      notes_->updates[store.id] = {at(update->old), update->how};
  }
}

void BodyLowering::take_notes(const OpInfo& op) {
  for (size_t i = 0; i < op.results.size(); ++i) note_box(op.results[i]);
  switch (code_of(op)) {
    case Code::declare: return note_declaration(op);
    case Code::store:
    case Code::copy: return note_store(op);
    case Code::array_coor: return note_subscripts(at(op.result()), op.group(3));
    case Code::load:
      if (is(op.result(), kBoxes)) {
        object_at(at(op.result()))->flags |= snapshot;
        object_at(at(op.result()))->source = at(op.operand(0));
      }
      return;
    case Code::embox:
    case Code::rebox: {
      Object& object = *object_at(at(op.result()));
      object.flags |= view;
      object.source = known_member(op.result(), kBase);
      if (!op.operand(2)) return;
      std::vector<Value> subscripts;
      const std::span<const Value> triples = shape_maker(op.operand(2), Code::slice).group(0);
      for (size_t i = 0; i < triples.size(); i += 3) {
        subscripts.push_back(maker(triples[i + 1], Code::undefined) != nullptr ? triples[i]
                                                                               : Value{});
      }
      return note_subscripts(object.source, subscripts);
    }
    default: return;
  }
}

// The kind of a `fir.do_loop`. A DO statement carries its index and stores it, so a loop that
// carries one value and stores nothing is an intrinsic's reduction.
Loop::Kind BodyLowering::kind_of_loop(const OpInfo& op) const {
  const size_t carried = op.group(4).size();
  if (has(op, "finalValue") || carried > 1) return Loop::Kind::serial;
  if (carried == 0 && has(op, "unordered")) return Loop::Kind::elemental;

  bool has_store = false;
  bool has_call = false;
  const auto visit = [&](const auto& self, const OpInfo& parent) -> void {
    for (const mlir::Region region : parent.regions) {
      for_each_op(region, [&](const OpInfo& item) {
        has_store |= code_of(item) == Code::store;
        has_call |= code_of(item) == Code::call || code_of(item) == Code::dispatch;
        self(self, item);
      });
    }
  };
  visit(visit, op);
  if (carried == 1) return has_store ? Loop::Kind::serial : Loop::Kind::elemental;
  return has_call ? Loop::Kind::serial : Loop::Kind::ordered;
}

// What a nest of loops does to the one value that it carries.
std::optional<Operator> BodyLowering::carried_operator(const OpInfo& loop) const {
  const mlir::BlockInfo& block = text[*entry_of(loop.region(0))];
  const Value old = block.arguments[1];
  const Value next = text[block.last].operands[0];
  if (const OpInfo* inner = maker(next, Code::do_loop)) {
    const bool passes_on = inner->group(4).size() == 1 && inner->operand(4) == old &&
                           context_.uses[old] == 1 && !has(*inner, "finalValue");
    return passes_on ? carried_operator(*inner) : std::nullopt;
  }
  // A mask leaves the value as it is.
  if (const OpInfo* mask = maker(next, Code::conditional); mask != nullptr && mask->region(1)) {
    const auto yielded = [&](unsigned region) {
      return text[text[*entry_of(mask->region(region))].last].operands[0];
    };
    if (yielded(1) != old) return std::nullopt;
    --context_.uses[old];
    const std::optional<UpdateForm> update = context_.updates.of_value(yielded(0), old);
    ++context_.uses[old];
    return update ? std::optional(update->how) : std::nullopt;
  }
  const std::optional<UpdateForm> update = context_.updates.of_value(next, old);
  return update ? std::optional(update->how) : std::nullopt;
}

void BodyLowering::note_reductions(const OpInfo& op, Loop& loop) {
  using enum Operator;
  constexpr std::pair<std::string_view, Operator> kWords[] = {
      {"add", add},      {"multiply", multiply}, {"max", max},        {"min", min},
      {"iand", bit_and}, {"ior", bit_or},        {"ieor", bit_xor},   {"and", logical_and},
      {"or", bit_or},    {"neqv", bit_xor},      {"eqv", equivalence}};
  for (const Value variable : op.group(4)) {
    const size_t position = loop.reductions.size();
    const std::string_view word =
        text[attribute(op, "reduce_attrs").members[position].value].body();
    const auto* row =
        std::ranges::find(kWords, word, &std::pair<std::string_view, Operator>::first);
    require(op, row != std::end(kWords), "has an unknown reduction");
    Operator how = row->second;
    if (is_idempotent(how) && is_unsigned(element_of(type_of(variable))))
      how = how == max ? umax : umin;
    const ir::Value array = reduced_array(variable);
    loop.reductions.emplace_back(array ? array : at(variable), how);
  }
}

// Flang hands an array to a reduction through a descriptor. One of a constant size becomes an
// object again, so that a thread can be given a copy.
ir::Value BodyLowering::reduced_array(Value variable) {
  const Type box = inner(type_of(variable));
  if (!is(box, kBoxes) || !is(inner(box), kind::array) || !has_static_size(inner(box))) return {};
  ir::Value& array = reduced_arrays_[variable.id];
  if (array) return array;
  array = emit_.emit(Op::ptr_add, kPointer, {emit_.load(kPointer, at(variable)), emit_.i64(0)}, 1);
  add_object(array, inner(box));
  return array;
}

ir::Value BodyLowering::reduced_variable(Value variable) {
  const ir::Value array = notes_ != nullptr ? reduced_array(variable) : ir::Value{};
  if (!array) return at(variable);
  const Type box = inner(type_of(variable));
  const ir::Value own = load(at(variable), box);
  emit_.store(own, array);
  Object& object = add_object(own, box);
  object.flags |= view;
  object.source = array;
  return own;
}

}  // namespace wk::fir
