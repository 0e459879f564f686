// Shapes, slices, and the addresses of elements and components.
#include "fir/lower/body.h"

namespace wk::fir {

using ir::Op;

const OpInfo& BodyLowering::shape_maker(Value shape, Code code) const {
  const OpInfo* op = maker(shape, code);
  if (op == nullptr)
    fail({}, "'%{}' must come straight from the operation that makes it", text[shape].name);
  return *op;
}

// Sets the lower bounds and extents that a shape or a shift gives.
void BodyLowering::apply_bounds(Entity& entity, Value bounds) {
  if (!bounds) return;
  const Value* next = shape_maker(bounds, Code::shape).operands.data();
  if (rank_of(type_of(bounds)) != std::ssize(entity.dimensions)) {
    fail({}, "'%{}' has another rank than the array", text[bounds].name);
  }
  for (Dimension& dimension : entity.dimensions) {
    if (!is(bounds, kind::shape)) dimension.lower = index(*next++);
    if (!is(bounds, kind::shift)) dimension.extent = index(*next++);
  }
}

ir::Value BodyLowering::bytes_of(Type element, std::span<const Value> lengths) {
  const ir::Value size = emit_.i64(types_.size_of(element));
  if (has_static_size(element)) return size;
  if (lengths.empty()) fail({}, "this needs the length of its characters");
  return emit_.multiply(index(lengths.back()), size);
}

void BodyLowering::make_contiguous(Dimensions& dimensions, ir::Value stride) {
  for (size_t i = 0; i < dimensions.size(); ++i) {
    if (i != 0) {
      if (!dimensions[i - 1].extent) fail({}, "this needs the extents of its array");
      stride = emit_.multiply(stride, dimensions[i - 1].extent);
    }
    dimensions[i].stride = stride;
  }
}

// Contiguous data, with strides in units of `element_bytes`.
BodyLowering::Entity BodyLowering::entity_at(Value address, Value bounds, ir::Value element_bytes) {
  const Type type = type_of(address);
  Entity entity{at(address), element_of(type), element_bytes};
  if (rank_of(type) == kAnyRank) {
    if (!bounds) fail({}, "this needs a shape, since its array has no rank");
    entity.dimensions.assign(rank_of(type_of(bounds)), {emit_.i64(1)});
  } else if (rank_of(type) != 0) {
    for (const int64_t extent : text[data_of(type)].numbers) {
      entity.dimensions.push_back(
          {emit_.i64(1), extent == mlir::kDynamic ? ir::Value{} : emit_.i64(extent)});
    }
  }
  apply_bounds(entity, bounds);
  make_contiguous(entity.dimensions, element_bytes);
  return entity;
}

// Only what addressing needs is read. The lower bounds are 1, whatever the descriptor says.
BodyLowering::Entity BodyLowering::entity_in(Value box) {
  const int64_t rank = rank_of(type_of(box));
  if (rank == kAnyRank) fail({}, "this needs a box of known rank");
  Entity entity{read(box, kBase), element_of(type_of(box))};
  // An allocatable variable is contiguous.
  const bool is_allocated = maker(box, Code::load) != nullptr &&
                            is(inner(type_of(box)), kind::heap) && !is_polymorphic(type_of(box));
  for (int64_t i = 0; i < rank; ++i) {
    const bool is_dense = i == 0 && is_allocated && has_static_size(entity.element);
    entity.dimensions.push_back(
        {emit_.i64(1),
         {},
         is_dense ? emit_.i64(types_.size_of(entity.element)) : read(box, emit_.i64(i), kStride)});
  }
  return entity;
}

// Narrows each element to the slice's component and substring.
void BodyLowering::select_part(Entity& entity, const OpInfo& slice) {
  if (!slice.group(1).empty()) {
    entity.base = descend(entity.base, entity.element, list_of(all(slice.group(1))));
    require(slice, static_cast<bool>(entity.element), "has a path to a part that has no type");
    entity.element_bytes = bytes_of(entity.element, {});
    entity.dynamic_type_source = {};
  }
  const std::span<const Value> substring = slice.group(2);
  if (substring.empty()) return;
  require(slice, is(entity.element, kind::character), "takes a substring only of characters");
  const int64_t unit = text[entity.element].numbers[0];
  entity.base = emit_.offset(entity.base, index(substring[0]), unit);
  entity.element_bytes = emit_.multiply(index(substring[1]), emit_.i64(unit));
  entity.has_own_size = true;
}

// A triple whose upper bound is undefined is a subscript, and its dimension goes away.
void BodyLowering::apply_slice(Entity& entity, Value slice) {
  const OpInfo& made = shape_maker(slice, Code::slice);
  require(made, made.group(0).size() == 3 * entity.dimensions.size(),
          "has another rank than its array");
  const Value* triple = made.group(0).data();
  Dimensions kept;
  ir::Value offset = emit_.i64(0);
  for (const Dimension& dimension : entity.dimensions) {
    const ir::Value first = index(triple[0]);
    offset =
        emit_.add(offset, emit_.multiply(emit_.subtract(first, dimension.lower), dimension.stride));
    if (maker(triple[1], Code::undefined) == nullptr) {
      const ir::Value step = index(triple[2]);
      ir::Value count = emit_.binary(Op::add, emit_.binary(Op::sub, index(triple[1]), first), step);
      if (emit_.known(step) != 1) count = emit_.binary(Op::sdiv, count, step);
      kept.push_back({emit_.i64(1), emit_.binary(Op::smax, count, emit_.i64(0)),
                      emit_.multiply(dimension.stride, step)});
    }
    triple += 3;
  }
  entity.base = emit_.offset(entity.base, offset);
  entity.dimensions = kept;
  select_part(entity, made);
}

// With a slice, a subscript counts from the array's lower bound to the slice's first element.
ir::Value BodyLowering::array_coor(const OpInfo& op) {
  if (notes_ != nullptr && counter_of_saved_values(*this, op)) return place_of_saved_value(op);
  const Value array = op.operand(0);
  const Type element = element_of(type_of(array));
  const bool is_boxed = is(array, kBoxes);
  require(op, is_boxed || is(inner(type_of(array)), kind::array), "needs an array or a box of one");
  // Counting in elements where their size is constant lets LLVM see unit strides.
  const bool counts_elements = !is_boxed && has_static_size(element);
  Entity entity = is_boxed
                      ? entity_in(array)
                      : entity_at(array, op.operand(1),
                                  counts_elements ? emit_.i64(1) : bytes_of(element, op.group(4)));
  if (is_boxed) apply_bounds(entity, op.operand(1));
  const OpInfo* slice = op.operand(2) ? &shape_maker(op.operand(2), Code::slice) : nullptr;
  const size_t rank = entity.dimensions.size();
  require(op,
          op.group(3).size() == rank && (slice == nullptr || slice->group(0).size() == 3 * rank),
          "needs a subscript for each dimension");
  ir::Value offset = emit_.i64(0);
  for (size_t i = 0; i < rank; ++i) {
    const Dimension& dimension = entity.dimensions[i];
    ir::Value position = emit_.subtract(index(op.group(3)[i]), dimension.lower);
    const Value* triple = slice != nullptr ? &slice->group(0)[3 * i] : nullptr;
    if (triple != nullptr && maker(triple[1], Code::undefined) == nullptr) {
      position = emit_.add(emit_.multiply(position, index(triple[2])),
                           emit_.subtract(index(triple[0]), dimension.lower));
    }
    offset = emit_.add(offset, emit_.multiply(position, dimension.stride));
  }
  entity.base = emit_.offset(entity.base, offset, counts_elements ? types_.size_of(element) : 1);
  if (slice != nullptr) select_part(entity, *slice);
  return entity.base;
}

// Indices count from 0 here, even in a box.
ir::Value BodyLowering::coordinate_of(const OpInfo& op) {
  const Value base = op.operand(0);
  Values path;
  for (const auto& [operand, field] : coordinates_of(op)) {
    path.push_back(operand ? index(operand) : emit_.i64(field));
  }
  if (!is(base, kBoxes)) {
    Type type = inner(type_of(base));
    // Fewer subscripts than dimensions choose a subarray, by the last dimensions.
    if (is(type, kind::array) && std::ssize(path) < rank_of(type)) {
      path.insert(path.begin(), rank_of(type) - path.size(), emit_.i64(0));
    }
    return descend(at(base), type, list_of(path));
  }
  if (op.operands.size() == 2 && is(op.operands[1], kind::len)) {
    return emit_.offset(emit_.offset(addendum(base), kWordBytes), path[0], kWordBytes);
  }
  Entity entity = entity_in(base);
  const size_t rank = entity.dimensions.size();
  require(op, path.size() >= rank, "needs a subscript for each dimension");
  ir::Value offset = emit_.i64(0);
  for (size_t i = 0; i < rank; ++i) {
    offset = emit_.add(offset, emit_.multiply(path[i], entity.dimensions[i].stride));
  }
  return descend(emit_.offset(entity.base, offset), entity.element, list_of(path).subspan(rank));
}

ir::Value BodyLowering::step(Type& type, std::span<const ir::Value>& path) {
  if (!type || !is(type, kComposites)) fail({}, "an index here selects nothing");
  const size_t count = is(type, kind::array) ? text[type].numbers.size() : 1;
  if (path.size() < count) fail({}, "this needs a subscript for each dimension");
  ir::Value position = emit_.resize(path[count - 1], ir::kI64);
  for (size_t i = count - 1; i-- > 0;) {
    const int64_t extent = text[type].numbers[i];
    if (extent < 0) fail({}, "this needs the extents of its array");
    position =
        emit_.add(emit_.multiply(position, emit_.i64(extent)), emit_.resize(path[i], ir::kI64));
  }
  if (is(type, kind::array) && !has_static_size(inner(type))) {
    fail({}, "this needs the length of its characters");
  }
  path = path.subspan(count);
  type = part_of(type, emit_.known(position));
  return position;
}

// `type` becomes that of the part, as far as FIR has a type for it.
ir::Value BodyLowering::descend(ir::Value address, Type& type, std::span<const ir::Value> path) {
  while (!path.empty()) {
    const Type whole = type;
    const ir::Value position = step(type, path);
    const ir::Type layout = types_.in_memory(whole);
    if (!is(whole, {kind::record, kind::tuple})) {
      address = emit_.offset(address, position, layout_.alloc_size(layout_.member(layout, 0)));
    } else if (type) {
      address = emit_.offset(address, layout_.member_offset(layout, *emit_.known(position)));
    } else {
      fail({}, "a field must be chosen by a constant that is in range");
    }
  }
  return address;
}

}  // namespace wk::fir
