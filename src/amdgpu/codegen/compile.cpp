#include "amdgpu/codegen/compile.h"

#include <algorithm>

#include "amdgpu/codegen/kernels.h"
#include "amdgpu/codegen/variables.h"
#include "ir/each_function.h"

namespace wk::amdgpu {
namespace {

constexpr uint32_t kEntryAlignment = 256;

Symbol declare(const ir::Global& global) {
  const bool is_kernel = global.function && global.function->is_kernel();
  Symbol symbol{.name = global.name, .comdat = global.comdat};
  if (global.linkage == ir::Linkage::internal && !is_kernel) {
    symbol.binding = Binding::local;
    return symbol;
  }
  const bool is_weak =
      global.linkage == ir::Linkage::weak || global.linkage == ir::Linkage::linkonce ||
      global.linkage == ir::Linkage::linkonce_odr || global.linkage == ir::Linkage::common;
  symbol.binding = is_weak ? Binding::weak : Binding::global;
  // Addresses are relative to the code, so no symbol may be replaced at load time.
  symbol.visibility = global.visibility == ir::Visibility::hidden && !is_kernel
                          ? Visibility::hidden
                          : Visibility::protected_visibility;
  return symbol;
}

}  // namespace

Program compile_module(ir::Module& module, const Target& target, const CodegenOptions& options) {
  const ModulePlan plan(module, target);
  Program program{.target = target, .keeps_origins = options.keeps_origins};
  if (const unsigned version = module.code_object_version; version != 0) {
    if (version < 4 || version > 6)
      fail({}, "code object version {} is not supported; build the module for 4, 5 or 6", version);
    if (version < 6 && target.name().ends_with("-generic"))
      fail({}, "{} needs code object version 6", target.name());
    program.code_object_version = version;
  }
  std::vector<ir::GlobalId> functions;
  for (const ir::GlobalId id : plan.emitted()) {
    const ir::Global& global = module.globals[id];
    Symbol& symbol = program.symbols.emplace_back(declare(global));
    if (global.function && global.function->is_defined()) {
      symbol.kind = Symbol::Kind::function;
      symbol.alignment =
          std::max(global.alignment, is_entry_point(*global.function) ? kEntryAlignment : 4);
      functions.push_back(id);
    } else if (global.initializer) {
      define_variable(global, plan, symbol);
    }
  }

  std::vector<Resources> resources(program.symbols.size());
  std::vector<RegisterSet> clobbers(program.symbols.size());
  const auto compile = [&](ir::GlobalId id) {
    ir::Global& global = module.globals[id];
    try {
      resources[plan.symbol(id)] =
          compile_function(id, *global.function, plan, options, clobbers, program);
    } catch (Error& error) {
      if (!error.location.known()) error.location = global.location;
      throw;
    }
  };
  const auto others = std::ranges::stable_partition(
      functions, [&](ir::GlobalId id) { return plan.is_private_leaf(id); });
  ir::for_each_function(module, {functions.begin(), others.begin()}, compile);
  ir::for_each_function(module, others, compile);
  describe_kernels(plan, resources, program);
  return program;
}

}  // namespace wk::amdgpu
