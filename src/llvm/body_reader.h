// Reads a function's blocks and instructions.
#pragma once

#include "llvm/call_reader.h"

namespace wk::llvm {

class BodyReader {
 public:
  BodyReader(Cursor& in, ir::Module& module, TypeReader& types, GlobalNames& globals,
             LocalNames& locals, ValueReader& values, MetadataReader& metadata)
      : in_(in),
        layout_(module.layout),
        types_(types),
        locals_(locals),
        values_(values),
        metadata_(metadata),
        calls_(in, module, types, globals, values, metadata) {}

  // At the opening brace. The arguments have been defined.
  void read(ir::Function& function);

 private:
  ir::BlockId read_label();
  // Whether it was the block's terminator.
  bool read_instruction(ir::BlockId block);
  const Opcode& read_opcode();
  ir::Value read_statement(ir::Op op, const Emitter& out);
  ir::BlockId read_block_name();
  void read_successor();
  ir::Value emit_with_blocks(ir::Op op, ir::Type type, const Emitter& out, ir::Flags flags = {});
  ir::Value read_phi(const Emitter& out);
  void read_branch(const Emitter& out);
  void read_switch(const Emitter& out);
  void read_return(const Emitter& out);

  Cursor& in_;
  ir::Layout& layout_;
  TypeReader& types_;
  LocalNames& locals_;
  ValueReader& values_;
  MetadataReader& metadata_;
  CallReader calls_;
  ir::Function* function_ = nullptr;
  std::vector<ir::Value> operands_;  // Of the phi or terminator being read.
  std::vector<ir::BlockId> blocks_;
};

}  // namespace wk::llvm
