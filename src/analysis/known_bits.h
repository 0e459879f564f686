// What is known about the bits of 32-bit integers.
#pragma once

#include <bit>
#include <cstdint>

#include "ir/body.h"

namespace wk::analysis {

struct KnownBits {
  uint32_t possible = ~uint32_t{0};  // The other bits are zero.
  uint32_t sign_copies = 1;          // How many of the top bits are equal.

  static KnownBits of_constant(uint32_t bits) {
    return {bits, static_cast<uint32_t>(std::max(std::countl_zero(bits), std::countl_one(bits)))};
  }
  static KnownBits within(uint32_t mask) {
    return {mask, static_cast<uint32_t>(std::max(std::countl_zero(mask), 1))};
  }
  static KnownBits at_most(uint64_t limit) { return within(low_bits(std::bit_width(limit))); }

  bool fits_unsigned(unsigned width) const { return possible <= low_bits(width); }
  bool fits_signed(unsigned width) const { return sign_copies + width > 32; }
  bool is_non_negative() const { return fits_unsigned(31); }
};

// Filled in as a body is built, so each value costs one step and no search.
class KnownBitsTable {
 public:
  explicit KnownBitsTable(const ir::Body& body) : body_(body) {}

  KnownBits operator[](ir::Value v) const {
    if (body_.op(v) == ir::Op::constant) return KnownBits::of_constant(body_.imm(v));
    return v.id < known_.size() ? known_[v] : KnownBits{};
  }
  void set(ir::Value v, KnownBits bits) {
    if (v.id >= known_.size()) known_.resize(2 * v.id + 64);
    known_[v] = bits;
  }
  // For an operation whose result is an i32.
  KnownBits infer(ir::Op op, std::span<const ir::Value> operands) const;
  // Whether every bit of `high` is the sign of `low`.
  bool extends_sign(ir::Value low, ir::Value high) const;

 private:
  const ir::Body& body_;
  Table<ir::Value, KnownBits> known_;
};

}  // namespace wk::analysis
