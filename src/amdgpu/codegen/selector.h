// The state of select_instructions(), shared by the files that select each family of operations.
#pragma once

#include <algorithm>

#include "amdgpu/codegen/emitter.h"
#include "amdgpu/codegen/memory_order.h"
#include "amdgpu/codegen/select.h"

namespace wk::amdgpu {

class Selector {
 public:
  Selector(const SelectionInput& input, Frame& frame, MachineFunction& function);
  void run();

 private:
  using Value = ir::Value;
  using BlockId = ir::BlockId;

  struct Selected {
    Pair dwords;               // A longer value goes on from `low`. An i1 is a lane mask in `low`.
    uint32_t end = 0;          // The position after its last instruction; of a phi, its variable.
    bool is_whole = false;     // A mask that is all ones or all zeros.
    bool is_clean = false;     // A mask that is zero in the lanes that are inactive in its block.
    bool is_gathered = false;  // A `build` whose dwords have been copied into one tuple.
  };

  // select.cpp
  Pair pair(Value v) const {
    if (body_.op(v) != ir::Op::constant) return values_[v].dwords;
    return Pair::constant(body_.imm(v));
  }
  Operand dword(Value v) const { return pair(v).low; }
  Operand dword(Value v, unsigned index) const;
  Operand mask(Value v) const;
  Value input(Value v, unsigned index) const { return body_.operand(v, index); }
  Operand source(Value v, unsigned index) const { return dword(input(v, index)); }
  Operand gather(Bank bank, Value v, unsigned first, unsigned count);
  analysis::KnownBits known(Value v) const { return in_.legal.known[v]; }
  bool is_constant(Value v) const { return body_.op(v) == ir::Op::constant; }
  bool has_constant(Value v, ir::Op op) const {
    return body_.op(v) == op && is_constant(input(v, 1));
  }
  // Whether `v` is this operation, and folding it into its user would spare an instruction.
  bool folds(Value v, ir::Op op) const {
    return body_.op(v) == op && in_.usage.has_one_use(v) && body_.block_of(v) == block_;
  }
  bool folds_vector(Value v, ir::Op op) const { return folds(v, op) && is_vgpr(dword(v)); }
  uint32_t immediate(Value v, unsigned index) const;
  void require(Op op, Value v) const;
  void survey();
  void select(Value v);
  Pair in_vgprs(Pair x, unsigned count);
  Pair select_value(Value v);

  // select_control.cpp
  enum class Entry : uint8_t {
    direct,      // EXEC is right as it arrives, or does not matter.
    restore,     // All the lanes of the block's anchor come here.
    other_side,  // The lanes that did not follow the anchor's branch.
    gathered,    // Each edge adds its lanes to a mask.
  };
  struct BlockPlan {
    uint32_t label = 0;
    Entry entry = Entry::direct;
    bool saves_exec = false;
    bool has_other_side = false;
    std::optional<uint32_t> first_slot;  // Where its masks are kept, if not in SGPRs.
    Operand saved_exec;
    Operand waiting_lanes;
  };
  struct PhiInput {
    Value phi;
    Value value;
  };
  // The lanes that take one way out of the current block.
  struct Way {
    Value condition;
    bool if_true = true;
    Operand lanes;
  };
  void plan_blocks();
  void plan_mask_slots();
  void put_masks_aside();
  Operand kept_mask(BlockId anchor, unsigned index);
  Entry choose_entry(BlockId block, bool takes_all_lanes) const;
  void begin_machine_block();
  void enter_block(BlockId block);
  void select_phi(Value phi);
  void select_branch(Value v);
  void write_phi_input(PhiInput incoming);
  bool is_gathered_mask(Value phi) const;
  Operand lanes_of(Way& way);
  void add_lanes(Operand& gathered, BlockId destination, Operand lanes);
  void gather_lanes(std::span<const BlockId> successors, std::span<Way> ways);
  void narrow_exec(const Way& way, Operand save_to);
  BlockId next_on_way_to(BlockId successor) const;
  void jump(Op op, BlockId target);

  // select_conditions.cpp
  void select_condition(Value v);
  void select_mask_logic(Value v, Selected& result);
  bool emit_scalar_compare(Value v);
  Operand select_vector_compare(Value v);
  void set_scc(Value condition);
  void note_scc(Value condition);
  bool is_clean(Value condition) const {
    return values_[condition].is_clean && body_.block_of(condition) == block_;
  }
  Operand select_select(Value v);

  // select_integers.cpp
  Operand select_integer(Value v);
  Operand fuse(Op op, Operand a, Operand b, Operand c);
  Operand fuse_inner(Value v, ir::Op inner, Op fused);
  Operand select_add(Value v);
  Operand fuse_multiply_add(Value product, Operand addend);
  Op multiply_24(Value product, Op for_unsigned, Op for_signed) const;
  Operand select_logic(Value v);
  Operand fuse_bit_insert(Value v);
  Operand extract_bits(bool is_signed, Operand x, Operand offset, Operand width);
  Operand select_extremum(Value v);
  Operand select_pack(Value v);
  Operand select_extension(Value v);
  Value complemented(Value v) const;

