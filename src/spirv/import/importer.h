// The state of one entry point's import, shared by the files that read each family of instructions.
#pragma once

#include "spirv/import/import.h"
#include "spirv/import/interface.h"
#include "spirv/import/number.h"

namespace wk::spirv {

using Numbers = std::span<const Number>;

class Importer {
 public:
  Importer(const Globals& globals, const Interface& interface, const EntryPoint& entry, Waves waves,
           ir::Module& module, ir::Function& kernel);
  void run();

 private:
  struct Pointer {
    ir::Value base;
    Stored stored;
    uint64_t offset = 0;
    uint64_t alignment = 16;  // Of the base.
    uint32_t buffer = ~uint32_t{0};
    bool is_coherent = false;
  };

  // What an id stands for in the call that is being inlined.
  struct Slot {
    Numbers scalars;
    const Pointer* pointer = nullptr;
    ir::BlockId first_block;  // These two are a label's. A call splits its block.
    ir::BlockId last_block;
    bool is_running = false;  // Of a function.
  };

  struct Returns {
    ir::BlockId target;
    std::vector<ir::BlockId> sources;
    std::vector<Numbers> values;
  };

  // import.cpp
  void declare_parameters();
  Returns inline_function(Id function, std::span<const Id> arguments);
  void import(const Instruction& it);
  void note_loop(uint32_t control);
  void add_loop_hints(ir::Value branch);
  void import_terminator(Returns& returns);
  void import_call();
  void complete_phi();
  Numbers scalars(Id id);
  Numbers operand(size_t index) { return scalars((*it_)[index]); }
  Number lane(size_t index, size_t lane = 0);  // A scalar stands for every lane.
  ir::Type result_type() const { return globals_.scalar_type(it_->type); }
  size_t count_of(Id type) const;
  void give(Number scalar) { results_.push_back(scalar); }
  void give(Numbers scalars) { results_.insert(results_.end(), scalars.begin(), scalars.end()); }
  template <class Formula>
  void give_each(Formula formula) {
    for (size_t i = 0, count = count_of(it_->type); i < count; ++i) give(formula(i));
  }
  Number emit(ir::Op op, ir::Type type, ir::List<ir::Value> operands = {}, uint64_t imm = 0) {
    return {&site_, builder_.emit(op, type, operands, imm)};
  }
  Number constant(ir::Type type, uint64_t bits) { return {&site_, body_.constant(type, bits)}; }
  uint64_t literal(size_t index) const;  // The value of an operand that must be a constant.
  [[noreturn]] void refuse(std::string_view complaint) const;

  // arithmetic.cpp. These import_* functions give false for an instruction of another family.
  bool import_arithmetic();
  bool import_composite();
  bool import_matrix();
  Number compute_lane(size_t i);
  Number bit_field(size_t i);
  void import_extended_arithmetic();
  void import_integer_dot();
  void regroup_bits(Numbers parts, ir::Type type, size_t count);
  Number dot(Numbers a, Numbers b);
  void multiply_matrices(size_t inner);

  // glsl.cpp
  void import_glsl();
  void import_geometry(uint32_t function);
  void import_packing(uint32_t function);
  void import_split(uint32_t function);
  void import_matrix_function(uint32_t function);

  // memory.cpp
  bool import_memory();
  const Pointer& pointer(Id id);
  const Pointer& keep(const Pointer& pointer);
  Pointer allocate(const Instruction& variable);
  Pointer declare_global(const Instruction& variable);
  ir::Value address(const Pointer& pointer, uint64_t offset);
  ir::MemoryAccess access(const Pointer& pointer, uint64_t offset, ir::Type type) const;
  void load(const Pointer& pointer);
  void store(const Pointer& pointer, Numbers values);
  Pointer accessed(size_t index, size_t mask_index);
  void import_access_chain();
  void import_array_length();
  void import_atomic();
  void import_barrier();

  // built_ins.cpp
  std::vector<Number> built_in(uint32_t which);
  Number local_index();
  Number lane_index();

  // subgroups.cpp
  bool import_subgroup();
  Number ballot(Number condition);
  Number lanes_below(Number lane);
  Number mask_operand(size_t index);
  void give_mask(Number mask, std::vector<Number>& words);
  Number shuffle(Number x, Number source);
  Number source_lane();
  void link_lanes(uint64_t cluster);
  void import_reduction();

  const Globals& globals_;
  const Binary& binary_;
  const Interface& interface_;
  const EntryPoint& entry_;
  Waves waves_;
  ir::Module& module_;
  ir::Function& kernel_;
  ir::Body& body_;
  Site site_;
  ir::Builder& builder_;
  const Instruction* it_ = nullptr;
  std::vector<Slot> slots_;
  std::vector<Number> results_;
  Arena arena_;
  unsigned call_depth_ = 0;
  uint64_t inlined_instructions_ = 0;
  ir::Value first_size_;  // The parameter that is the first buffer's size.
  // The lanes that the latest reduction joined, which serve others in the same block.
  struct Links {
    ir::BlockId block;
    uint64_t cluster = 0;
    Number previous;
    Number last;
    std::vector<Number> steps;
  } links_;
  Table<ir::BlockId, ir::Flags> loop_hints_;  // By header.
};

}  // namespace wk::spirv
