// Reads MLIR text into a Module, in one pass. The public members serve a dialect's hooks.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "mlir/cursor.h"
#include "mlir/dialect.h"
#include "mlir/format.h"
#include "mlir/module.h"

namespace wk::mlir {

// Checks the syntax, that every name is defined, and that each value has one type.
Module parse(const Source& source, Dialect& dialect);

class Names;

// An argument of a block, or a name for `count` results.
struct Definition {
  std::string_view name;
  Location location;
  Type type;
  Attribute origin;
  uint32_t count = 1;
};

// The operation that is being read.
struct Draft {
  struct Edge {
    Block block;
    uint32_t argument_count;
  };

  Op op;
  uint16_t kind = 0;
  Location location;
  std::array<std::vector<Value>, OpInfo::kMaxGroups> groups;
  std::vector<Type> result_types;
  std::vector<NamedAttribute> attributes;
  std::vector<Definition> arguments;  // For the entry block of the next region.
  std::vector<Region> regions;
  std::vector<Edge> edges;
  std::vector<Value> edge_arguments;
  std::vector<Definition> result_names;
};

class Parser {
 public:
  Parser(const Source& source, Dialect& dialect, Module& module);
  ~Parser();
  void file();

  // Calls `item` for each entry of a list that has commas and ends with `close`.
  template <class Item>
  void list_until(char close, Item item) {
    if (in.accept(close)) return;
    do {
      item();
    } while (in.accept(','));
    in.expect(close);
  }

  // Types.
  Type type();
  void types(std::vector<Type>& list);         // One or more, with commas.
  void result_types(std::vector<Type>& list);  // After `->`: one, or any number in parentheses.
  void shape(std::vector<int64_t>& extents);   // `2x?x`

  // Attributes.
  Attribute attribute();
  Attribute symbol();
  Attribute untyped_number();
  Attribute dictionary();
  Attribute add(const AttributeInfo& info) { return module.attributes.add(info); }
  Attribute add_list(AttributeKind kind, std::span<const NamedAttribute> members, Type type = {});

  // The parts of the current operation.
  Draft& draft() { return *draft_; }
  Value operand();
  void operands(std::vector<Value>& list);  // Any number, with commas.
  void type_of(Value value);                // Reads a type, which must be the value's.
  void types_of(std::span<const Value> values);
  void signature();
  void set(std::string_view name, Attribute value);
  void set(std::string_view name, const AttributeInfo& info) { set(name, add(info)); }
  void optional_dictionary(Place place = Place::dictionary);
  Definition& argument();  // Reads a name, and adds it to the draft's arguments.
  void region(unsigned index);
  void successor();

  Cursor in;
  Module& module;

 private:
  class Nested;

  Type builtin_type(std::string_view word);
  Type function_type();
  Type dialect_type();
  void members_until(char close);
  void result_members();
  Type finish_type(uint8_t kind, size_t first_member, std::span<const int64_t> numbers = {});

  Attribute keyword_attribute();
  Attribute dialect_attribute();
  Attribute dense_literal();
  Attribute verbatim();
  Attribute origin();
  NamedAttribute entry();
  Attribute finish_list(AttributeKind kind, size_t first_item, Type type = {});

  void alias();
  void operation(Block block);
  void generic_form(const Format& format);
  void split_operands(const Format& format);
  void custom_form(const Format& format, std::span<const Element> elements);
  bool starts(const Element& element) const;
  Attribute attribute_element(const Element& element);
  void all_operand_types();
  void function();
  void commit(Block block, bool is_generic);
  void define_results();
  void read_region(Region region, bool needs_entry);
  void start_block(Block block, Region region, std::vector<Block>& blocks);

  Dialect& dialect_;
  Formats formats_;
  std::unique_ptr<Names> names_;
  std::deque<Draft> drafts_;  // One for each depth, reused.
  Draft* draft_ = nullptr;
  unsigned region_depth_ = 0;
  unsigned depth_ = 0;  // Of types and attributes.
  // Stacks for the parts of unfinished types and attributes.
  std::vector<Type> members_;
  std::vector<NamedAttribute> items_;
};

// Counts one level of a type or an attribute.
class Parser::Nested {
 public:
  explicit Nested(Parser& parser) : depth_(parser.depth_) {
    if (++depth_ > kMaxNesting) too_deep(parser.in.location());
  }
  Nested(const Nested&) = delete;
  ~Nested() { --depth_; }

  [[noreturn]] static void too_deep(Location location) {
    fail(location, "this is nested more deeply than the limit of {}", kMaxNesting);
  }

 private:
  unsigned& depth_;
};

}  // namespace wk::mlir
