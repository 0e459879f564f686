// Questions about a module of FIR: its types, the operations behind values, and their attributes.
#pragma once

#include <optional>
#include <vector>

#include "fir/ops.h"
#include "fir/types.h"

namespace wk::fir {

using mlir::AttributeInfo;
using mlir::AttributeKind;
using mlir::OpInfo;
using mlir::Value;

// In `field_indices`: this coordinate is the next operand.
inline constexpr int64_t kOperandIndex = INT32_MIN;

inline const OpRow& row_of(const OpInfo& op) { return kOps[op.kind]; }
inline Code code_of(const OpInfo& op) { return row_of(op).code; }

[[noreturn]] void reject(const OpInfo& op, std::string_view reason);
// `reason` continues a sentence that starts with the operation's name.
inline void require(const OpInfo& op, bool condition, std::string_view reason) {
  if (!condition) reject(op, reason);
}

// How many values a case of a select compares with; nothing if `tag` is not for values.
std::optional<unsigned> values_of_case(const AttributeInfo& tag);

class View {
 public:
  View(const mlir::Module& text, Version version) : text(text), version(version) {}

  Type type_of(Value value) const { return text.type_of(value); }
  uint8_t kind_of(Type type) const { return text[type].kind; }
  bool is(Type type, Kinds kinds) const { return kinds.has(kind_of(type)); }
  bool is(Value value, Kinds kinds) const { return is(type_of(value), kinds); }
  bool is_i1(Type type) const { return is(type, kind::integer) && text[type].numbers[0] == 1; }
  bool is_unsigned(Type type) const;
  bool is_volatile(Type type) const {
    return is(type, kAddresses | kBoxes) && !text[type].numbers.empty();
  }
  Type inner(Type type) const { return text[type].members[0]; }
  // Through all addresses and boxes; then through an array too.
  Type data_of(Type type) const;
  Type element_of(Type type) const;
  // Of the data, or of a shape or slice. May be kAnyRank.
  int64_t rank_of(Type type) const;
  bool has_static_size(Type type) const;
  // A box whose type at run time may differ from the one that it names.
  bool is_polymorphic(Type box) const {
    return is(box, kind::polymorphic) || is(element_of(box), kind::none) ||
           version == Version::of_2020;
  }
  bool has_addendum(Type box) const { return is(element_of(box), {kind::record, kind::none}); }

  size_t len_count(Type type) const {
    return is(type, kind::record) && !text[type].numbers.empty() ? text[type].numbers[0] : 0;
  }
  // Of a record or a tuple.
  std::span<const Type> fields_of(Type type) const {
    return text[type].members.subspan(len_count(type));
  }
  std::optional<uint32_t> find_field(Type record, std::string_view name) const;
  // What one step of a path selects, given its first index if that is known. None if that is not
  // enough or is out of range, and for the parts of strings and of 2020's complex numbers.
  Type part_of(Type composite, std::optional<int64_t> index) const;

  // Null unless an operation with this meaning makes the value.
  const OpInfo* maker(Value value, Code code) const {
    const mlir::Op op = text[value].op;
    return op && code_of(text[op]) == code ? &text[op] : nullptr;
  }
  // Of an integer constant or of a field.
  std::optional<int64_t> known_index(Value value) const;
  std::optional<mlir::Block> entry_of(mlir::Region region) const;
  template <class Visit>
  void for_each_op(mlir::Region region, Visit visit) const {
    for (const mlir::Block block : text.blocks_of(region)) {
      for (mlir::Op op = text[block].first; op; op = text[op].next) visit(text[op]);
    }
  }

  bool has(const OpInfo& op, std::string_view name) const { return text.find(op, name) != nullptr; }
  bool has_flag(const OpInfo& op, std::string_view name, std::string_view flag) const {
    const AttributeInfo* flags = text.find(op, name);
    return flags != nullptr && flags->has_flag(flag);
  }
  // These reject an operation that lacks the attribute.
  const AttributeInfo& attribute(const OpInfo& op, std::string_view name) const;
  Type type_attribute(const OpInfo& op, std::string_view name) const;
  std::string_view name_attribute(const OpInfo& op, std::string_view name) const {
    return attribute(op, name).text;
  }
  // Which of `words` an enumeration holds: a word in the custom form, its number in the generic.
  size_t choice(const OpInfo& op, std::string_view name,
                std::initializer_list<std::string_view> words) const;
  // Of rebox_assumed_rank, as the runtime numbers it.
  size_t bounds_modifier(const OpInfo& op) const {
    return choice(op, "lbs_modifier", {"preserve", "ones", "zeroes"});
  }
  // Of box_offset.
  bool wants_base(const OpInfo& op) const {
    return choice(op, "field", {"base_addr", "derived_type"}) == 0;
  }
  // The scalars of a list or of a dense literal, in order. A complex number is two.
  std::vector<const AttributeInfo*> scalars_of(const AttributeInfo& list) const;
  // The indices of `coor`, with fields as their positions.
  std::vector<int64_t> constant_path(const OpInfo& op) const;
  // The operands and named fields of a coordinate_of. A field is its position and no value.
  std::vector<std::pair<Value, int64_t>> coordinates_of(const OpInfo& op) const;
  // The first and last subscript in each dimension, for insert_on_range.
  std::vector<int64_t> range_of(const OpInfo& op) const;
  // A function's type, and the attributes of one of its arguments.
  const mlir::TypeInfo& signature_of(const OpInfo& function) const;
  bool argument_has(const OpInfo& function, size_t position, std::string_view name) const;

  const mlir::Module& text;
  const Version version;
};

}  // namespace wk::fir
