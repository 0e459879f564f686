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

// The most aligned go first, which leaves the least padding.
void add_local_variables(const ir::Module& module, std::vector<GlobalId> variables,
                         Placement& placement) {
  const auto size = [&](GlobalId id) { return module.layout.alloc_size(module.globals[id].type); };
  const auto alignment = [&](GlobalId id) {
    const ir::Global& global = module.globals[id];
    const uint64_t declared =
        global.alignment != 0 ? global.alignment : module.layout.alignment(global.type);
    // More alignment allows wider accesses, and costs no padding if it divides the size.
    return size(id) == 0 ? declared
                         : std::max(declared, uint64_t{1} << std::countr_zero(size(id) | 16));
  };
  // The variables of no size all stand for the dynamic LDS, which follows the rest.
  std::ranges::stable_sort(variables, std::greater(),
                           [&](GlobalId id) { return std::pair(size(id) != 0, alignment(id)); });
  for (const GlobalId id : variables) {
    const ir::Global& global = module.globals[id];
    if (global.initializer && module.constants.op(global.initializer) != ir::Op::undef) {
      fail(global.location, "'{}' is in LDS, which cannot be initialized; use 'poison'",
           global.name);
    }
    const uint64_t address = align_up<uint64_t>(placement.local_bytes, alignment(id));
    placement.local_variables.push_back({id, static_cast<uint32_t>(address)});
    placement.local_bytes = std::min<uint64_t>(address + size(id), UINT32_MAX);
  }
  for (const auto& placed : placement.local_variables) {
    if (size(placed.global) == 0)
      placement.local_bytes = std::min<uint64_t>(
          align_up<uint64_t>(placement.local_bytes, alignment(placed.global)), UINT32_MAX);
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