  // select_wide_integers.cpp
  struct Factors {
    Operand a;
    Operand b;
    bool is_signed;
  };
  Pair select_wide_integer(Value v);
  std::optional<Factors> narrow_factors(Value v) const;
  Pair multiply_add(const Factors& factors, Pair addend);
  Pair select_wide_add(Value v);
  Pair select_wide_multiply(Value v);
  Pair select_wide_shift(Value v);

  // select_floats.cpp
  Operand float_source(Value v);
  Operand packed_source(Value v);
  Pair select_float(Value v);
  Pair select_sign_change(Value v);
  Operand select_float_add(Value v);
  Operand select_packed(Value v);
  Operand select_conversion(Value v);
  Operand select_float_extremum(Value v);
  Operand select_division(Value v);
  void set_f32_denormals(bool kept);

  // select_addresses.cpp
  struct Pointer {
    Pair base;
    Value base_value;
    int64_t offset;
    AddressSpace space;
    bool base_is_valid;
    Value access;
  };
  Pointer pointer_of(Value access) const;
  Addressing family_of(const Pointer& pointer) const;
  Instruction address(Addressing family, const Pointer& start, int64_t extra);
  void address_scalar(const Pointer& pointer, Instruction& instruction);
  void address_global(const Pointer& pointer, Instruction& instruction);
  void address_flat(const Pointer& pointer, int64_t extra, Instruction& instruction);
  void address_buffer(const Pointer& pointer, Instruction& instruction);
  void address_segment(Addressing family, const Pointer& pointer, int64_t extra,
                       Instruction& instruction);
  std::optional<std::pair<Pair, Value>> scalar_base_and_index(const Pointer& pointer) const;

  // select_buffers.cpp
  void address_in_resource(Addressing family, const Pointer& pointer, Instruction& instruction);

  // select_memory.cpp
  struct LocalAccess {
    uint32_t position;
    Operand far_address;  // Brings an offset within reach of the two-address form.
    bool is_whole;        // Not one of the parts of a longer access.
  };
  bool is_scalar_load(Value v, const Pointer& pointer) const;
  unsigned next_chunk(Addressing family, const Pointer& pointer, ir::MemoryAccess access,
                      unsigned done, unsigned total) const;
  bool group_is_one_wave() const;
  OrderedAccess ordered(OrderedAccess::Kind kind, AddressSpace space,
                        ir::MemoryAccess access) const;
  void emit_access(Instruction instruction, const OrderedAccess& access);
  Pair load(const Pointer& pointer, unsigned bytes, ir::MemoryAccess access, bool scalar);
  Pair select_load(Value v);
  Operand pack_loaded_halves(Value v);
  void select_store(Value v);
  Pair select_atomic(Value v);
  void select_fence(Value v);

  // select_local_pairs.cpp
  bool merge_local_access(Instruction& access, bool is_whole);
  void remember_local_access(const Instruction& access, bool is_whole);

  // select_calls.cpp
  void receive_inputs();
  void receive_kernel_inputs();
  void preload_kernel_arguments();
  void receive_arguments();
  Operand receive(Operand physical);
  Pair select_input(Input which);
  Operand packed_workitem_ids(Inputs wanted);
  Operand select_kernarg(Value v);
  Pair select_symbol_address(Value v);
  Inputs inputs_of_call(Value call) const;

  Operand unscaled(Operand stack_register);
  Operand scaled(Operand bytes);
  Pointer stack_slot(Operand base, unsigned slot);
  Operand pass(std::span<const Value> values, unsigned registers, Operand stack);
  Pair select_call(Value v);
  void select_return(Value v);
  Operand select_stack_operation(Value v);
  void initialize_m0();

  // select_intrinsics.cpp
  Pair select_intrinsic(Value v);
  Operand select_cross_lane(Value v);
  Operand select_ballot(Value v);
  Operand select_lane_permute(Value v);

  // select_builtins.cpp
  Instruction builtin_shape(Value v) const;
  Operand builtin_source(Value x, const Instruction& instruction, unsigned index);
  Operand matrix_sums(Value sums, Operand result, bool must_be_in_place);
  Pair select_builtin(Value v);

  // select_inline_asm.cpp
  Pair select_inline_asm(Value v);

  const SelectionInput& in_;
  const ir::Body& body_;
  const Target& target_;
  Frame& frame_;
  MachineFunction& function_;
  Emitter out_;
  Table<Value, Selected> values_;
  std::vector<Operand> gathered_;

  BlockId block_;
  Table<BlockId, BlockPlan> plans_;
  Groups<PhiInput> phi_inputs_;  // By the block that they come from.
  Groups<BlockId> anchored_;     // The deferred blocks, by their anchor.
  Value scc_value_;
  uint32_t scc_version_ = 0;

  Inputs inputs_;
  std::array<Pair, static_cast<size_t>(Input::count)> input_values_;
  Operand return_address_;
  uint32_t stack_argument_bytes_ = 0;
  bool uses_lds_ = false;
  std::vector<uint32_t> kernarg_offsets_;
  std::vector<Operand> kernarg_values_;
  Value first_global_write_;  // Or the start of the outermost loop around it.
  bool may_have_written_ = false;

  std::vector<LocalAccess> local_accesses_;  // Recent ones that could take a partner.
};

}  // namespace wk::amdgpu
