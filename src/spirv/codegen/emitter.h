// Writes one function of legal form as SPIR-V.
#pragma once

#include "spirv/codegen/declarations.h"
#include "spirv/codegen/module_plan.h"
#include "spirv/codegen/structure.h"

namespace wk::spirv {

// What the functions of a module share.
struct Output {
  const ModulePlan& plan;
  Writer& writer;
  Declarations& declarations;
  unsigned wave_size;
  Table<ir::GlobalId, Id> functions;
};

class Emitter {
 public:
  // `frame` is the function's address in private memory, which is fixed because nothing recurses.
  Emitter(Output& output, const ir::Body& body, uint32_t frame)
      : output_(output),
        writer_(output.writer),
        declarations_(output.declarations),
        body_(body),
        frame_(frame),
        ids_(body.value_count()),
        variables_(body.value_count()) {}

  // Its parameters are the body's arguments. If `shortcut` is set, it is an fma that the device's
  // own instruction replaces where that is fused.
  void write(Id function, ir::Type result, const Structure& structure, bool shortcut = false);
  bool uses_waves() const { return uses_waves_; }

 private:
  using Value = ir::Value;

  // emit_control.cpp
  struct Construct {
    Id merge;
    Id second;  // The else arm, until it is written, or the continue target.
    Id header = 0;
    bool merge_is_reached = false;
  };
  void declare_variables();
  void write_step(const Step& step);
  void write_decoy_exit();
  void write_block(ir::BlockId block);
  void write_edge(const Step& step);
  void write_return(Value v);
  void label(Id id) { writer_.label(label_ = id); }
  void branch(Id target);
  void leave(Construct& construct);
  void open_if(Id condition, bool negated = false);
  void open_else();
  void close_construct();
  // Each arm gives a value of the type, or zero if that is void.
  template <class Then, class Else>
  Id choose(Id condition, ir::Type type, Then then, Else otherwise);

  // emit_values.cpp
  Id id(Value v);
  Id operand(Value v, unsigned index) { return id(body_.operand(v, index)); }
  ir::Type operand_type(Value v, unsigned index) const {
    return body_.type(body_.operand(v, index));
  }
  Id u32(uint32_t number) { return declarations_.constant(ir::kI32, number); }
  Id emit(spv::Op opcode, ir::Type type, Words operands) {
    return writer_.value(opcode, declarations_.type(type), operands);
  }
  Id bitcast(Id x, ir::Type from, ir::Type to);
  Id join(Words dwords, ir::Type type);
  Id extract(Id x, ir::Type type, unsigned dword);
  Words operands(Value v, unsigned first = 0);
  Id write_value(Value v);
  Id write_direct(Value v, spv::Op opcode);
  Id write_glsl(Value v, uint32_t number);
  Id write_comparison(Value v);
  Id write_shift(Value v, spv::Op opcode);
  Id write_bit_field(Value v);
  Id write_leading_zeros(Value v);
  Id write_high_product(Value v);
  Id write_call(Value v);

  // emit_intrinsics.cpp
  Id write_intrinsic(Value v);
  Id write_inline_asm(Value v);
  Id write_cross_lane(Value v);
  Id pattern_source(Value v);
  Id read_input(spv::BuiltIn built_in, unsigned lanes, unsigned lane);
  Id pushed_dword(size_t offset);
  Id pushed_address(size_t offset, uint64_t addend = 0);

  // emit_memory.cpp
  struct Access {
    AddressSpace space;
    Id address;
    ir::MemoryAccess how;
  };
  // A word of memory, and where in it the accessed field starts.
  struct Cell {
    Id pointer;
    ir::Type word;
    Id shift = 0;  // Zero if the field is the whole word.
    unsigned field_bits = 0;
  };
  Id write_access(Value v);
  Id access_in(const Access& access, Value v);
  Id add_offset(Id address, ir::Type type, uint64_t offset);
  unsigned piece_dwords(const Access& access, unsigned dwords) const;
  Access piece_at(Access access, unsigned dword);
  Id load(const Access& access, ir::Type type);
  void store(const Access& access, ir::Type type, Id data);
  Id load_piece(const Access& access, ir::Type type);
  void store_piece(const Access& access, ir::Type type, Id data);
  Id physical_pointer(Id address, Id pointee);
  Id narrow_type(unsigned bits);
  Cell cell_of(const Access& access, unsigned bits);
  Id field_of(const Cell& cell, Id word);
  Id in_place(const Cell& cell, Id field);
  Id without_field(const Cell& cell);
  Words memory_operands(const Access& access, Words first);
  Id atomic(spv::Op opcode, const Cell& cell, const ir::MemoryAccess& how, Words data);
  Id exchange_field(const Cell& cell, const ir::MemoryAccess& how, Id expected, Id field);
  Id write_atomic(const Access& access, Value v);
  Id scope_of(Scope scope);
  Id semantics_of(bool acquire, bool release);
  void write_fence(Value v);

  Output& output_;
  Writer& writer_;
  Declarations& declarations_;
  const ir::Body& body_;
  uint32_t frame_;
  const Structure* structure_ = nullptr;
  Table<Value, Id> ids_;
  Table<Value, Id> variables_;  // For phis, and for values that outlive their construct.
  std::vector<Construct> constructs_;
  std::vector<uint32_t> words_;  // Scratch for one instruction.
  ir::BlockId block_;
  Id label_ = 0;  // Zero between a block's end and the next label.
  Id note_ = 0;   // The variable that holds the noted target.
  bool uses_waves_ = false;
};

template <class Then, class Else>
Id Emitter::choose(Id condition, ir::Type type, Then then, Else otherwise) {
  open_if(condition);
  const Id first = then();
  const Id first_label = label_;
  open_else();
  const Id second = otherwise();
  const Id second_label = label_;
  close_construct();
  return type.is_void() ? 0 : emit(spv::OpPhi, type, {first, first_label, second, second_label});
}

}  // namespace wk::spirv
