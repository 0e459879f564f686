#include "fir/view.h"

#include <algorithm>

namespace wk::fir {

void reject(const OpInfo& op, std::string_view reason) {
  fail(op.location, "'{}' {}", row_of(op).name, reason);
}

std::optional<unsigned> values_of_case(const AttributeInfo& tag) {
  if (tag.kind == AttributeKind::unit) return 0;
  if (tag.kind != AttributeKind::dialect) return std::nullopt;
  if (tag.text == "fir.interval") return 2;
  if (tag.text == "fir.point" || tag.text == "fir.lower" || tag.text == "fir.upper") return 1;
  return std::nullopt;
}

bool View::is_unsigned(Type type) const {
  return is(type, kind::fir_unsigned) || is_i1(type) ||
         (is(type, kind::integer) && text[type].numbers[1] == mlir::kUnsigned);
}

Type View::data_of(Type type) const {
  while (is(type, kAddresses | kBoxes)) type = inner(type);
  return type;
}

Type View::element_of(Type type) const {
  const Type data = data_of(type);
  return is(data, kind::array) ? inner(data) : data;
}

int64_t View::rank_of(Type type) const {
  const mlir::TypeInfo& data = text[data_of(type)];
  if (data.kind >= kind::dims && data.kind <= kind::slice) return data.numbers[0];
  if (data.kind != kind::array) return 0;
  return data.numbers[0] == kAnyRank ? kAnyRank : std::ssize(data.numbers);
}

bool View::has_static_size(Type type) const {
  if (!is(type, {kind::array, kind::character})) return true;
  return std::ranges::all_of(text[type].numbers, [](int64_t number) { return number >= 0; }) &&
         (is(type, kind::character) || has_static_size(inner(type)));
}

std::optional<uint32_t> View::find_field(Type record, std::string_view name) const {
  const std::span<const std::string_view> labels = text[record].labels.subspan(len_count(record));
  const auto found = std::ranges::find(labels, name);
  if (found == labels.end()) return std::nullopt;
  return found - labels.begin();
}

Type View::part_of(Type composite, std::optional<int64_t> index) const {
  if (is(composite, {kind::array, kind::complex, kind::fir_vector})) return inner(composite);
  if (!is(composite, {kind::record, kind::tuple}) || !index) return {};
  const std::span<const Type> fields = fields_of(composite);
  return *index >= 0 && *index < std::ssize(fields) ? fields[*index] : Type{};
}

std::optional<int64_t> View::known_index(Value value) const {
  if (const OpInfo* field = maker(value, Code::field_index)) {
    return find_field(type_attribute(*field, "on_type"), name_attribute(*field, "field_id"));
  }
  const OpInfo* constant = maker(value, Code::constant);
  if (constant == nullptr || !is(value, kIntegers)) return std::nullopt;
  return attribute(*constant, "value").number;
}

std::optional<mlir::Block> View::entry_of(mlir::Region region) const {
  const std::span<const mlir::Block> blocks = text.blocks_of(region);
  if (blocks.empty()) return std::nullopt;
  return blocks[0];
}

const AttributeInfo& View::attribute(const OpInfo& op, std::string_view name) const {
  const AttributeInfo* found = text.find(op, name);
  if (found == nullptr) reject(op, fmt::format("needs the attribute '{}'", name));
  return *found;
}

Type View::type_attribute(const OpInfo& op, std::string_view name) const {
  const AttributeInfo& found = attribute(op, name);
  if (found.kind != AttributeKind::type) reject(op, fmt::format("needs a type as '{}'", name));
  return found.type;
}

size_t View::choice(const OpInfo& op, std::string_view name,
                    std::initializer_list<std::string_view> words) const {
  const AttributeInfo& found = attribute(op, name);
  const size_t index = found.kind == AttributeKind::integer
                           ? found.number
                           : std::ranges::find(words, found.text) - words.begin();
  if (index >= words.size()) reject(op, fmt::format("has an unknown value for '{}'", name));
  return index;
}

std::vector<const AttributeInfo*> View::scalars_of(const AttributeInfo& list) const {
  std::vector<const AttributeInfo*> scalars;
  const auto add = [&](const AttributeInfo& item, const auto& recurse) -> void {
    for (const mlir::NamedAttribute& member : item.members) {
      const AttributeInfo& part = text[member.value];
      // Only a dense literal nests, and it has no aliases that could multiply its size.
      const bool is_list = part.kind == AttributeKind::array || part.kind == AttributeKind::pair;
      if (is_list && list.kind == AttributeKind::dense) {
        recurse(part, recurse);
      } else {
        scalars.push_back(&part);
      }
    }
  };
  add(list, add);
  return scalars;
}

std::vector<int64_t> View::constant_path(const OpInfo& op) const {
  std::vector<int64_t> path;
  const std::span<const mlir::NamedAttribute> items = attribute(op, "coor").members;
  for (size_t i = 0; i < items.size(); ++i) {
    const AttributeInfo& item = text[items[i].value];
    std::optional<int64_t> index;
    if (item.kind == AttributeKind::integer) {
      index = item.number;
    } else if (i + 1 < items.size() && text[items[i + 1].value].kind == AttributeKind::type) {
      index = find_field(text[items[++i].value].type, item.text);
    }
    require(op, index.has_value(), "takes integers, or a field's name and its record, as indices");
    path.push_back(*index);
  }
  return path;
}

std::vector<std::pair<Value, int64_t>> View::coordinates_of(const OpInfo& op) const {
  std::vector<std::pair<Value, int64_t>> coordinates;
  std::span<const Value> operands = op.group(1);
  if (const AttributeInfo* fields = text.find(op, "field_indices")) {
    for (const mlir::NamedAttribute& field : fields->members) {
      const int64_t index = text[field.value].number;
      const bool is_operand = index == kOperandIndex && !operands.empty();
      coordinates.emplace_back(is_operand ? operands[0] : Value{}, index);
      operands = operands.subspan(is_operand ? 1 : 0);
    }
  }
  for (const Value operand : operands) coordinates.emplace_back(operand, kOperandIndex);
  return coordinates;
}

std::vector<int64_t> View::range_of(const OpInfo& op) const {
  const AttributeInfo& list = attribute(op, "coor");
  std::vector<int64_t> bounds;
  for (const AttributeInfo* bound : scalars_of(list)) bounds.push_back(bound->number);
  // One number in a dense literal stands for all.
  if (bounds.size() == 1 && list.type && text[list.type].numbers.size() == 1) {
    bounds.resize(std::clamp<int64_t>(text[list.type].numbers[0], 1, 2 * kMaxRank), bounds[0]);
  }
  return bounds;
}

const mlir::TypeInfo& View::signature_of(const OpInfo& function) const {
  const bool is_2020_generic = !has(function, "function_type") && has(function, "type");
  const Type type = type_attribute(function, is_2020_generic ? "type" : "function_type");
  require(function, is(type, kind::function), "must have a function type");
  return text[type];
}

bool View::argument_has(const OpInfo& function, size_t position, std::string_view name) const {
  const AttributeInfo* all = text.find(function, "arg_attrs");
  return all != nullptr && position < all->members.size() &&
         text.find(text[all->members[position].value].members, name) != nullptr;
}

}  // namespace wk::fir
