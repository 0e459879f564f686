// The numbered values: symbols, the module's constants, then a function's arguments, constants and
// instructions. A constant is put into a body when it is used there.
#pragma once

#include "llvm/bitcode/symbols.h"

namespace wk::llvm::bitcode {

class Values {
 public:
  Values(Bitstream& stream, ir::Module& module, Types& types, Symbols& symbols)
      : stream_(stream), module_(module), types_(types), symbols_(symbols) {}

  // Nothing but constants may be numbered after this.
  void number_symbols();
  void read_constants(const Block& block);

  // Values are made in `body` until finish(), which forgets those that it has added.
  void start(ir::Body& body, uint64_t most_values);
  void add_argument(ir::Value argument);
  void add_instruction(ir::Value result) {
    if (count_ >= values_.size() || values_[count_]) return add_rarely(result);
    values_[count_++] = result;
  }
  void finish(Location location);

  uint32_t count() const { return count_; }
  bool has_instructions() const { return count_ > constants_.size(); }
  uint32_t first_argument() const { return module_count_; }
  // `id` is below count().
  ir::Value known(uint32_t id, Location use) { return values_[id] ? values_[id] : make(id, use); }
  // Of this type; it may come later.
  ir::Value typed(uint32_t id, ir::Type type, Location use) {
    const ir::Value v = id < count_ ? known(id, use) : placeholder(id, type, use);
    if (body_->type(v) != type) fail_wrong_type(module_.layout, body_->type(v), type, use);
    return v;
  }
  ir::Value constant(uint64_t id, Location use);

  Symbol* symbol(uint32_t id) { return id < symbols_.all().size() ? &symbols_.all()[id] : nullptr; }
  // The record of a constant that has no operands, or one with the code `global`.
  Record record_of(uint64_t id, Location use) const;

 private:
  struct Constant {
    ConstantCode code = ConstantCode::global;
    uint32_t type = 0;
    uint32_t height = 0;  // This and the next describe it as a tree, once it is made.
    uint32_t parts = 0;
    std::span<const uint64_t> numbers;
  };

  void add_rarely(ir::Value result);
  ir::Value placeholder(uint32_t id, ir::Type type, Location use);
  ir::Value make(uint32_t id, Location use);
  ir::Value part(uint64_t id, Location use);
  ir::Value address_of(Symbol& symbol, Location use);
  ir::Value convert(Record record, ir::Type type);
  ir::Value wide_number(Record& record, ir::Type type);
  ir::Value numbers(Record& record, ir::Type type);
  ir::Value read_aggregate(Record& record, ir::Type type, const Emitter& out);
  ir::Value expression(Record& record, ir::Type type, const Emitter& out);
  ir::Value read_address(Record& record, const Emitter& out);

  Bitstream& stream_;
  ir::Module& module_;
  Types& types_;
  Symbols& symbols_;
  std::vector<Constant> constants_;  // All that come before the instructions.
  std::vector<ir::Value> values_;    // From count_ on: none, or placeholders.
  std::vector<uint32_t> made_;       // The module's own that have been made in this body.
  Arena module_numbers_;
  Arena function_numbers_;
  ir::Body* body_ = nullptr;
  Constant* making_ = nullptr;
  uint32_t count_ = 0;
  uint32_t module_count_ = 0;
  uint64_t id_limit_ = 0;
  uint32_t placeholders_ = 0;  // Not yet replaced.
  bool has_replaced_ = false;
  unsigned depth_ = 0;
};

}  // namespace wk::llvm::bitcode
