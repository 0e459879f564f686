#include "analysis/known_bits.h"

#include <algorithm>

namespace wk::analysis {
namespace {

KnownBits combine(uint32_t possible, int sign_copies) {
  return {possible, static_cast<uint32_t>(
                        std::clamp(std::max(sign_copies, std::countl_zero(possible)), 1, 32))};
}

int copies(KnownBits bits) { return static_cast<int>(bits.sign_copies); }

KnownBits either(KnownBits a, KnownBits b) {
  return combine(a.possible | b.possible, std::min(copies(a), copies(b)));
}

uint32_t above_trailing_zeros(int count) { return ~low_bits(count); }

}  // namespace

bool KnownBitsTable::extends_sign(ir::Value low, ir::Value high) const {
  if (body_.is_constant(high, 0)) return (*this)[low].is_non_negative();
  if (body_.op(high) != ir::Op::ashr || !body_.is_constant(body_.operand(high, 1), 31))
    return false;
  const ir::Value source = body_.operand(high, 0);
  return source == low || (body_.op(low) == ir::Op::ashr && body_.operand(low, 0) == source);
}

KnownBits KnownBitsTable::infer(ir::Op op, std::span<const ir::Value> operands) const {
  using ir::Op;
  if (operands.empty()) return {};
  const KnownBits a = (*this)[operands[0]];
  const KnownBits b = operands.size() > 1 ? (*this)[operands[1]] : KnownBits{};
  const auto is_constant = [&](size_t i) { return body_.op(operands[i]) == Op::constant; };
  const int amount = static_cast<int>(b.possible & 31);
  const int common_copies = std::min(copies(a), copies(b));
  const uint32_t common_alignment = above_trailing_zeros(std::countr_zero(a.possible | b.possible));
  switch (op) {
    case Op::bit_and: return combine(a.possible & b.possible, common_copies);
    case Op::bit_or:
    case Op::bit_xor:
    case Op::smin:
    case Op::umax: return either(a, b);
    case Op::smax:
      if (!a.is_non_negative() && !b.is_non_negative()) return either(a, b);
      return combine((a.possible | b.possible) & low_bits(31), common_copies);
    case Op::umin: return KnownBits::at_most(std::min(a.possible, b.possible));
    case Op::select: return either(b, (*this)[operands[2]]);
    case Op::phi: {
      KnownBits all = a;
      for (const ir::Value operand : operands) all = either(all, (*this)[operand]);
      return all;
    }
    case Op::add:
      if ((a.possible & b.possible) == 0)
        return combine(a.possible | b.possible, common_copies - 1);
      return combine(
          KnownBits::at_most(uint64_t{a.possible} + b.possible).possible & common_alignment,
          common_copies - 1);
    case Op::sub: return combine(common_alignment, common_copies - 1);
    case Op::mul:
      return combine(
          KnownBits::at_most(uint64_t{a.possible} * b.possible).possible &
              above_trailing_zeros(std::countr_zero(a.possible) + std::countr_zero(b.possible)),
          copies(a) + copies(b) - 33);
    case Op::umul_hi: return KnownBits::at_most(uint64_t{a.possible} * b.possible >> 32);
    case Op::shl:
      if (!is_constant(1)) return combine(above_trailing_zeros(std::countr_zero(a.possible)), 1);
      return combine(a.possible << amount, copies(a) - amount);
    case Op::lshr:
      return is_constant(1) ? KnownBits::within(a.possible >> amount)
                            : KnownBits::at_most(a.possible);
    case Op::ashr:
      if (!is_constant(1)) return combine(KnownBits::at_most(a.possible).possible, copies(a));
      return combine(static_cast<int32_t>(a.possible) >> amount, copies(a) + amount);
    case Op::ubfe:
      return is_constant(2) ? KnownBits::within(low_bits(body_.imm(operands[2]) & 31))
                            : KnownBits{};
    case Op::sbfe:
      if (!is_constant(2)) return {};
      return combine(~uint32_t{0}, 33 - static_cast<int>(body_.imm(operands[2]) & 31));
    case Op::zext: return KnownBits::within(low_bits(body_.type(operands[0]).width()));
    case Op::sext:
      return combine(~uint32_t{0}, 33 - static_cast<int>(body_.type(operands[0]).width()));
    case Op::ctpop: return KnownBits::at_most(64);
    case Op::mbcnt_lo:
    case Op::mbcnt_hi: return KnownBits::at_most(uint64_t{b.possible} + 32);
    default: return {};
  }
}

}  // namespace wk::analysis
