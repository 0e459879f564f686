#include "amdgpu/codegen/abi.h"

namespace wk::amdgpu {
namespace {

constexpr unsigned kFirstAfterInputs = 16;

unsigned sgprs_before_inputs(const Target& target) {
  return target.has(Feature::scratch_instructions) ? kInputSgprs.value : 0;
}

}  // namespace

std::optional<Input> input_of(ir::Op op) {
  switch (op) {
    case ir::Op::dispatch_ptr: return Input::dispatch_pointer;
    case ir::Op::queue_ptr: return Input::queue_pointer;
    case ir::Op::implicitarg_ptr: return Input::hidden_arguments;
    case ir::Op::dispatch_id: return Input::dispatch_id;
    case ir::Op::workgroup_id_x: return Input::workgroup_id_x;
    case ir::Op::workgroup_id_y: return Input::workgroup_id_y;
    case ir::Op::workgroup_id_z: return Input::workgroup_id_z;
    case ir::Op::workitem_id_x: return Input::workitem_id_x;
    case ir::Op::workitem_id_y: return Input::workitem_id_y;
    case ir::Op::workitem_id_z: return Input::workitem_id_z;
    case ir::Op::kernarg_segment_ptr: return Input::kernarg_pointer;
    default: return std::nullopt;
  }
}

Operand function_input_register(Input input) {
  const auto index = static_cast<unsigned>(input);
  if (input <= Input::dispatch_id) return slice(kInputSgprs, 2 * index, 2);
  if (input <= Input::workgroup_id_z) return slice(kInputSgprs, 4 + index);
  return Operand::vgpr(kArgumentVgprs);
}

RegisterSet caller_saved_registers() {
  static const RegisterSet kRegisters = [] {
    RegisterSet registers;
    for (const Bank bank : {Bank::scalar, Bank::vector}) {
      for (unsigned number = 0; number < registers[bank].size(); ++number)
        registers[bank][number] = !is_callee_saved(bank, number);
    }
    return registers;
  }();
  return kRegisters;
}

unsigned scalar_argument_count(const Target& target) {
  return sgprs_before_inputs(target) + kSpareSgprs.value - kFirstAfterInputs;
}

Operand scalar_argument_register(unsigned index, const Target& target) {
  const unsigned before = sgprs_before_inputs(target);
  return Operand::sgpr(index < before ? index : kFirstAfterInputs + index - before);
}

}  // namespace wk::amdgpu
