// The integer half of folding, written once for every width.
#pragma once

#include <algorithm>
#include <cmath>

#include "ir/fold_float.h"

namespace wk::ir {

// `Int` is signed and holds any sum of two operands. It is __int128 or BigInteger, and `Product`
// multiplies two, dropping at most the bits above twice the operands' width.
template <class Int, class Product>
class IntegerFolder {
 public:
  IntegerFolder(Type result, Type operand, std::span<const Int> operands)
      : result_(result), operand_(operand), width_(operand.width()), operands_(operands) {}

  std::optional<Int> fold(Op op, uint64_t imm) const {
    const std::optional<Int> number = operand_.is_float() ? from_float(op) : compute(op, imm);
    if (!number) return std::nullopt;
    return *number & (power(result_.width()) - 1);
  }

 private:
  static Int power(unsigned exponent) { return Int(1) << exponent; }
  static bool bit(const Int& number, unsigned index) { return (number >> index & 1) != 0; }
  static unsigned length(const Int& magnitude, unsigned most) {
    while (most > 0 && !bit(magnitude, most - 1)) --most;
    return most;
  }
  static Int saturated(const Int& number, unsigned width, bool is_signed) {
    const Int least = is_signed ? -power(width - 1) : Int(0);
    return std::clamp<Int>(number, least, least + power(width) - 1);
  }
  static Int order(const Int& a, const Int& b) { return a < b ? -1 : a == b ? 0 : 1; }
  Int as_signed(const Int& bits) const {
    return bit(bits, width_ - 1) ? bits - power(width_) : bits;
  }

  std::optional<Int> compute(Op op, uint64_t imm) const {
    const Int& a = operands_[0];
    const Int& b = operands_[operands_.size() > 1 ? 1 : 0];
    switch (op) {
      case Op::add: return a + b;
      case Op::sub: return a - b;
      case Op::mul: return Product()(a, b);
      case Op::umul_hi: return Product()(a, b) >> width_;
      case Op::smul_hi:
        return (Product()(as_signed(a), as_signed(b)) & ~(power(width_) - 1)) >> width_;
      case Op::udiv:
      case Op::urem: return divide(op == Op::udiv, a, b);
      case Op::sdiv:
      case Op::srem:
        if (a == power(width_ - 1) && as_signed(b) == -1) return std::nullopt;
        return divide(op == Op::sdiv, as_signed(a), as_signed(b));
      case Op::shl:
      case Op::lshr:
      case Op::ashr:
        return b < width_ ? std::optional(shift(op, a, static_cast<unsigned>(b))) : std::nullopt;
      case Op::fshl:
      case Op::fshr: {
        const auto amount = static_cast<unsigned>(operands_[2] % width_);
        const unsigned down = op == Op::fshr ? amount : width_ - amount;
        return (a & (power(down) - 1)) << (width_ - down) | b >> down;
      }
      case Op::bit_and: return a & b;
      case Op::bit_or: return a | b;
      case Op::bit_xor: return a ^ b;
      case Op::icmp: return holds(static_cast<Predicate>(imm), a, b) ? 1 : 0;
      case Op::ucmp: return order(a, b);
      case Op::scmp: return order(as_signed(a), as_signed(b));
      case Op::trunc:
      case Op::zext: return a;
      case Op::sext: return as_signed(a);
      case Op::uitofp: return to_float(a);
      case Op::sitofp: return to_float(as_signed(a));
      case Op::abs: return std::max<Int>(as_signed(a), -as_signed(a));
      case Op::umin: return std::min(a, b);
      case Op::umax: return std::max(a, b);
      case Op::smin: return std::min(as_signed(a), as_signed(b));
      case Op::smax: return std::max(as_signed(a), as_signed(b));
      case Op::uadd_sat: return saturated(a + b, width_, false);
      case Op::usub_sat: return saturated(a - b, width_, false);
      case Op::sadd_sat: return saturated(as_signed(a) + as_signed(b), width_, true);
      case Op::ssub_sat: return saturated(as_signed(a) - as_signed(b), width_, true);
      case Op::ctlz: return width_ - length(a, width_);
      case Op::cttz: return a == 0 ? width_ : length(a & -a, width_) - 1;
      case Op::ctpop: return population(a);
      case Op::bswap: return reversed(a, 8);
      case Op::bitreverse: return reversed(a, 1);
      default: return std::nullopt;
    }
  }

  static std::optional<Int> divide(bool wants_quotient, const Int& a, const Int& b) {
    if (b == 0) return std::nullopt;
    return wants_quotient ? a / b : a % b;
  }

  Int shift(Op op, const Int& bits, unsigned amount) const {
    if (op == Op::shl) return bits << amount;
    const bool fills = op == Op::ashr && bit(bits, width_ - 1);
    return (bits >> amount) - (fills ? power(width_ - amount) : Int(0));
  }

  bool holds(Predicate predicate, const Int& a, const Int& b) const {
    using enum Predicate;
    const bool is_less = is_signed(predicate) ? as_signed(a) < as_signed(b) : a < b;
    switch (predicate) {
      case eq: return a == b;
      case ne: return a != b;
      case ult:
      case slt: return is_less;
      case ule:
      case sle: return is_less || a == b;
      case uge:
      case sge: return !is_less;
      default: return !is_less && a != b;
    }
  }

  static Int population(Int bits) {
    unsigned count = 0;
    for (; bits != 0; bits &= bits - 1) ++count;
    return count;
  }

  Int reversed(const Int& bits, unsigned unit) const {
    Int result = 0;
    for (unsigned i = 0; i < width_; i += unit)
      result = result << unit | (bits >> i & (power(unit) - 1));
    return result;
  }

  // The dropped bits stick to the last kept one, so that only the final conversion rounds.
  Int to_float(const Int& number) const {
    const Int magnitude = std::max<Int>(number, -number);
    const unsigned kept = result_ == kF64 ? 64 : 53;
    const unsigned dropped = std::max(length(magnitude, width_), kept) - kept;
    const bool is_inexact = (magnitude & (power(dropped) - 1)) != 0;
    const uint64_t top = static_cast<uint64_t>(magnitude >> dropped) | (is_inexact ? 1 : 0);
    const double value = std::ldexp(static_cast<double>(top), static_cast<int>(dropped));
    return float_bits(result_, number < 0 ? -value : value);
  }

  std::optional<Int> from_float(Op op) const {
    const bool saturates = op == Op::fptosi_sat || op == Op::fptoui_sat;
    const unsigned width = result_.width();
    const double value = std::trunc(float_value(operand_, static_cast<uint64_t>(operands_[0])));
    if (std::isnan(value)) return saturates ? std::optional<Int>(0) : std::nullopt;
    const bool is_huge = std::abs(value) >= std::ldexp(1, static_cast<int>(width));
    const Int magnitude = is_huge ? power(width) : static_cast<Int>(std::abs(value));
    const Int number = value < 0 ? -magnitude : magnitude;
    const Int nearest = saturated(number, width, op == Op::fptosi || op == Op::fptosi_sat);
    return saturates || nearest == number ? std::optional(nearest) : std::nullopt;
  }

  Type result_;
  Type operand_;
  unsigned width_;
  std::span<const Int> operands_;
};

constexpr bool converts_to_integer(Op op) {
  return op == Op::fptosi || op == Op::fptoui || op == Op::fptosi_sat || op == Op::fptoui_sat;
}

}  // namespace wk::ir
