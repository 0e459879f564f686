// What orderings and scopes ask of the caches and the wait counters.
#pragma once

#include <vector>

#include "amdgpu/isa/instruction.h"
#include "support/memory_model.h"

namespace wk::amdgpu {

struct OrderedAccess {
  enum class Kind : uint8_t { load, store, returning_atomic, atomic, fence };

  Kind kind;
  AddressSpace space;  // Of a fence: local if it orders nothing else.
  Ordering ordering = Ordering::none;
  Scope scope = Scope::system;
  bool one_address_space = false;
  bool is_volatile = false;
  bool nontemporal = false;
};

// Instruction::cache for the access, the "return the old value" bit included.
uint8_t cache_bits(const OrderedAccess& access, const Target& target);

// The write-backs, p_wait instructions and invalidates around the access. A fence is the two with
// nothing between them.
void append_before(const OrderedAccess& access, const Target& target,
                   std::vector<isa::Instruction>& code);
void append_after(const OrderedAccess& access, const Target& target,
                  std::vector<isa::Instruction>& code);

}  // namespace wk::amdgpu
