#include "spirv/codegen/module_plan.h"

#include <algorithm>
#include <cstring>

#include "legalize/initializer.h"
#include "spirv/codegen/indirect_calls.h"

namespace wk::spirv {
namespace {

using ir::GlobalId;
using ir::Op;
using ir::Value;

bool is_kernel(const ir::Global& global) {
  return global.function && global.function->is_kernel() && global.function->is_defined();
}

// The address space of a pointer, where it is one that Vulkan has.
EnumSet<AddressSpace> space_of(const ir::Body& body, Value pointer) {
  const AddressSpace space = body.type(pointer).address_space();
  return space <= AddressSpace::scratch ? space : EnumSet<AddressSpace>{};
}

bool is_wide_atomic(const ir::Layout& layout, const ir::Body& body, Value v) {
  const Op op = body.op(v);
  if (op < Op::load || op > Op::cmpxchg || body.access(v).ordering == Ordering::none) return false;
  return layout.store_size(body.type(op == Op::store ? body.operand(v, 1) : v)) == 8;
}

}  // namespace

ModulePlan::ModulePlan(const ir::Module& module) : module_(module), nodes_(module.globals.size()) {
  for (GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
    if (is_kernel(module.globals[id])) reach(id);
  }
  if (live_.empty()) fail({}, "the module has no amdgpu_kernel, and Vulkan runs nothing else");
  for (size_t next = 0; next < live_.size();) {
    const GlobalId id = live_[next++];
    if (module.globals[id].function) {
      scan_function(id);
    } else if (module.globals[id].space != AddressSpace::local) {
      add_variable(id);
    }
  }
  std::ranges::sort(common_variables_, {}, &GlobalId::id);
  common_variables_.erase(std::ranges::unique(common_variables_).begin(), common_variables_.end());
  order_functions();
}

void ModulePlan::reach(GlobalId id) {
  if (!std::exchange(nodes_[id].is_live, true)) live_.push_back(id);
}

void ModulePlan::scan_function(GlobalId id) {
  const ir::Function& function = *module_.globals[id].function;
  const ir::Body& body = function.body;
  Node& node = nodes_[id];
  Table<Value, uint8_t> is_used(body.value_count());
  for (Value v{0}; v.id < body.value_count(); ++v.id) {
    if (!body.block_of(v) && !body.is_constant(v)) continue;
    for (const Value operand : body.operands(v)) is_used[operand] = 1;
  }
  for (Value v{0}; v.id < body.value_count(); ++v.id) {
    const Op op = body.op(v);
    if (op == Op::global_address && is_used[v] != 0 && !module_.globals[body.global(v)].function) {
      const ir::Global& variable = module_.globals[body.global(v)];
      reach(body.global(v));
      if (variable.space != AddressSpace::local) continue;
      if (!function.is_kernel() && module_.layout.alloc_size(variable.type) == 0) {
        fail(variable.location, "a function cannot name the dynamic LDS '{}'; pass its address",
             variable.name);
      }
      (function.is_kernel() ? node.local_variables : common_variables_).push_back(body.global(v));
    } else if (op == Op::addrspacecast) {
      cast_spaces_ |= space_of(body, body.operand(v, 0));
    } else if (op == Op::call && body.block_of(v)) {
      scan_call(body, v, node);
    } else if (is_wide_atomic(module_.layout, body, v)) {
      wide_atomic_spaces_ |= space_of(body, body.operand(v, 0));
    }
  }
}

void ModulePlan::scan_call(const ir::Body& body, Value call, Node& caller) {
  const Location location = body.location(call);
  const GlobalId id = body.global(body.operand(call, 0));
  const ir::Global& callee = module_.globals[id];
  if (!callee.function || !callee.function->is_defined() || callee.function->is_kernel()) {
    fail(location, "Vulkan calls only the module's own functions, and '{}' is none", callee.name);
  }
  if (!can_call(module_.signatures[body.imm(call)], callee.function->signature)) {
    fail(location, "this call does not have the type of '{}'", callee.name);
  }
  reach(id);
  caller.callees.push_back(id);
  ++nodes_[id].callers;
}

void ModulePlan::add_variable(GlobalId id) {
  const ir::Global& variable = module_.globals[id];
  if (!variable.initializer) {
    fail(variable.location, "Vulkan links nothing, so '{}' must be defined here", variable.name);
  }
  const uint64_t alignment = std::max<uint64_t>(
      {variable.alignment, module_.layout.alignment(variable.type), sizeof(uint32_t)});
  const uint64_t offset = align_up(variable_bytes_, alignment);
  variable_bytes_ = offset + module_.layout.alloc_size(variable.type);
  if (variable_bytes_ > ModuleRecord::kMaxBytes) {
    fail(variable.location, "'{}' takes the module past {} bytes of variables", variable.name,
         ModuleRecord::kMaxBytes);
  }
  nodes_[id].offset = offset;
  const legalize::InitialBytes initial = legalize::initial_bytes(module_, variable);
  if (!initial.bytes.empty()) image_.resize(offset);
  image_.insert(image_.end(), initial.bytes.begin(), initial.bytes.end());
  for (const auto& [at, global, addend] : initial.addresses) {
    if (!module_.globals[global].function) reach(global);
    relocations_.push_back({static_cast<uint32_t>(offset + at), global, addend});
  }
}

void ModulePlan::order_functions() {
  for (const GlobalId id : live_) {
    if (is_kernel(module_.globals[id])) functions_.push_back(id);
  }
  for (size_t next = 0; next < functions_.size();) {
    for (const GlobalId callee : nodes_[functions_[next++]].callees) {
      if (--nodes_[callee].callers == 0) functions_.push_back(callee);
    }
  }
  for (const GlobalId id : live_) {
    if (nodes_[id].callers == 0) continue;
    fail(module_.globals[id].location, "'{}' is called in a recursion, which Vulkan does not have",
         module_.globals[id].name);
  }
}

legalize::Placement ModulePlan::place(GlobalId id) const {
  const ir::Function& function = *module_.globals[id].function;
  legalize::Placement placement;
  std::vector<GlobalId> own = nodes_[id].local_variables;
  if (!function.is_kernel() || !callees(id).empty()) {
    legalize::add_local_variables(module_, common_variables_, placement);
    std::erase_if(own, [&](GlobalId variable) {
      return std::ranges::count(common_variables_, variable) != 0;
    });
  }
  legalize::add_local_variables(module_, own, placement);
  if (function.is_kernel()) legalize::place_arguments(module_.layout, function, placement);
  return placement;
}

void ModulePlan::describe_variables(ModuleRecord& record) const {
  record.variable_bytes = align_up(variable_bytes_, 4);
  record.initial_words.resize(divide_up(image_.size(), 4));
  auto* bytes = reinterpret_cast<uint8_t*>(record.initial_words.data());
  std::ranges::copy(image_, bytes);
  for (const auto& [offset, global, addend] : relocations_) {
    const bool is_function = module_.globals[global].function != nullptr;
    const uint64_t address = (is_function ? function_address(global) : offset_of(global)) + addend;
    std::memcpy(bytes + offset, &address, sizeof address);
    if (!is_function) record.relocations.push_back(offset);
  }
}

}  // namespace wk::spirv
