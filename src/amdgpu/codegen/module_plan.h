// What must be settled for the whole module before its functions compile on their own: which
// globals stay, who calls whom, which inputs each call passes, and where LDS variables go.
#pragma once

#include "amdgpu/codegen/abi.h"
#include "legalize/legalize.h"

namespace wk::amdgpu {

class ModulePlan {
 public:
  static constexpr uint32_t kNoSymbol = ~uint32_t{0};

  ModulePlan(const ir::Module& module, const Target& target);

  const ir::Module& module() const { return module_; }
  // The globals that have a symbol, in the module's order, which is that of the symbols.
  std::span<const ir::GlobalId> emitted() const { return emitted_; }
  uint32_t symbol(ir::GlobalId global) const { return nodes_[global].symbol; }

  std::span<const ir::GlobalId> callees(ir::GlobalId function) const {
    return nodes_[function].callees;
  }
  // Through a pointer, or to a function of another module.
  bool has_unknown_calls(ir::GlobalId function) const { return nodes_[function].has_unknown_calls; }
  // A function that calls nothing, and that only this module calls, and by name. It is compiled
  // first and saves no register; its callers keep their values out of those that it changes.
  bool is_private_leaf(ir::GlobalId function) const {
    const Node& node = nodes_[function];
    return !assembly_names_registers_ &&
           module_.globals[function].linkage == ir::Linkage::internal &&
           !module_.globals[function].is_used && !node.is_address_taken &&
           !node.has_unknown_calls && node.callees.empty() && !node.callers.empty();
  }
  std::span<const ir::GlobalId> address_taken() const { return address_taken_; }
  // Those that the function or any of its callees reads.
  Inputs inputs(ir::GlobalId function) const { return nodes_[function].inputs; }

  // Fails if the function needs more LDS than the target has.
  legalize::Placement place(ir::GlobalId id) const;

 private:
  static constexpr uint32_t kNoAddress = ~uint32_t{0};

  struct Node {
    bool is_live = false;
    bool is_address_taken = false;
    bool has_unknown_calls = false;
    uint32_t shared_address =
        kNoAddress;                // Of LDS that a function uses; it is the same in every kernel.
    uint32_t shared_bytes = 0;     // Where such variables end, of those that a function can reach.
    uint32_t dynamic_address = 0;  // If one of them is the dynamic LDS.
    Inputs inputs;
    uint32_t symbol = kNoSymbol;
    std::vector<ir::GlobalId> callees;
    std::vector<ir::GlobalId> callers;
    std::vector<ir::GlobalId> local_variables;
  };

  void mark_live(ir::GlobalId global);
  void scan_function(ir::GlobalId id, std::span<const ir::Value> operations);
  void scan_initializer(ir::Value initializer);
  void take_address(ir::GlobalId global);
  void propagate_to_callers();

  void place_shared_variables();
  uint64_t size(ir::GlobalId variable) const {
    return module_.layout.alloc_size(module_.globals[variable].type);
  }
  legalize::Placement place_static_variables(ir::GlobalId id) const;

  const ir::Module& module_;
  const Target& target_;
  Table<ir::GlobalId, Node> nodes_;
  std::vector<ir::GlobalId> work_;
  std::vector<ir::GlobalId> emitted_;
  std::vector<ir::GlobalId> address_taken_;
  std::vector<ir::GlobalId> shared_variables_;
  std::vector<bool> scanned_constants_;
  bool assembly_names_registers_ = false;  // Such code may count on the standard convention.
};

}  // namespace wk::amdgpu
