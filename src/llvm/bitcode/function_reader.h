// Reads a function's block. Operands are made in the order of their text, so that both forms of a
// module give the same records, and so the same code.
#pragma once

#include "llvm/bitcode/nodes.h"
#include "llvm/callees.h"

namespace wk::llvm::bitcode {

// The module's tables. Reading a function changes them, so each thread has its own.
struct Tables {
  Tables(const Source& source, ir::Module& module, Callees& callees)
      : stream(source), module(module), callees(callees) {}

  Bitstream stream;
  ir::Module& module;
  Callees& callees;
  Types types{stream, module.layout};
  AttributeLists attributes{stream, types};
  Symbols symbols{module, types, attributes};
  Values values{stream, module, types, symbols};
  Nodes nodes{stream, module, types, values};
  std::vector<std::string> scope_names;
  bool has_data_layout = false;
};

// Whether a record of a function's block is an instruction, not a remark on one.
bool is_instruction(unsigned code);

// A guess at how many records a function's block becomes.
uint32_t expected_values(const Block& block);

class FunctionReader {
 public:
  explicit FunctionReader(Tables& tables)
      : tables_(tables), types_(tables.types), values_(tables.values) {}

  void read(const Block& block, ir::Function& function, Location location);

 private:
  // A value that has been named, but perhaps not yet made.
  struct Operand {
    uint32_t id;
    ir::Type type;  // Void unless it comes later.
  };

  void read_block(const Block& block);
  void read_parameter_names(const Block& block);
  void read_attachments(const Block& block);
  void declare_blocks(uint64_t bits_left);
  void read_instruction();
  ir::Value read_operation(const Emitter& out);

  Location here() const { return record_->location; }
  uint32_t relative_id() { return values_.count() - static_cast<uint32_t>(record_->next()); }
  Operand operand();
  ir::Value make(Operand operand) {
    return operand.type.is_void() ? values_.known(operand.id, here())
                                  : values_.typed(operand.id, operand.type, here());
  }
  ir::Value typed_value() { return make(operand()); }
  ir::Value value(ir::Type type) { return values_.typed(relative_id(), type, here()); }
  ir::Type type() { return types_.value_type(record_->next(), here()); }
  ir::Flags flags(ir::Op op) { return flags_of(op, record_->next_or(0)); }
  ir::BlockId block_id();

  ir::Value read_select(const Emitter& out);
  ir::Value read_address(const Emitter& out);
  ir::Value insert_member(ir::Value aggregate, ir::Value member, const Emitter& out);
  ir::Value read_phi(const Emitter& out);
  void read_branch(const Emitter& out);
  void read_switch(const Emitter& out);

  // In accesses.cpp.
  ir::Value read_access(const Emitter& out);
  ir::Value read_alloca(const Emitter& out);
  void read_alignment(ir::MemoryAccess& access);
  void read_volatile(ir::MemoryAccess& access);
  Ordering read_ordering();
  void read_ordering_and_scope(ir::MemoryAccess& access);

  // In calls.cpp.
  ir::Value read_call(const Emitter& out);
  void read_arguments(const Types::Function& type, uint64_t attributes,
                      bool is_constrained = false);
  ir::Value read_intrinsic(Symbol& callee, const Types::Function& type, uint64_t attributes,
                           ir::Flags flags, const Emitter& out);
  ir::Value read_inline_asm(Record assembly, const Emitter& out);

  Tables& tables_;
  Types& types_;
  Values& values_;
  ir::Function* function_ = nullptr;
  ir::Body* body_ = nullptr;
  Record* record_ = nullptr;
  ir::BlockId block_;
  std::vector<ir::Value> first_values_;  // Of each instruction.
  std::vector<ir::Value> phis_;
  std::vector<std::pair<ir::Value, uint32_t>> register_reads_;  // With their nodes.
  std::vector<ir::Value> operands_;
  std::vector<ir::BlockId> blocks_;
  ir::Signature signature_;
  RepeatedPredecessors repeats_;
};

}  // namespace wk::llvm::bitcode
