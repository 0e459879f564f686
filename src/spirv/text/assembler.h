// The state of parse_text(), which turns MLIR's tables into the binary.
#pragma once

#include <map>
#include <set>
#include <string_view>

#include "spirv/format/writer.h"
#include "spirv/text/dialect.h"
#include "spirv/text/syntax.h"

namespace wk::spirv {

class Assembler {
 public:
  explicit Assembler(const mlir::Module& module)
      : module_(module),
        types_(module.types.size()),
        values_(module.values.size()),
        blocks_(module.blocks.size()) {}
  Binary run();

 private:
  using OpInfo = mlir::OpInfo;
  using Attribute = mlir::AttributeInfo;

  struct Symbol {
    const OpInfo* op;
    Id id = 0;
    bool is_started = false;
  };
  // A block's label, and what its predecessors pass.
  struct BlockState {
    Id label = 0;
    std::vector<std::pair<Id, std::span<const mlir::Value>>> incoming;
  };

  // assemble_module.cpp
  mlir::Block write_header();
  void write_target(const Attribute& triple);
  void write_global(const OpInfo& op);
  void write_entry(const OpInfo& op);
  Id declare(const OpInfo& op);
  void mark_as_block(mlir::Type pointer);
  Id symbol(const Attribute& reference);
  const Symbol& find_symbol(std::string_view name) const;
  Id type(mlir::Type type);
  Id declare_type(const mlir::TypeInfo& info);
  Id constant(const Attribute& value, mlir::Type wanted, bool is_specializable = false);
  std::vector<uint32_t> literal(const Attribute& value, mlir::Type type) const;
  void decorate(Id target, const OpInfo& op);
  const Attribute& attribute(const OpInfo& op, std::string_view name) const;
  uint32_t enumerant(const Attribute& value, Kind kind) const;
  void at(const OpInfo& op) { writer_.set_origin(location_ = op.location); }
  static Special special(const OpInfo& op) {
    return std::min(static_cast<Special>(op.kind), Special::count);
  }

  // assemble_code.cpp
  void write_function(const OpInfo& op);
  void number_region(const OpInfo& owner, Id& label);
  void number_operation(const OpInfo& op, Id& label);
  void write_region(const OpInfo& owner);
  void write_block(const OpInfo& owner, mlir::Block block, bool has_label);
  void write_merge(const OpInfo& owner, const OpInfo& branch);
  void write_branch(const OpInfo& op);
  void write_operation(const OpInfo& op);
  void append_attribute(const OpInfo& op, const InstructionRule& rule, size_t operand,
                        std::vector<uint32_t>& words);
  Id result_type(std::span<const mlir::Type> types);

  const mlir::Module& module_;
  Writer writer_;
  Location location_;
  uint32_t version_ = 0x10000;
  unsigned depth_ = 0;  // Of symbols that wait for one another.
  std::map<std::string_view, Symbol> symbols_;
  std::set<Id> marked_blocks_;
  Table<mlir::Type, Id> types_;
  Table<mlir::Value, Id> values_;
  Table<mlir::Block, BlockState> blocks_;
};

}  // namespace wk::spirv
