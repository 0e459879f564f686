#include "legalize/placement.h"

#include <algorithm>

namespace wk::legalize {
namespace {

using ir::GlobalId;

constexpr uint64_t kMaxKernargBytes = 1 << 20;

}  // namespace

ArgumentShape argument_shape(const ir::Parameter& parameter, const ir::Layout& layout) {
  const bool is_byref = parameter.flags.has(ir::ParameterFlag::byref);
  const ir::Type type = is_byref ? parameter.pointee : parameter.type;
  return {layout.alloc_size(type),
          is_byref && parameter.alignment != 0 ? parameter.alignment : layout.alignment(type)};
}

uint64_t local_alignment(const ir::Module& module, GlobalId variable) {
  const ir::Global& global = module.globals[variable];
  const uint64_t size = module.layout.alloc_size(global.type);
  const uint64_t declared =
      global.alignment != 0 ? global.alignment : module.layout.alignment(global.type);
  // More alignment allows wider accesses, and costs no padding if it divides the size.
  return size == 0 ? declared : std::max(declared, uint64_t{1} << std::countr_zero(size | 16));
}

void sort_local_variables(const ir::Module& module, std::vector<GlobalId>& variables) {
  for (const GlobalId id : variables) {
    const ir::Global& global = module.globals[id];
    if (global.initializer && module.constants.op(global.initializer) != ir::Op::undef) {
      fail(global.location, "'{}' is in LDS, which cannot be initialized; use 'poison'",
           global.name);
    }
  }
  std::ranges::sort(variables, std::greater(), [&](GlobalId id) {
    return std::tuple(module.layout.alloc_size(module.globals[id].type) != 0,
                      local_alignment(module, id), ~id.id);
  });
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
}

void add_local_variables(const ir::Module& module, std::vector<GlobalId> variables,
                         Placement& placement) {
  sort_local_variables(module, variables);
  for (const GlobalId id : variables) {
    const uint64_t address = align_up<uint64_t>(placement.local_bytes, local_alignment(module, id));
    placement.local_variables.push_back({id, static_cast<uint32_t>(address)});
    placement.local_bytes =
        std::min<uint64_t>(address + module.layout.alloc_size(module.globals[id].type), UINT32_MAX);
  }
  std::ranges::sort(placement.local_variables, {},
                    [](const auto& entry) { return entry.global.id; });
}

void place_arguments(const ir::Layout& layout, const ir::Function& kernel, Placement& placement) {
  uint64_t end = 0;
  for (const ir::Parameter& parameter : kernel.signature.parameters) {
    const ArgumentShape shape = argument_shape(parameter, layout);
    placement.argument_offsets.push_back(align_up(end, shape.alignment));
    end = align_up(end, shape.alignment) + shape.size;
    if (end > kMaxKernargBytes)
      fail({}, "a kernel's arguments may take at most {} bytes", kMaxKernargBytes);
  }
  placement.argument_bytes = align_up(end, 4);
  placement.hidden_arguments_offset = align_up(end, 8);
}

}  // namespace wk::legalize
