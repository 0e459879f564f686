// Where functions find their inputs. Calls follow LLVM's convention for AMDGPU.
#pragma once

#include <bitset>
#include <optional>

#include "amdgpu/codegen/machine.h"
#include "ir/module.h"

namespace wk::amdgpu {

// What a kernel gets from the hardware, and hands on to the functions that need it.
enum class Input : uint8_t {
  dispatch_pointer,
  queue_pointer,
  hidden_arguments,
  dispatch_id,
  workgroup_id_x,
  workgroup_id_y,
  workgroup_id_z,
  workitem_id_x,
  workitem_id_y,
  workitem_id_z,
  kernarg_pointer,  // Only kernels have it.
  count,
};
using Inputs = EnumSet<Input, uint16_t>;

inline constexpr Inputs kWorkitemIds{Input::workitem_id_x, Input::workitem_id_y,
                                     Input::workitem_id_z};
inline constexpr Inputs kAllFunctionInputs =
    Inputs::from_bits(low_bits(static_cast<unsigned>(Input::kernarg_pointer)));

// The input that an operation reads, if any.
std::optional<Input> input_of(ir::Op op);

// The three work-item ids share one register, ten bits each.
Operand function_input_register(Input input);
inline constexpr unsigned kWorkitemIdBits = 10;
inline constexpr uint32_t kHiddenArgumentBytes = 256;

inline constexpr Operand kScratchDescriptor = Operand::sgpr(0, 4);  // For buffer_* scratch.
inline constexpr Operand kInputSgprs = Operand::sgpr(4, 11);
inline constexpr Operand kReturnAddress = Operand::sgpr(30, 2);
inline constexpr Operand kStackPointer = Operand::sgpr(32);
inline constexpr Operand kFramePointer = Operand::sgpr(33);
// Never allocated: for long jumps, far spill slots and saving EXEC.
inline constexpr Operand kSpareSgprs = Operand::sgpr(28, 2);

inline constexpr unsigned kArgumentVgprs = 31;  // Further dwords are on the stack.
inline constexpr unsigned kResultVgprs = 32;

// How many `inreg` dwords a call has SGPRs for; the rest go like the other arguments.
unsigned scalar_argument_count(const Target& target);
Operand scalar_argument_register(unsigned index, const Target& target);

constexpr bool is_callee_saved(Bank bank, unsigned number) {
  if (bank == Bank::vector) return number >= 40 && number % 16 >= 8;
  return number >= 32 && number < isa::kVcc && (number % 16 < 8 || number >= 96);
}

struct RegisterSet {
  std::array<std::bitset<256>, 2> banks;

  std::bitset<256>& operator[](Bank bank) { return banks[static_cast<size_t>(bank)]; }
  const std::bitset<256>& operator[](Bank bank) const { return banks[static_cast<size_t>(bank)]; }
};

RegisterSet caller_saved_registers();

// With buffer_* scratch the stack pointer counts the bytes of a whole wave.
inline unsigned stack_scale(const Target& target) {
  return target.has(Feature::scratch_instructions) ? 1 : target.wave_size();
}

inline bool is_shader(const ir::Function& function) {
  return function.signature.convention == ir::CallingConvention::amdgpu_ps ||
         function.signature.convention == ir::CallingConvention::amdgpu_cs;
}
inline bool is_entry_point(const ir::Function& function) {
  return function.is_kernel() || is_shader(function);
}

// What selection learns about a function's surroundings, for the later stages.
struct Frame {
  bool is_entry_point = false;
  bool saves_registers = false;  // Otherwise its callers are told which ones it changes.
  bool has_calls = false;
  bool has_dynamic_alloca = false;
  bool uses_scratch = false;
  bool uses_flat_scratch = false;  // Through a flat pointer or scratch_*.
  uint32_t bytes = 0;              // Stack arguments, then allocas, then spills and saves.
  Preloads preloads;
  uint8_t workitem_id_dimensions = 1;
  uint32_t hidden_words = 0;  // The 8-byte words of the hidden arguments that are read.
  std::vector<RegisterSet> call_clobbers;  // Indexed by the `offset` of p_call.

  bool moves_stack_pointer() const { return has_calls || has_dynamic_alloca; }
  // Of a function; an entry point's frame starts at zero.
  Operand base() const { return moves_stack_pointer() ? kFramePointer : kStackPointer; }
};

}  // namespace wk::amdgpu
