#include "amdgpu/codegen/module_plan.h"

#include <algorithm>

#include "ir/each_function.h"

namespace wk::amdgpu {
namespace {

using ir::GlobalId;
using ir::Value;

bool is_local(const ir::Global& global) {
  return !global.function && global.space == AddressSpace::local;
}

bool is_root(const ir::Global& global) {
  const bool is_defined =
      global.function ? global.function->is_defined() : static_cast<bool>(global.initializer);
  return is_defined && !is_local(global) && !global.is_discardable();
}

void sort_and_deduplicate(std::vector<GlobalId>& ids) {
  std::ranges::sort(ids, {}, &GlobalId::id);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

}  // namespace

ModulePlan::ModulePlan(const ir::Module& module, const Target& target)
    : module_(module),
      target_(target),
      nodes_(module.globals.size()),
      scanned_constants_(module.constants.value_count()) {
  for (const ir::InlineAsm& assembly : module.inline_asm) {
    assembly_names_registers_ |= assembly.constraints.find("{v") != std::string::npos ||
                                 assembly.constraints.find("{s") != std::string::npos;
  }
  for (GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
    if (is_root(module.globals[id])) mark_live(id);
  }
  const auto operations = ir::find_operations(module, [](ir::Op op) {
    return op == ir::Op::global_address || op == ir::Op::call || op == ir::Op::trap || input_of(op);
  });
  while (!work_.empty()) {
    const GlobalId id = work_.back();
    work_.pop_back();
    const ir::Global& global = module.globals[id];
    if (global.function) {
      scan_function(id, operations[id]);
    } else if (global.initializer) {
      scan_initializer(global.initializer);
    }
  }
  for (GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
    if (!nodes_[id].is_live || is_local(module.globals[id])) continue;
    nodes_[id].symbol = emitted_.size();
    emitted_.push_back(id);
  }
  propagate_to_callers();
  if (!shared_variables_.empty()) place_shared_variables();
}

void ModulePlan::mark_live(GlobalId global) {
  if (!std::exchange(nodes_[global].is_live, true)) work_.push_back(global);
}

void ModulePlan::take_address(GlobalId global) {
  if (module_.globals[global].function && !std::exchange(nodes_[global].is_address_taken, true)) {
    address_taken_.push_back(global);
  }
}

void ModulePlan::scan_initializer(Value initializer) {
  const ir::Body& constants = module_.constants;
  for (std::vector<Value> work{initializer}; !work.empty();) {
    const Value v = work.back();
    work.pop_back();
    if (scanned_constants_[v.id]) continue;
    scanned_constants_[v.id] = true;
    work.insert(work.end(), constants.operands(v).begin(), constants.operands(v).end());
    if (constants.op(v) != ir::Op::global_address) continue;
    mark_live(constants.global(v));
    take_address(constants.global(v));
  }
}

void ModulePlan::scan_function(GlobalId id, std::span<const Value> operations) {
  const ir::Function& function = *module_.globals[id].function;
  const ir::Body& body = function.body;
  Node& node = nodes_[id];
  if (!function.is_defined()) node.has_unknown_calls = true;
  // Without aperture registers, any cast of a pointer may read them from memory.
  if (!target_.has(Feature::aperture_registers))
    node.inputs |=
        module_.code_object_version == 4 ? Input::queue_pointer : Input::hidden_arguments;

  bool names_functions = false;
  for (const Value v : operations) {
    const ir::Op op = body.op(v);
    if (op != ir::Op::global_address && !body.block_of(v)) continue;
    if (op == ir::Op::global_address) {
      const GlobalId global = body.global(v);
      mark_live(global);
      names_functions |= module_.globals[global].function != nullptr;
      if (is_local(module_.globals[global])) node.local_variables.push_back(global);
    } else if (op == ir::Op::call && body.op(body.operand(v, 0)) == ir::Op::global_address) {
      const GlobalId callee = body.global(body.operand(v, 0));
      const ir::Global& called = module_.globals[callee];
      if (!called.function || is_entry_point(*called.function)) {
        fail(body.location(v), "'{}' cannot be called: it is {}", called.name,
             called.function ? "an entry point" : "a variable");
      }
      node.callees.push_back(callee);
    } else if (op == ir::Op::call) {
      node.has_unknown_calls = true;
    } else if (op == ir::Op::trap && target_.passes_queue_to_traps()) {
      node.inputs |= Input::queue_pointer;
    } else if (const std::optional<Input> input = input_of(op)) {
      node.inputs |= *input;
    }
  }
  for (Value v{0}; names_functions && v.id < body.value_count(); ++v.id) {
    if (!body.block_of(v) && !body.is_constant(v)) continue;
    for (const Value operand : body.operands(v).subspan(body.op(v) == ir::Op::call ? 1 : 0)) {
      if (body.op(operand) == ir::Op::global_address) take_address(body.global(operand));
    }
  }
  sort_and_deduplicate(node.callees);
  for (const GlobalId callee : node.callees) nodes_[callee].callers.push_back(id);
  node.inputs = node.has_unknown_calls ? kAllFunctionInputs : node.inputs & kAllFunctionInputs;

  if (!is_entry_point(function) && !node.local_variables.empty()) {
    shared_variables_.insert(shared_variables_.end(), node.local_variables.begin(),
                             node.local_variables.end());
  }
}

void ModulePlan::propagate_to_callers() {
  work_ = emitted_;
  while (!work_.empty()) {
    const Node& callee = nodes_[work_.back()];
    work_.pop_back();
    for (const GlobalId id : callee.callers) {
      Node& caller = nodes_[id];
      if (caller.inputs.has_all(callee.inputs)) continue;
      caller.inputs |= callee.inputs;

      work_.push_back(id);
    }
  }
}

}  // namespace wk::amdgpu
