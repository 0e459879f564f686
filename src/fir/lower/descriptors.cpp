// Reads and makes descriptors.
#include "fir/lower/body.h"

namespace wk::fir {

using ir::Op;
using ir::Predicate;

namespace {

constexpr int64_t kHasAddendum = 1;
constexpr Access kOfDescriptor{.alias_class = Aliasing::kDescriptors};
// Offsets and types, by BoxField.
constexpr std::pair<int64_t, ir::Type> kFields[] = {{0, kPointer}, {8, ir::kI64}, {16, ir::kI32},
                                                    {20, ir::kI8}, {21, ir::kI8}, {22, ir::kI8},
                                                    {23, ir::kI8}};

}  // namespace

// A box never changes, so what was put in it here need not be loaded again.
ir::Value BodyLowering::known_member(Value box, uint64_t member) const {
  const auto made = made_descriptors_.find(at(box).id);
  const bool is_known =
      is(box, kBoxes) && made != made_descriptors_.end() && member < made->second.size();
  return is_known ? made->second[member] : ir::Value{};
}

// `box` may also be the address of one.
ir::Value BodyLowering::read(Value box, BoxField field) {
  if (emit_.makes_constants() && is(box, kBoxes)) return emit_.extract(at(box), field);
  if (const ir::Value known = known_member(box, field)) return known;
  const ir::Value value =
      emit_.load(kFields[field].second, emit_.offset(at(box), kFields[field].first), kOfDescriptor);
  if (notes_ != nullptr && field == kBase) notes_->bases.insert(value.id);
  return value;
}

ir::Value BodyLowering::read(Value box, ir::Value dimension, DimensionField field) {
  const std::optional<int64_t> known = emit_.known(dimension);
  if (emit_.makes_constants() && known) {
    const uint64_t member = kFirstDimension + *known * uint64_t{kDimensionFields} + field;
    if (member < layout_.member_count(emit_.type(at(box)))) return emit_.extract(at(box), member);
  }
  if (const ir::Value member =
          known ? known_member(box, kFirstDimension + *known * uint64_t{kDimensionFields} + field)
                : ir::Value{})
    return member;
  const ir::Value start = emit_.offset(
      at(box), kHeaderBytes + kWordBytes * field + kDimensionBytes * (known.value_or(0) & 0xff));
  return emit_.load(ir::kI64, known ? start : emit_.offset(start, dimension, kDimensionBytes),
                    kOfDescriptor);
}

// A box of `none` may have been converted from one of any rank.
bool BodyLowering::has_known_rank(Value box) const {
  return rank_of(type_of(box)) != kAnyRank && !is(data_of(type_of(box)), kind::none);
}

ir::Value BodyLowering::addendum(Value box) {
  const ir::Value rank = has_known_rank(box) ? emit_.i64(rank_of(type_of(box)))
                                             : emit_.resize(read(box, kRank), ir::kI64);
  return emit_.offset(emit_.offset(at(box), kHeaderBytes), rank, kDimensionBytes);
}

ir::Value BodyLowering::description(Type type) {
  const ir::GlobalId global = context_.dynamic_types.description(type);
  return global ? emit_.address(global) : emit_.null();
}

// Null if the box is of an intrinsic type.
ir::Value BodyLowering::description_in(Value box) {
  const Type type = type_of(box);
  if (!has_addendum(type)) return emit_.null();
  if (!emit_.makes_constants()) return emit_.load(kPointer, addendum(box), kOfDescriptor);
  return emit_.extract(at(box),
                       layout_.member_count(emit_.type(at(box))) - types_.addendum_words(type));
}

// With room for an addendum in any case, since converting to a box of `none` makes one readable.
ir::Value BodyLowering::add_descriptor(Type box, uint64_t min_words) {
  const uint64_t words =
      std::max(min_words, types_.size_of(box) / kWordBytes) + (has_addendum(box) ? 0 : 2);
  return emit_.stack(context_.module.layout.array(ir::kI64, words));
}

void BodyLowering::copy_descriptor(ir::Value to, ir::Value from, Type box, bool is_volatile) {
  ir::Value bytes = emit_.i64(types_.size_of(box));
  if (rank_of(box) == kAnyRank) {
    const ir::Value rank =
        emit_.load(ir::kI8, emit_.offset(from, kFields[kRank].first), kOfDescriptor);
    bytes = emit_.add(emit_.multiply(emit_.resize(rank, ir::kI64), emit_.i64(kDimensionBytes)),
                      emit_.i64(types_.scalar_box_bytes(box)));
  }
  emit_.transfer(Op::memcpy, to, from, bytes, kWordBytes, {is_volatile, Aliasing::kDescriptors});
}

// For the result of `op`. `extra` has the allocator's index; its bit for the addendum is set here.
ir::Value BodyLowering::make_descriptor(const OpInfo& op, const Entity& entity, ir::Value extra) {
  const Type box = type_of(op.result());
  const Value source = entity.dynamic_type_source;
  const int64_t rank = std::ssize(entity.dimensions);
  require(op, rank == rank_of(box) || rank_of(box) == kAnyRank || is(data_of(box), kind::none),
          "gives a box of another rank than its data has");
  require(op, rank <= kMaxRank, "has more dimensions than a descriptor");
  // A box that is not polymorphic says what it holds, which may be the parent of the data's type.
  const bool is_as_named = !is_polymorphic(box) || is(entity.element, kind::none);
  const Type element = is_as_named ? element_of(box) : entity.element;
  const auto byte = [&](int64_t number) { return emit_.constant(ir::kI8, number); };
  Values fields{entity.base,
                source || entity.has_own_size || !has_static_size(element)
                    ? entity.element_bytes
                    : emit_.i64(types_.size_of(element)),
                emit_.constant(ir::kI32, kDescriptorVersion),
                byte(rank),
                source ? read(source, kTypeCode) : byte(types_.type_code(element)),
                byte(types_.attribute_of(box)),
                has_addendum(box) ? emit_.binary(Op::bit_or, extra, byte(kHasAddendum))
                                  : emit_.binary(Op::bit_and, extra, byte(~kHasAddendum))};
  for (const Dimension& dimension : entity.dimensions) {
    require(op, static_cast<bool>(dimension.extent), "needs the extents of its array");
    // An empty dimension starts at 1.
    const ir::Value lower = emit_.known(dimension.lower) == 1
                                ? dimension.lower
                                : emit_.select(emit_.compare(Predicate::eq, dimension.extent, 0),
                                               emit_.i64(1), dimension.lower);
    fields.insert(fields.end(), {lower, dimension.extent, dimension.stride});
  }
  if (has_addendum(box)) {
    const size_t end =
        fields.size() + std::max<size_t>(types_.addendum_words(box), 1 + entity.parameters.size());
    fields.push_back(source                      ? description_in(source)
                     : is(element, kind::record) ? description(element)
                                                 : emit_.null());
    fields.insert(fields.end(), entity.parameters.begin(), entity.parameters.end());
    fields.resize(end, emit_.i64(0));
  }
  if (emit_.makes_constants()) {
    require(op, fields.size() == layout_.member_count(lowered(box)),
            "gives a box of another size than its type");
    return emit_.aggregate(lowered(box), list_of(fields));
  }
  const int64_t words = fields.size() - kFirstDimension + kHeaderBytes / kWordBytes;
  const ir::Value descriptor = add_descriptor(box, words);
  made_descriptors_[descriptor.id].assign(
      fields.begin(), fields.begin() + kFirstDimension + kDimensionFields * rank);
  int64_t offset = 0;
  for (const ir::Value field : fields) {
    emit_.store(emit_.offset(descriptor, offset), field, kOfDescriptor);
    offset += layout_.alloc_size(emit_.type(field));
  }
  return descriptor;
}

ir::Value BodyLowering::embox(const OpInfo& op) {
  require(op, !has(op, "accessMap"), "cannot be lowered with a layout map");
  const Type element = element_of(type_of(op.operand(0)));
  const Type named = element_of(type_of(op.result()));
  require(op, len_count(element) == 0, "cannot be lowered for a record with LEN parameters");
  const Value source = op.operand(4);
  const Value slice = op.operand(2);
  // Without a slice, the box's own type says how far apart the elements are.
  const bool is_as_named = !slice && !is_polymorphic(type_of(op.result())) &&
                           (has_static_size(named) || !op.group(3).empty());
  Entity entity = entity_at(
      op.operand(0), op.operand(1),
      source ? read(source, kElementBytes) : bytes_of(is_as_named ? named : element, op.group(3)));
  entity.dynamic_type_source = source;
  if (slice) apply_slice(entity, slice);
  const int64_t allocator = has(op, "allocator_idx") ? attribute(op, "allocator_idx").number : 0;
  return make_descriptor(op, entity,
                         source ? read(source, kExtra) : emit_.constant(ir::kI8, allocator << 1));
}

// The LEN operands, or else the `fir.global_len` values of the global that is boxed.
Values BodyLowering::parameters_2020(const OpInfo& op) {
  const Type record = element_of(type_of(op.operand(0)));
  Values parameters(len_count(record), emit_.i64(0));
  for (size_t i = 0; i < op.group(1).size(); ++i) parameters[i] = index(op.group(1)[i]);
  const OpInfo* address = maker(op.operand(0), Code::address_of);
  if (address == nullptr || !op.group(1).empty()) return parameters;
  for_each_op(context_.symbols.find(name_attribute(*address, "symbol"))->region(0),
              [&](const OpInfo& item) {
                if (code_of(item) != Code::global_len) return;
                for (size_t i = 0; i < parameters.size(); ++i) {
                  if (text[record].labels[i] != name_attribute(item, "lenparam")) continue;
                  parameters[i] = emit_.i64(attribute(item, "intval").number);
                }
              });
  return parameters;
}

// The triples of `fir.gendims` are a lower bound, an extent, and a stride in elements.
ir::Value BodyLowering::embox_2020(const OpInfo& op) {
  require(op, !has(op, "accessMap"), "cannot be lowered with a layout map");
  const ir::Value bytes = bytes_of(element_of(type_of(op.operand(0))), {});
  const Value dims = op.operand(2);
  Entity entity = dims ? Entity{at(op.operand(0)), element_of(type_of(op.operand(0))), bytes}
                       : entity_at(op.operand(0), {}, bytes);
  require(op, !dims || rank_of(type_of(dims)) <= kMaxRank, "has more dimensions than a descriptor");
  for (int64_t i = 0; dims && i < rank_of(type_of(dims)); ++i) {
    const auto member = [&](DimensionField field) {
      return emit_.extract(at(dims), i * kDimensionFields + field);
    };
    entity.dimensions.push_back(
        {member(kLower), member(kExtent), emit_.multiply(member(kStride), bytes)});
  }
  entity.parameters = parameters_2020(op);
  return make_descriptor(op, entity, emit_.constant(ir::kI8, 0));
}

ir::Value BodyLowering::rebox(const OpInfo& op) {
  const Value input = op.operand(0);
  Entity entity = entity_in(input);
  require(op, len_count(entity.element) == 0, "cannot be lowered for a record with LEN parameters");
  entity.element_bytes = read(input, kElementBytes);
  if (is_polymorphic(type_of(op.result()))) entity.dynamic_type_source = input;
  if (const Value bounds = op.operand(1); bounds && is(bounds, kShapes)) {
    // A new shape keeps the first stride, and the rest of the data is contiguous.
    const ir::Value stride =
        entity.dimensions.empty() ? entity.element_bytes : entity.dimensions[0].stride;
    entity.dimensions.assign(rank_of(type_of(bounds)), {emit_.i64(1)});
    apply_bounds(entity, bounds);
    make_contiguous(entity.dimensions, stride);
  } else {
    for (size_t i = 0; i < entity.dimensions.size(); ++i) {
      entity.dimensions[i].extent = read(input, emit_.i64(i), kExtent);
    }
    apply_bounds(entity, bounds);
  }
  if (op.operand(2)) apply_slice(entity, op.operand(2));
  // Only CUDA Fortran has other allocators, and a constant here lets kernels fold the whole word.
  return make_descriptor(op, entity,
                         notes_ != nullptr ? emit_.constant(ir::kI8, 0) : read(input, kExtra));
}

ir::Value BodyLowering::rebox_assumed_rank(const OpInfo& op) {
  const Type from = type_of(op.operand(0));
  const Type to = type_of(op.result());
  const Type box = is(from, kBoxes) ? from : inner(from);
  const bool changes_type = !is_polymorphic(to) && is(element_of(to), kind::record) &&
                            (is_polymorphic(box) || element_of(box) != element_of(to));
  const ir::Value descriptor = add_descriptor(to);
  call_runtime(
      "_FortranACopyAndUpdateDescriptor", ir::kVoid,
      {descriptor, at(op.operand(0)), changes_type ? description(element_of(to)) : emit_.null(),
       emit_.constant(ir::kI8, types_.attribute_of(to)),
       emit_.constant(ir::kI32, bounds_modifier(op))});
  return descriptor;
}

// The flags are the descriptor's attribute, and the triples are as `fir.gendims` takes them.
void BodyLowering::unbox(const OpInfo& op) {
  const Value box = op.operand(0);
  const Value dims = op.results[5];
  require(op, rank_of(type_of(dims)) <= kMaxRank, "has more dimensions than a descriptor");
  const ir::Value bytes = read(box, kElementBytes);
  set(op.results[0], read(box, kBase));
  set_integer(op.results[1], bytes);
  set_integer(op.results[2], read(box, kRank));
  set(op.results[3], any_description_in(box));
  set_integer(op.results[4], read(box, kAttribute));
  Values triples;
  for (int64_t i = 0; i < rank_of(type_of(dims)); ++i) {
    const auto field = [&](DimensionField which) { return read(box, emit_.i64(i), which); };
    const ir::Value divisor = emit_.binary(Op::smax, bytes, emit_.i64(1));
    triples.insert(triples.end(), {field(kLower), field(kExtent),
                                   emit_.binary(Op::sdiv, field(kStride), divisor)});
  }
  set(dims, emit_.aggregate(lowered(dims), list_of(triples)));
}

// With our own description for an intrinsic type, as `fir.gentypedesc` gives it.
ir::Value BodyLowering::any_description_in(Value box) {
  return has_addendum(type_of(box)) ? description_in(box) : description(element_of(type_of(box)));
}

// An array without elements is contiguous, and a dimension of one element has no stride to speak
// of.
ir::Value BodyLowering::is_contiguous(Value box, bool in_first_dimension) {
  const int64_t rank = rank_of(type_of(box));
  ir::Value bytes = read(box, kElementBytes);
  ir::Value is_dense = emit_.constant(ir::kI1, 1);
  for (int64_t i = 0; i < (in_first_dimension ? std::min<int64_t>(rank, 1) : rank); ++i) {
    const ir::Value extent = read(box, emit_.i64(i), kExtent);
    const ir::Value follows = emit_.compare(Predicate::eq, read(box, emit_.i64(i), kStride), bytes);
    is_dense =
        emit_.binary(Op::bit_and, is_dense,
                     emit_.binary(Op::bit_or, follows, emit_.compare(Predicate::eq, extent, 1)));
    bytes = emit_.multiply(bytes, extent);
  }
  return emit_.binary(Op::bit_or, is_dense, emit_.compare(Predicate::eq, bytes, 0));
}

ir::Value BodyLowering::query(const OpInfo& op) {
  const Value box = op.operand(0);
  const auto integer = [&](ir::Value value) { return emit_.resize(value, lowered(op.result())); };
  switch (code_of(op)) {
    case Code::box_addr:
      if (is(box, kBoxes)) return read(box, kBase);
      return emit_.type(at(box)).is_aggregate() ? emit_.extract(at(box), 0) : at(box);
    case Code::box_elesize: return integer(read(box, kElementBytes));
    case Code::box_rank: return integer(read(box, kRank));
    case Code::box_typecode: return integer(read(box, kTypeCode));
    case Code::box_tdesc: return any_description_in(box);
    case Code::box_isalloc:
      return emit_.compare(Predicate::eq, read(box, kAttribute), kAllocatableBox);
    case Code::box_isptr: return emit_.compare(Predicate::eq, read(box, kAttribute), kPointerBox);
    case Code::box_isarray: return emit_.compare(Predicate::ne, read(box, kRank), 0);
    case Code::box_offset: return wants_base(op) ? at(box) : addendum(box);
    case Code::box_total_elements:
      return integer(call_runtime("_FortranASize", ir::kI64,
                                  {at(box), emit_.null(), emit_.constant(ir::kI32, 0)}));
    case Code::is_assumed_size: return call_runtime("_FortranAIsAssumedSize", ir::kI1, {at(box)});
    case Code::is_contiguous_box:
      if (has_known_rank(box)) return is_contiguous(box, has(op, "innermost"));
      if (!has(op, "innermost")) return call_runtime("_FortranAIsContiguous", ir::kI1, {at(box)});
      return call_runtime("_FortranAIsContiguousUpTo", ir::kI1,
                          {at(box), emit_.constant(ir::kI32, 1)});
    default: bug("'{}' has no lowering", row_of(op).name);
  }
}

}  // namespace wk::fir
