// A file of MLIR text as flat tables: types, attributes, values, operations, blocks and regions.
// It knows no dialect. Its strings point into the source, which must outlive it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "support/arena.h"
#include "support/error.h"
#include "support/index.h"

namespace wk::mlir {

using Type = Index<struct TypeInfo>;
using Attribute = Index<struct AttributeInfo>;
using Value = Index<struct ValueInfo>;
using Op = Index<struct OpInfo>;
using Block = Index<struct BlockInfo>;
using Region = Index<struct RegionInfo>;

// Of types, of attributes and of regions.
inline constexpr unsigned kMaxNesting = 256;
// A `?` in a shape.
inline constexpr int64_t kDynamic = -1;

namespace kind {
enum : uint8_t {
  integer,  // numbers: the width, then a Signedness.
  index,
  f16,
  bf16,
  f32,
  f64,
  f80,
  f128,
  none,
  complex,   // members: the part.
  tuple,     // members
  function,  // members: the inputs, then the results. numbers: how many are inputs.
  vector,    // members: the element. numbers: the shape.
  tensor,    // Likewise.
  opaque,    // A type that the dialect does not know. name: its text after the `!`.
  first_of_dialect,
};
}  // namespace kind

enum Signedness : uint8_t { kSignless, kSigned, kUnsigned };

struct TypeInfo {
  uint8_t kind = kind::none;
  uint16_t nesting = 0;
  std::span<const Type> members;
  std::span<const int64_t> numbers;
  std::span<const std::string_view> labels;  // Of a named type's members.
  std::string_view name;
  std::string_view spelling;  // How the source last wrote it.

  std::span<const Type> inputs() const { return members.first(numbers[0]); }
  std::span<const Type> results() const { return members.subspan(numbers[0]); }
};

// Where the text puts an attribute of an operation.
enum class Place : uint8_t { dictionary, properties, syntax };

struct NamedAttribute {
  std::string_view name;
  Attribute value;
  Place place = Place::dictionary;
};

enum class AttributeKind : uint8_t {
  unit,
  integer,  // text: the literal, which may be `true`. number: its low 64 bits.
  real,     // text: the literal.
  string,   // text: its bytes.
  symbol,   // text: the name. members: nested symbols.
  type,
  array,        // members
  pair,         // members: the parts of a complex number in a dense literal.
  dictionary,   // members
  dense,        // members: the literal, if there is one.
  dense_array,  // array<i32: 1, 2>. type: the element's. members: integers or reals.
  dialect,      // text: all that follows the `#`. With a type: `#text<type>`.
  verbatim,     // text: all of a location, an affine map, or flags such as `fastmath<fast>`.
};

struct AttributeInfo {
  AttributeKind kind = AttributeKind::unit;
  Type type;  // None if the text gives none.
  int64_t number = 0;
  std::string_view text;
  std::span<const NamedAttribute> members;

  // These three take `name<flag, flag>` apart.
  std::string_view name() const { return text.substr(0, text.find('<')); }
  std::string_view body() const;
  bool has_flag(std::string_view flag) const;
};

struct ValueInfo {
  static constexpr uint32_t kAlone = ~uint32_t{0};

  Type type;
  Op op;  // None for a block's argument.
  Block block;
  Attribute origin;          // An argument's `loc(...)`.
  uint32_t number = kAlone;  // The 1 of `%name#1`.
  std::string_view name;     // Empty for a result that is not named.
};

// Consecutive values: an operation's results or a block's arguments.
struct Values {
  uint32_t first = 0;
  uint32_t count = 0;

  uint32_t size() const { return count; }
  Value operator[](size_t index) const { return {first + static_cast<uint32_t>(index)}; }
};

struct Successor {
  Block block;
  std::span<const Value> arguments;
};

struct OpInfo {
  static constexpr unsigned kMaxGroups = 6;
  static constexpr unsigned kMaxOperands = UINT16_MAX;

  uint16_t kind = 0;  // Its row in the dialect's table.
  bool is_generic = false;
  std::array<uint16_t, kMaxGroups + 1> group_starts{};
  Location location;
  Attribute origin;  // Its `loc(...)`.
  Block block;
  Op next;
  Values results;
  std::span<Value> operands;  // The groups, then the arguments of each successor.
  std::span<const NamedAttribute> attributes;
  std::span<const Region> regions;  // None where an optional one is left out.
  std::span<Successor> successors;

  std::span<const Value> group(unsigned index) const {
    return operands.subspan(group_starts[index], group_starts[index + 1] - group_starts[index]);
  }
  // The group's first operand, or none.
  Value operand(unsigned index) const { return group(index).empty() ? Value{} : group(index)[0]; }
  Value result() const { return results[0]; }
  Region region(unsigned index) const { return index < regions.size() ? regions[index] : Region{}; }
};

struct BlockInfo {
  std::string_view name;  // Empty for an entry block with no label.
  Location location;
  Region region;
  uint32_t position = 0;  // In its region.
  Values arguments;
  Op first;
  Op last;
};

struct RegionInfo {
  Op parent;
  std::span<const Block> blocks;
};

// `!name = type` or `#name = attribute`.
struct Alias {
  std::string_view name;
  Type type;
  Attribute attribute;
};

class Module {
 public:
  Module();
  Module(Module&&) noexcept;
  ~Module();

  const TypeInfo& operator[](Type type) const { return types[type]; }
  const AttributeInfo& operator[](Attribute attribute) const { return attributes[attribute]; }
  const ValueInfo& operator[](Value value) const { return values[value]; }
  const OpInfo& operator[](Op op) const { return ops[op]; }
  const BlockInfo& operator[](Block block) const { return blocks[block]; }
  Type type_of(Value value) const { return values[value].type; }
  std::span<const Block> blocks_of(Region region) const {
    return region ? regions[region].blocks : std::span<const Block>();
  }
  Op parent_of(const OpInfo& op) const { return regions[blocks[op.block].region].parent; }

  // Null if there is none of that name.
  const AttributeInfo* find(std::span<const NamedAttribute> list, std::string_view name) const {
    for (const NamedAttribute& item : list) {
      if (item.name == name) return &attributes[item.value];
    }
    return nullptr;
  }
  const AttributeInfo* find(const OpInfo& op, std::string_view name) const {
    return find(op.attributes, name);
  }

  // Equal parts give equal types. References to a TypeInfo do not survive these two.
  Type type(uint8_t kind, std::span<const Type> members = {}, std::span<const int64_t> numbers = {},
            std::string_view name = {});
  // A type that is known by its name alone. Its parts are filled in later, so it may hold itself.
  Type named_type(uint8_t kind, std::string_view name);
  Type integer_type(int64_t width, Signedness signedness = kSignless);

  Table<Type, TypeInfo> types;
  Table<Attribute, AttributeInfo> attributes;
  Table<Value, ValueInfo> values;
  Table<Op, OpInfo> ops;  // In the order of the text.
  Table<Block, BlockInfo> blocks;
  Table<Region, RegionInfo> regions;
  std::vector<Alias> aliases;
  Block top;  // Holds the file's outermost operations.
  Arena arena;

 private:
  struct Interned;
  std::unique_ptr<Interned> interned_;
};

}  // namespace wk::mlir
