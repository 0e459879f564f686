#include "amdgpu/codegen/variables.h"

#include "legalize/initializer.h"

namespace wk::amdgpu {

void define_variable(const ir::Global& variable, const ModulePlan& plan, Symbol& symbol) {
  const ir::Layout& layout = plan.module().layout;
  symbol.size = layout.alloc_size(variable.type);
  symbol.alignment = variable.alignment != 0 ? variable.alignment : layout.alignment(variable.type);
  legalize::InitialBytes initial = legalize::initial_bytes(plan.module(), variable);
  symbol.bytes = std::move(initial.bytes);
  for (const auto& [offset, global, addend] : initial.addresses) {
    symbol.relocations.push_back({offset, {Reference::Kind::abs64, plan.symbol(global), addend}});
  }
  // The loader writes relocations, and the host what is initialized externally.
  const bool is_read_only =
      variable.is_constant && !variable.externally_initialized && symbol.relocations.empty();
  symbol.kind = is_read_only ? Symbol::Kind::constant : Symbol::Kind::variable;
}

}  // namespace wk::amdgpu
