// Reads and replaces the parts of values.
#include <algorithm>

#include "fir/lower/body.h"

namespace wk::fir {

// A name that the record lacks is an error only where the index is used.
ir::Value BodyLowering::member_index(const OpInfo& op) {
  const Type record = type_attribute(op, "on_type");
  const std::span<const std::string_view> all = text[record].labels;
  const std::span<const std::string_view> labels = code_of(op) == Code::field_index
                                                       ? all.subspan(len_count(record))
                                                       : all.first(len_count(record));
  const auto found = std::ranges::find(labels, name_attribute(op, "field_id"));
  return found == labels.end() ? ir::Value{} : emit_.constant(ir::kI32, found - labels.begin());
}

Values BodyLowering::member_path(const OpInfo& op, unsigned group) {
  Values path = all(op.group(group));
  if (row_of(op).version == Version::current) {
    for (const int64_t position : constant_path(op)) path.push_back(emit_.i64(position));
  }
  return path;
}

bool BodyLowering::is_constant(const Values& path) const {
  return std::ranges::all_of(path,
                             [this](ir::Value index) { return emit_.known(index).has_value(); });
}

uint64_t BodyLowering::constant_step(ir::Value whole, Type& type,
                                     std::span<const ir::Value>& path) {
  const uint64_t position = *emit_.known(step(type, path));
  if (position >= layout_.member_count(emit_.type(whole)))
    fail({}, "an index here is out of range");
  return position;
}

// Whether it is a fresh copy that only one operation sees.
bool BodyLowering::is_owned(Value aggregate) const {
  return context_.uses[aggregate] == 1 && (maker(aggregate, Code::insert_value) != nullptr ||
                                           maker(aggregate, Code::insert_on_range) != nullptr);
}

// The 2020 dialect may index a value at run time, which takes a trip through memory.
ir::Value BodyLowering::extract_value(const OpInfo& op) {
  const Values path = member_path(op, 1);
  Type type = type_of(op.operand(0));
  ir::Value value = at(op.operand(0));
  if (!is_constant(path)) {
    return load(descend(emit_.spill(value), type, list_of(path)), type_of(op.result()));
  }
  for (std::span<const ir::Value> rest = list_of(path); !rest.empty();) {
    value = emit_.extract(value, constant_step(value, type, rest));
  }
  return from_member(value, type_of(op.result()));
}

ir::Value BodyLowering::insert_value(const OpInfo& op) {
  const Values path = member_path(op, 2);
  const Value whole = op.operand(0);
  Type type = type_of(whole);
  if (is_constant(path)) {
    return insert_along(at(whole), type, list_of(path), to_member(op.operand(1)), is_owned(whole));
  }
  const ir::Value copy = emit_.spill(at(whole));
  store(descend(copy, type, list_of(path)), op.operand(1));
  return load(copy, type_of(whole));
}

ir::Value BodyLowering::insert_along(ir::Value whole, Type type, std::span<const ir::Value> path,
                                     ir::Value member, bool is_owned) {
  const uint64_t position = constant_step(whole, type, path);
  if (!path.empty())
    member = insert_along(emit_.extract(whole, position), type, path, member, false);
  return emit_.insert(whole, member, position, position, is_owned);
}

// The range is of the elements in order, not a rectangle.
ir::Value BodyLowering::insert_on_range(const OpInfo& op) {
  const Value whole = op.operand(0);
  const std::vector<int64_t> bounds = range_of(op);
  require(op, std::ssize(bounds) == 2 * rank_of(type_of(whole)),
          "needs two bounds in each dimension");
  const auto end = [&](size_t side) {
    Values subscripts;
    for (size_t i = side; i < bounds.size(); i += 2) subscripts.push_back(emit_.i64(bounds[i]));
    Type type = type_of(whole);
    std::span<const ir::Value> path = list_of(subscripts);
    return constant_step(at(whole), type, path);
  };
  require(op, end(0) <= end(1), "has a subscript beyond its extent");
  return emit_.insert(at(whole), to_member(op.operand(1)), end(0), end(1), is_owned(whole));
}

}  // namespace wk::fir
