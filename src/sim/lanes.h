// The lanes of a wave.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace wk::sim {

constexpr unsigned kMaxLanes = 64;

// One vector register.
struct alignas(32) Row : std::array<uint32_t, kMaxLanes> {};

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

// The runs of 32 lanes that hold any lane of a mask. Loops visit all their lanes, active or not,
// so that the host can vectorize.
class Batches {
 public:
  explicit Batches(uint64_t mask = 0)
      : first_(static_cast<uint32_t>(mask) != 0 ? 0 : kLanes),
        end_(mask >> kLanes != 0 ? kMaxLanes : kLanes) {}

  // `visit` may read and write the same rows, but only in its own lane.
  [[gnu::always_inline]] void each_lane(auto visit) const {
    for (size_t first = first_; first < end_; first += kLanes) each_in(first, visit);
  }
  // Also passes the lane's bit of `mask`.
  void each_lane(uint64_t mask, auto visit) const {
    for (size_t first = first_; first < end_; first += kLanes) {
      const uint32_t bits = mask >> first;
      each_in(first, [&](size_t lane) { visit(lane, (bits & kLaneBits[lane]) != 0); });
    }
  }
  // `flags` holds zeros and ones.
  uint64_t mask_of(const Row& flags) const {
    uint64_t mask = 0;
    for (size_t first = first_; first < end_; first += kLanes) {
      uint32_t bits = 0;
      each_in(first, [&](size_t lane) { bits |= -flags[lane] & kLaneBits[lane]; });
      mask |= uint64_t{bits} << first;
    }
    return mask;
  }

 private:
  static constexpr unsigned kLanes = 32;
  // A table vectorizes where a shift would not.
  static constexpr Row kLaneBits = [] {
    Row bits{};
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) bits[lane] = 1U << lane % kLanes;
    return bits;
  }();

  [[gnu::always_inline]] static void each_in(size_t first, auto visit) {
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (size_t i = 0; i < kLanes; ++i) visit(first + i);
  }

  size_t first_;
  size_t end_;
};

}  // namespace wk::sim
