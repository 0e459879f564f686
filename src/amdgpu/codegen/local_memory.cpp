// The part of the module's plan that gives addresses to LDS variables.
#include <algorithm>

#include "amdgpu/codegen/module_plan.h"

namespace wk::amdgpu {
namespace {

using ir::GlobalId;

// Too much LDS is reported later, by the kernel that needs it.
uint32_t saturated(uint64_t bytes) { return std::min<uint64_t>(bytes, INT32_MAX); }

}  // namespace

// Each goes after the others that share a caller with it, so unrelated kernels use the same space.
void ModulePlan::place_shared_variables() {
  std::vector<Groups<GlobalId>::Entry> entries;
  std::vector<GlobalId> pointer_callers;
  for (const GlobalId function : emitted_) {
    for (const GlobalId variable : nodes_[function].local_variables)
      entries.push_back({variable.id, function});
    if (nodes_[function].has_unknown_calls) pointer_callers.push_back(function);
  }
  const Groups<GlobalId> users(nodes_.size(), entries);
  Table<GlobalId, GlobalId> reached_for(nodes_.size());
  const auto reaching = [&](GlobalId variable) {
    std::vector<GlobalId> found;
    const auto add = [&](std::span<const GlobalId> functions) {
      for (const GlobalId function : functions) {
        if (std::exchange(reached_for[function], variable) != variable) found.push_back(function);
      }
    };
    add(users[variable.id]);
    for (size_t next = 0; next < found.size();) {
      const Node& node = nodes_[found[next++]];
      add(node.callers);
      if (node.is_address_taken) add(pointer_callers);
    }
    return found;
  };

  legalize::sort_local_variables(module_, shared_variables_);
  uint32_t dynamic_address = 0;
  std::vector<GlobalId> dynamic_users;
  for (const GlobalId variable : shared_variables_) {
    const std::vector<GlobalId> functions = reaching(variable);
    uint64_t address = size(variable) == 0 ? dynamic_address : 0;
    for (const GlobalId function : functions) {
      address = std::max(address,
                         uint64_t{size(variable) == 0 ? place_static_variables(function).local_bytes
                                                      : nodes_[function].shared_bytes});
    }
    address = nodes_[variable].shared_address =
        saturated(align_up(address, legalize::local_alignment(module_, variable)));
    if (size(variable) == 0) {
      dynamic_address = address;
      dynamic_users.insert(dynamic_users.end(), functions.begin(), functions.end());
    } else {
      for (const GlobalId function : functions)
        nodes_[function].shared_bytes = saturated(address + size(variable));
    }
  }
  for (const GlobalId function : dynamic_users) nodes_[function].dynamic_address = dynamic_address;
}

legalize::Placement ModulePlan::place_static_variables(GlobalId id) const {
  legalize::Placement placement{.local_bytes = nodes_[id].shared_bytes};
  std::vector<GlobalId> own;
  for (const GlobalId variable : nodes_[id].local_variables) {
    if (nodes_[variable].shared_address == kNoAddress || size(variable) == 0) {
      own.push_back(variable);
    } else {
      placement.local_variables.push_back({variable, nodes_[variable].shared_address});
    }
  }
  legalize::add_local_variables(module_, std::move(own), placement);
  return placement;
}

legalize::Placement ModulePlan::place(GlobalId id) const {
  const ir::Global& owner = module_.globals[id];
  legalize::Placement placement = place_static_variables(id);
  placement.local_bytes = std::max(placement.local_bytes, nodes_[id].dynamic_address);
  for (auto& [variable, address] : placement.local_variables) {
    if (size(variable) == 0) address = placement.local_bytes;
  }

  if (const uint32_t limit = target_.processor().max_lds_bytes; placement.local_bytes > limit) {
    const std::vector<GlobalId>& suspects =
        nodes_[id].local_variables.empty() ? shared_variables_ : nodes_[id].local_variables;
    const GlobalId largest =
        std::ranges::max(suspects, {}, [&](GlobalId variable) { return size(variable); });
    Error error(Error::Kind::input, owner.location,
                fmt::format("'{}' needs {} bytes of LDS, but {} has {}", owner.name,
                            placement.local_bytes, target_.name(), limit));
    error.notes.push_back({module_.globals[largest].location,
                           fmt::format("shrinking '{}' ({} bytes) would help most",
                                       module_.globals[largest].name, size(largest))});
    throw Error(std::move(error));
  }
  if (owner.function->is_kernel())
    legalize::place_arguments(module_.layout, *owner.function, placement);
  return placement;
}

}  // namespace wk::amdgpu
