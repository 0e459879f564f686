// The addresses of a function's LDS variables and of a kernel's arguments.
#pragma once

#include <vector>

#include "ir/module.h"

namespace wk::legalize {

// Whether its pointers are offsets into memory of the group's or the work-item's own.
constexpr bool is_segment(AddressSpace space) {
  return space == AddressSpace::local || space == AddressSpace::scratch;
}

// Where the back end has put the things that a function addresses.
struct Placement {
  struct LocalVariable {
    ir::GlobalId global;
    uint32_t address;
  };

  std::vector<LocalVariable> local_variables;  // Sorted by id.
  uint32_t local_bytes = 0;
  std::vector<uint32_t> argument_offsets;  // Of a kernel.
  uint32_t argument_bytes = 0;
  uint32_t hidden_arguments_offset = 0;
};

uint64_t local_alignment(const ir::Module& module, ir::GlobalId variable);
// The most aligned go first, which leaves the least padding. Those of no size go last: they all
// stand for the dynamic LDS. Fails if one has an initializer.
void sort_local_variables(const ir::Module& module, std::vector<ir::GlobalId>& variables);
// Puts them after those that `placement` has already.
void add_local_variables(const ir::Module& module, std::vector<ir::GlobalId> variables,
                         Placement& placement);
void place_arguments(const ir::Layout& layout, const ir::Function& kernel, Placement& placement);

// The bytes that a kernel's parameter takes among its arguments, and their alignment.
struct ArgumentShape {
  uint64_t size;
  uint64_t alignment;
};
ArgumentShape argument_shape(const ir::Parameter& parameter, const ir::Layout& layout);

}  // namespace wk::legalize
