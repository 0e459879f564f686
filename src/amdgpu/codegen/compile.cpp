#include "amdgpu/codegen/compile.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "amdgpu/codegen/kernels.h"
#include "amdgpu/codegen/variables.h"

namespace wk::amdgpu {
namespace {

constexpr uint32_t kEntryAlignment = 256;

Symbol declare(const ir::Global& global) {
  const bool is_kernel = global.function && global.function->is_kernel();
  Symbol symbol{.name = global.name};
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
  Program program{.target = target};
  if (module.code_object_version == 5) program.code_object_version = 5;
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
  std::vector<std::exception_ptr> failures(functions.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = 0; (i = next++) < functions.size();) {
      ir::Global& global = module.globals[functions[i]];
      try {
        resources[plan.symbol(functions[i])] =
            compile_function(functions[i], *global.function, plan, options, program);
      } catch (Error& error) {
        if (!error.location.known()) error.location = global.location;
        failures[i] = std::current_exception();
      } catch (...) {
        failures[i] = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min<size_t>(options.threads, functions.size()))
      helpers.emplace_back(work);
    work();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
  describe_kernels(plan, resources, program);
  return program;
}

}  // namespace wk::amdgpu
