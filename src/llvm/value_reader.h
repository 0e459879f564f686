// Reads operands, constants, and the operations that are both instructions and constant
// expressions. The three nest in each other; constants.cpp and operations.cpp hold the last two.
#pragma once

#include <vector>

#include "llvm/global_names.h"
#include "llvm/local_names.h"
#include "llvm/opcodes.h"
#include "llvm/type_reader.h"

namespace wk::llvm {

class ValueReader {
 public:
  ValueReader(Cursor& in, ir::Module& module, TypeReader& types, GlobalNames& globals,
              LocalNames* locals = nullptr)
      : in_(in),
        layout_(module.layout),
        types_(types),
        globals_(globals),
        locals_(locals),
        body_(&module.constants) {}

  void set_body(ir::Body& body) { body_ = &body; }

  ir::Value value(ir::Type type) {
    return in_.peek() == '%' && depth_ == 0 ? locals_->use_value(in_.name(), type) : constant(type);
  }
  ir::Value typed_value() { return value(types_.value_type()); }
  ir::Value constant(ir::Type type);
  ir::Value global(const Name& name, ir::Type type);
  ir::Value alias_target();

  // What follows the opcode.
  ir::Value operation(const Opcode& opcode, const Emitter& out);
  ir::Flags flags(ir::Op op);
  // A comma, unless what follows it is metadata.
  bool accept_operand_comma();

 private:
  Emitter constant_emitter(Location location) const { return {layout_, *body_, {}, location}; }
  void expect_type(ir::Type actual, ir::Type wanted, Location location) const;
  [[noreturn]] void fail_constant(ir::Type type) const;

  ir::Value literal(ir::Type type);
  ir::Value keyword_constant(ir::Type type);
  ir::Value string_constant(ir::Type type);
  ir::Value composite(ir::Type type);
  ir::Value members(ir::Type type, char closing, Location start);
  ir::Value number_array(ir::Type type);
  ir::Value member_constant(ir::Type type);
  ir::Value expression(const Opcode& opcode, Location start);

  ir::Value read_typed_operands(ir::Op op, ir::Flags flags, const Emitter& out);
  ir::Value read_address(ir::Flags flags, const Emitter& out);
  uint64_t member_index(ir::Type aggregate, const Emitter& out);
  ir::Value extract_member(const Emitter& out);
  ir::Value insert_member(ir::Value aggregate, ir::Value member, const Emitter& out);

  Cursor& in_;
  ir::Layout& layout_;
  TypeReader& types_;
  GlobalNames& globals_;
  LocalNames* locals_;  // Null outside functions.
  ir::Body* body_;
  unsigned depth_ = 0;              // Of constants inside constants.
  std::vector<ir::Value> members_;  // A stack, shared by all the open levels.
};

}  // namespace wk::llvm
