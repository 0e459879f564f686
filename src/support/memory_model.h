// The vocabulary of memory that the IR and the targets share.
#pragma once

#include <cstdint>

namespace wk {

// The numbers are those of LLVM's AMDGPU target. Other targets may use other numbers.
enum class AddressSpace : uint16_t {
  flat = 0,
  global = 1,
  region = 2,
  local = 3,
  constant = 4,
  scratch = 5,
  constant_32bit = 6,
  buffer_fat = 7,
  buffer_resource = 8,
};

enum class Ordering : uint8_t { none, unordered, monotonic, acquire, release, acq_rel, seq_cst };

constexpr bool acquires(Ordering ordering) {
  return ordering == Ordering::acquire || ordering >= Ordering::acq_rel;
}
constexpr bool releases(Ordering ordering) { return ordering >= Ordering::release; }

// From the narrowest to the widest.
enum class Scope : uint8_t { single_thread, wavefront, workgroup, agent, system };

}  // namespace wk
