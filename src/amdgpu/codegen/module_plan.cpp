#include "amdgpu/codegen/module_plan.h"

#include <algorithm>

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
  if (!is_defined || is_local(global) || global.linkage == ir::Linkage::available_externally)
    return false;
  return global.is_used || global.linkage != ir::Linkage::internal ||
         (global.function && is_entry_point(*global.function));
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
  for (GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
    if (is_root(module.globals[id])) mark_live(id);
  }
  while (!work_.empty()) {
    const GlobalId id = work_.back();
    work_.pop_back();
    const ir::Global& global = module.globals[id];
    if (global.function) {
      scan_function(id);
    } else if (global.initializer) {
      scan_initializer(global.initializer);
    }
  }
  for (GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
    if (!nodes_[id].is_live || is_local(module.globals[id])) continue;
    nodes_[id].symbol = emitted_.size();
    emitted_.push_back(id);
  }
  sort_and_deduplicate(shared_variables_);
  propagate_to_callers();
  if (std::ranges::none_of(shared_variables_, [&](GlobalId id) { return size(id) == 0; })) return;
  for (const GlobalId id : emitted_) {
    if (nodes_[id].reaches_shared_lds)
      shared_dynamic_address_ =
          std::max(shared_dynamic_address_, place_static_variables(id).local_bytes);
  }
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

void ModulePlan::scan_function(GlobalId id) {
  const ir::Function& function = *module_.globals[id].function;
  const ir::Body& body = function.body;
  Node& node = nodes_[id];
  if (!function.is_defined()) node.has_unknown_calls = true;
  // Without aperture registers, any cast of a pointer may read the hidden arguments.
  if (!target_.has(Feature::aperture_registers)) node.inputs |= Input::hidden_arguments;

  bool names_functions = false;
  for (Value v{0}; v.id < body.value_count(); ++v.id) {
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
  node.reaches_shared_lds = node.has_unknown_calls;
  if (!is_entry_point(function) && !node.local_variables.empty()) {
    node.reaches_shared_lds = true;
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
      if (caller.inputs.has_all(callee.inputs) &&
          caller.reaches_shared_lds >= callee.reaches_shared_lds)
        continue;
      caller.inputs |= callee.inputs;
      caller.reaches_shared_lds |= callee.reaches_shared_lds;
      work_.push_back(id);
    }
  }
}

legalize::Placement ModulePlan::place_static_variables(GlobalId id) const {
  legalize::Placement placement;
  std::vector<GlobalId> own = nodes_[id].local_variables;
  if (nodes_[id].reaches_shared_lds) {
    legalize::add_local_variables(module_, shared_variables_, placement);
    std::erase_if(own, [&](GlobalId variable) {
      return std::ranges::binary_search(shared_variables_, variable.id, {}, &GlobalId::id);
    });
  }
  legalize::add_local_variables(module_, own, placement);
  return placement;
}

legalize::Placement ModulePlan::place(GlobalId id) const {
  const ir::Global& owner = module_.globals[id];

  legalize::Placement placement = place_static_variables(id);
  if (nodes_[id].reaches_shared_lds)
    placement.local_bytes = std::max(placement.local_bytes, shared_dynamic_address_);
  for (auto& [variable, address] : placement.local_variables) {
    if (size(variable) == 0) address = placement.local_bytes;
  }

  if (const uint32_t limit = target_.processor().max_lds_bytes; placement.local_bytes > limit) {
    const GlobalId largest =
        std::ranges::max(placement.local_variables, {}, [&](const auto& entry) {
          return size(entry.global);
        }).global;
    Error error(Error::Kind::input, owner.location,
                fmt::format("'{}' needs {} bytes of LDS, but {} has {}", owner.name,
                            placement.local_bytes, target_.name(), limit));
    error.notes.push_back({module_.globals[largest].location,
                           fmt::format("shrinking '{}' ({} bytes) would help most",
                                       module_.globals[largest].name, size(largest))});
    throw error;
  }
  if (owner.function->is_kernel())
    legalize::place_arguments(module_.layout, *owner.function, placement);
  return placement;
}

}  // namespace wk::amdgpu
