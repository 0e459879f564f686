// The lanes of a wave.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

// Before a loop over lanes: rows may be the same, but no lane touches another.
#ifdef __clang__
#define WK_INDEPENDENT_ITERATIONS
#else
#define WK_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

namespace wk::sim {

constexpr unsigned kMaxLanes = 64;

// One vector register.
using Row = std::array<uint32_t, kMaxLanes>;

constexpr uint64_t join(uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; }
constexpr bool has_lane(uint64_t mask, unsigned lane) { return (mask >> lane & 1) != 0; }

// A loop over this visits the lanes of a mask, lowest first.
class LanesOf {
 public:
  explicit LanesOf(uint64_t mask) : mask_(mask) {}

  LanesOf begin() const { return *this; }
  static std::nullptr_t end() { return nullptr; }
  bool operator!=(std::nullptr_t) const { return mask_ != 0; }
  unsigned operator*() const { return std::countr_zero(mask_); }
  void operator++() { mask_ &= mask_ - 1; }

 private:
  uint64_t mask_;
};

}  // namespace wk::sim
