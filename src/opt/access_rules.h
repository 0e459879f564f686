// How wide and how aligned an access must be for a target to do it well.
#pragma once

#include <cstdint>

#include "support/memory_model.h"
#include "target/target.h"

namespace wk::opt {

// Scalar loads reach 64 bytes. All other instructions move at most four dwords.
constexpr uint32_t max_access_bytes(AddressSpace space, bool is_load, unsigned element_bits) {
  const bool may_be_scalar = space == AddressSpace::global || space == AddressSpace::constant ||
                             space == AddressSpace::constant_32bit;
  return is_load && may_be_scalar && element_bits >= 32 ? 64 : 16;
}

inline bool is_aligned_enough(const Target& target, AddressSpace space, uint32_t bytes,
                              uint64_t alignment) {
  if (alignment >= bytes) return true;
  // A buffer checks its bounds for the whole access, so one must not straddle them.
  if (space > AddressSpace::constant_32bit) return false;
  if (alignment >= 4) return true;
  switch (space) {
    // LDS is slow off a dword's boundary, which only saving several accesses makes up for.
    case AddressSpace::region:
    case AddressSpace::local: return bytes >= 8 && target.has(Feature::unaligned_local_access);
    case AddressSpace::flat:
    case AddressSpace::scratch: return target.has(Feature::unaligned_scratch_access);
    default: return target.has(Feature::unaligned_global_access);
  }
}

}  // namespace wk::opt
