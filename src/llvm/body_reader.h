// Reads functions' blocks and instructions, once all that stands outside them is known. Each thread
// has its own.
#pragma once

#include "llvm/call_reader.h"

namespace wk::llvm {

struct BodyText {
  ir::Function* function;
  std::vector<Name> parameters;  // One that is left out has only its location.
  Location start;                // Of the opening brace.
  Location end;                  // Of what follows the closing one.

  uint32_t expected_values() const {
    constexpr uint32_t kBytesPerValue = 32;
    return parameters.size() + (end.offset - start.offset) / kBytesPerValue;
  }
};

class BodyReader {
 public:
  BodyReader(const Source& source, ir::Module& module, Callees& callees, const TypeReader& types,
             GlobalNames globals, const MetadataReader& metadata)
      : in_(source),
        module_(module),
        types_(in_, types),
        globals_(std::move(globals)),
        metadata_(in_, metadata),
        calls_(in_, callees, types_, globals_, values_, metadata_) {}

  void read(const BodyText& text);
  // The same without the metadata, which may not have been reached.
  void read_instructions(const BodyText& text);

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

  Cursor in_;
  ir::Module& module_;
  TypeReader types_;
  GlobalNames globals_;
  LocalNames locals_{in_, module_.layout};
  ValueReader values_{in_, module_, types_, globals_, &locals_};
  MetadataReader metadata_;
  CallReader calls_;
  ir::Function* function_ = nullptr;
  std::vector<ir::Value> operands_;  // Of the phi or terminator being read.
  std::vector<ir::BlockId> blocks_;
};

}  // namespace wk::llvm
