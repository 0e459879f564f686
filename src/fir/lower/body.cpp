// The walk over operations, and those that take a line or two.
#include "fir/lower/body.h"

namespace wk::fir {

BodyLowering::BodyLowering(Context& context, ir::Function* function, const Convention* convention)
    : View(context.view),
      context_(context),
      types_(context.types),
      layout_(context.module.layout),
      function_(function),
      emit_(context.module, function),
      literals_(context.view, layout_, emit_.body()),
      convention_(convention) {}

void BodyLowering::lower_function(const OpInfo& op) {
  emit_.set_location(op.location);
  context_.aliasing.start_function();
  receive_arguments(op);
  if (context_.notes != nullptr) {
    notes_ = &context_.notes->functions.back();
    notes_->is_pure =
        has_flag(op, "fir.proc_attrs", "pure") || has_flag(op, "fir.proc_attrs", "elemental");
    const mlir::Values arguments = text[*entry_of(op.region(0))].arguments;
    for (size_t i = 0; i < arguments.size(); ++i) note_box(arguments[i]);
  }
  lower_region(op.region(0), nullptr);
  emit_.finish();
  context_.aliasing.finish_function(*function_);
}

ir::Value BodyLowering::lower_initializer(const OpInfo& global) {
  const Values value = lower_block(*entry_of(global.region(0)));
  require(global, value.size() == 1, "needs 'fir.has_value' at the end of its initializer");
  return value[0];
}

ir::Value BodyLowering::at(Value value) const {
  const ir::Value found = context_.values[value];
  if (!found)
    fail({}, "'%{}' has no value at run time, so it cannot be used here", text[value].name);
  return found;
}

Values BodyLowering::all(std::span<const Value> values) const {
  Values result;
  for (const Value value : values) result.push_back(at(value));
  return result;
}

ir::Type BodyLowering::lowered(Type type) {
  return emit_.makes_constants() ? types_.in_memory(type) : types_.as_value(type);
}

void BodyLowering::set(Value value, ir::Value lowered) { context_.values[value] = lowered; }

void BodyLowering::set_all(mlir::Values values, ir::List<ir::Value> lowered) {
  for (size_t i = 0; i < values.size(); ++i) set(values[i], lowered[i]);
}

ir::Value BodyLowering::to_member(Value value) {
  if (emit_.makes_constants() || !is(value, kBoxes)) return at(value);
  return emit_.load(types_.in_memory(type_of(value)), at(value));
}

ir::Value BodyLowering::from_member(ir::Value member, Type type) {
  return emit_.makes_constants() || !is(type, kBoxes) ? member : emit_.spill(member);
}

Values BodyLowering::lower_block(mlir::Block block) {
  const OpInfo* const parent = context_.current;
  const Location location = emit_.location();
  Values results;
  for (mlir::Op id = text[block].first; id; id = text[id].next) {
    const OpInfo& op = text[id];
    context_.current = &op;
    emit_.set_location(op.location);
    if (code_of(op) == Code::result || code_of(op) == Code::has_value ||
        code_of(op) == Code::atomic_yield) {
      results = all(op.operands);
    } else if (code_of(op) != Code::store || !context_.idle_counters.contains(op.operand(1).id)) {
      lower(op);
      if (function_ != nullptr) context_.aliasing.note(op, *function_);
      if (notes_ != nullptr) take_notes(op);
    }
  }
  context_.current = parent;
  emit_.set_location(location);
  return results;
}

void BodyLowering::lower(const OpInfo& op) {
  const Code code = code_of(op);
  if (is_terminator(code) && code != Code::end) {
    require(op, blocks_ != nullptr && text[op.block].region == blocks_->region,
            "cannot leave a loop, an 'if' or an initializer");
  }
  switch (code) {
    case Code::ret: return return_results(op);
    case Code::br:
      return emit_.jump(blocks_->joins[text[op.successors[0].block].position],
                        list_of(all(op.successors[0].arguments)));
    case Code::cond_br:
      emit_.cond_br(at(op.operand(0)), edge(op.successors[0]), edge(op.successors[1]));
      return;
    case Code::select: return select(op);
    case Code::select_case: return select_case(op);
    case Code::select_type: return select_type(op);
    case Code::unreachable: emit_.emit(ir::Op::unreachable, ir::kVoid, {}); return;
    case Code::yield: return emit_.jump(*blocks_->exit, {});
    case Code::do_loop: return do_loop(op);
    case Code::iterate_while: return iterate_while(op);
    case Code::conditional: return conditional(op);
    case Code::do_concurrent: lower_block(*entry_of(op.region(0))); return;
    case Code::do_concurrent_loop: return concurrent_loop(op, 0);
    case Code::call: return call(op);
    case Code::dispatch:
    case Code::dispatch_2020: return dispatch(op);
    case Code::save_result: return save_result(op);
    case Code::library:
    case Code::intrinsic:
    case Code::complex_power: return call_math(op);

    case Code::freemem:
      if (notes_ == nullptr || !small_temporary_freed_by(*this, types_, op))
        call_runtime("free", ir::kVoid, {at(op.operand(0))});
      return;
    case Code::store: return store(at(op.operand(1)), op.operand(0), access_to(op.operand(1)));
    case Code::copy: {
      const ir::Type type = types_.in_memory(inner(type_of(op.operand(0))));
      return emit_.transfer(
          has(op, "no_overlap") ? ir::Op::memcpy : ir::Op::memmove, at(op.operand(1)),
          at(op.operand(0)), emit_.i64(layout_.alloc_size(type)), layout_.alignment(type),
          {is_volatile(type_of(op.operand(0))) || is_volatile(type_of(op.operand(1)))});
    }
    case Code::transfer:
      return emit_.transfer(row_of(op).op, at(op.operand(0)), at(op.operand(1)), at(op.operand(2)),
                            1, {has(op, "isVolatile") && attribute(op, "isVolatile").number != 0});
    case Code::stack_restore:
      emit_.op(ir::Op::stackrestore, ir::kVoid, {at(op.operand(0))});
      return;
    case Code::char_convert: return char_convert(op);
    case Code::atomic_read:
    case Code::atomic_write:
    case Code::atomic_update: atomic(op); return;
    case Code::atomic_capture: return atomic_capture(op);

    case Code::unbox: return unbox(op);
    case Code::box_dims:
      for (const DimensionField field : {kLower, kExtent, kStride}) {
        if (context_.uses[op.results[field]] == 0) continue;
        set_integer(op.results[field], read(op.operand(0), index(op.operand(1)), field));
      }
      return;
    case Code::unpair:
    case Code::second_of_pair: {
      const ir::Value pair = at(op.operand(0));
      require(op, emit_.type(pair).is_aggregate(), "has a meaning only in the 2020 dialect");
      const Value second = op.results[op.results.size() - 1];
      if (code == Code::unpair) set(op.result(), emit_.extract(pair, 0));
      return set_integer(second, emit_.extract(pair, 1));
    }

    case Code::end:
    case Code::note:
    case Code::global_len:
    case Code::shape:
    case Code::slice:
    case Code::unpack_array: return;
    case Code::array_load:
    case Code::array_element:
    case Code::array_update:
    case Code::array_merge_store:
    case Code::unsupported: reject(op, "cannot be lowered; use the FIR of 'flang -fc1 -emit-fir'");
    default: return set(op.result(), lower_value(op));
  }
}

// The operations that have one result.
ir::Value BodyLowering::lower_value(const OpInfo& op) {
  const Value result = op.result();
  switch (code_of(op)) {
    case Code::alloca:
    case Code::allocmem: return allocate(op);
    case Code::load: return load(at(op.operand(0)), type_of(result), access_to(op.operand(0)));
    case Code::stack_save: return emit_.op(ir::Op::stacksave, kPointer, {});
    case Code::address_of: return address_of(op, name_attribute(op, "symbol"));
    // Packing is an optimization that its users cannot count on.
    case Code::pack_array:
    case Code::declare:
    case Code::volatile_cast:
    case Code::identity: return at(op.operand(0));

    case Code::embox: return embox(op);
    case Code::embox_2020: return embox_2020(op);
    case Code::rebox: return rebox(op);
    case Code::rebox_assumed_rank: return rebox_assumed_rank(op);
    case Code::gendims: {
      Values triples;
      for (const Value operand : op.operands) triples.push_back(index(operand));
      return emit_.aggregate(lowered(result), list_of(triples));
    }
    case Code::type_desc: return description(type_attribute(op, "in_type"));
    case Code::emboxchar:
      return emit_.aggregate(lowered(result), {at(op.operand(0)), index(op.operand(1))});
    case Code::emboxproc:
    case Code::emboxproc_2020: return emboxproc(op);
    case Code::is_present: {
      ir::Value address = at(op.operand(0));
      while (emit_.type(address).is_aggregate() && layout_.member_count(emit_.type(address)) != 0) {
        address = emit_.extract(address, 0);
      }
      return emit_.compare(ir::Predicate::ne, address, emit_.null());
    }

    case Code::field_index:
    case Code::len_param_index: return member_index(op);
    case Code::array_coor: return array_coor(op);
    case Code::coordinate_of: return coordinate_of(op);
    case Code::extract_value: return extract_value(op);
    case Code::insert_value: return insert_value(op);
    case Code::insert_on_range: return insert_on_range(op);

    case Code::constant: {
      const AttributeInfo& literal = attribute(op, "value");
      if (literal.kind == AttributeKind::symbol) return address_of(op, literal.text);
      return literals_.constant(literal, lowered(result));
    }
    case Code::constant_real: return literals_.constant(attribute(op, "constant"), lowered(result));
    case Code::constant_complex: {
      const ir::Type part = layout_.member(lowered(result), 0);
      return emit_.aggregate(lowered(result),
                             {literals_.constant(attribute(op, "real"), part),
                              literals_.constant(attribute(op, "imaginary"), part)});
    }
    case Code::string_lit:
      return literals_.string(attribute(op, has(op, "xlist") ? "xlist" : "value"), lowered(result));
    case Code::undefined:
      if (is(result, kShapes | kind::shift | kind::slice | kind::dscope)) return {};
      return emit_.body().undef(lowered(result));
    case Code::zero: return emit_.body().zero(lowered(result));
    case Code::assumed_size_extent: return emit_.i64(-1);
    case Code::is_assumed_size_extent:
      return emit_.compare(ir::Predicate::eq, at(op.operand(0)), -1);
    case Code::convert: return convert(op);
    case Code::cast: return cast(op);
    case Code::arithmetic: return arithmetic(op);
    case Code::integer_power: return integer_power(op);
    case Code::is_fpclass:
      return emit_.op(
          ir::Op::is_fpclass, ir::kI1,
          {at(op.operand(0)), emit_.constant(ir::kI32, attribute(op, "bit").number & 0x3ff)});
    case Code::compare: return compare(op);
    case Code::choose: return emit_.select(at(op.operand(0)), at(op.operand(1)), at(op.operand(2)));
    case Code::complex_arithmetic:
      return emit_.complex_arithmetic(row_of(op).op, list_of(all(op.operands)), flags_of(op));
    default: return query(op);
  }
}

}  // namespace wk::fir
