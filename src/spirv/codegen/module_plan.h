// What is settled for the whole module before any function is written: which globals the kernels
// reach, where the variables go, and which kinds of memory a generic pointer may name.
#pragma once

#include <vector>

#include "ir/module.h"
#include "legalize/placement.h"
#include "spirv/format/launch_abi.h"

namespace wk::spirv {

class ModulePlan {
 public:
  // Every call names its callee.
  // Fails on what Vulkan cannot do at all: recursion, and functions that are not known here.
  explicit ModulePlan(const ir::Module& module);

  const ir::Module& module() const { return module_; }
  std::span<const ir::GlobalId> functions() const { return functions_; }  // Callers come first.
  std::span<const ir::GlobalId> callees(ir::GlobalId id) const { return nodes_[id].callees; }
  uint32_t offset_of(ir::GlobalId variable) const { return nodes_[variable].offset; }
  legalize::Placement place(ir::GlobalId id) const;

  // Only a cast makes a generic pointer to shared or private memory.
  bool may_be_generic(AddressSpace space) const { return cast_spaces_.has(space); }
  // Shared memory is one array, whose words are as wide as its widest atomic.
  bool has_wide_shared_words() const {
    return wide_atomic_spaces_.has(AddressSpace::local) ||
           (wide_atomic_spaces_.has(AddressSpace::flat) && may_be_generic(AddressSpace::local));
  }

  void describe_variables(ModuleRecord& record) const;

 private:
  struct Node {
    bool is_live = false;
    uint32_t offset = 0;
    uint32_t callers = 0;
    std::vector<ir::GlobalId> callees;
    std::vector<ir::GlobalId> local_variables;
  };

  void reach(ir::GlobalId id);
  void scan_function(ir::GlobalId id);
  void scan_call(const ir::Body& body, ir::Value call, Node& caller);
  void add_variable(ir::GlobalId id);
  void order_functions();

  const ir::Module& module_;
  Table<ir::GlobalId, Node> nodes_;
  std::vector<ir::GlobalId> live_;
  std::vector<ir::GlobalId> functions_;
  std::vector<ir::GlobalId> common_variables_;  // LDS that functions use has one address for all.
  EnumSet<AddressSpace> cast_spaces_;
  EnumSet<AddressSpace> wide_atomic_spaces_;
  uint64_t variable_bytes_ = 0;
  std::vector<uint8_t> image_;
  struct Relocation {
    uint32_t offset;
    ir::GlobalId global;
    int64_t addend;
  };
  std::vector<Relocation> relocations_;
};

}  // namespace wk::spirv
