// Integer division by multiplication: with a magic number for a constant divisor (Granlund and
// Montgomery, 1994), and otherwise with a reciprocal that starts from the float one (Rodeheffer,
// 2008). A quotient and a remainder of the same operands share their steps by value numbering.
#include "legalize/integers.h"

namespace wk::legalize {
namespace {

using ir::kF32;
using ir::kI32;
using ir::kI64;
using ir::Op;
using ir::Predicate;
using Wide = unsigned __int128;

struct Division {
  Term quotient;
  Term remainder;
};

Division with_remainder(Term quotient, Term x, Term y) { return {quotient, x - quotient * y}; }

Division divide_unsigned_by_constant(Term x, uint64_t divisor) {
  if (std::has_single_bit(divisor)) return {x >> std::countr_zero(divisor), x & (divisor - 1)};
  const unsigned width = x.type().width();
  const unsigned dividend_bits = width == 32 ? std::bit_width(x.known().possible) : width;
  const unsigned shift = std::bit_width(divisor) - 1;
  const Wide scale = Wide{1} << (width + shift);
  const Wide rounded_up = scale / divisor + 1;
  if ((rounded_up * divisor - scale) << dividend_bits <= scale) {
    const Term high = multiply_high(x, x.with_bits(rounded_up), false);
    return with_remainder(high >> shift, x, x.with_bits(divisor));
  }
  // The magic number needs one more bit, which is added separately.
  const Wide magic = 2 * (scale / divisor) + 2 * (scale % divisor) / divisor + 1;
  const Term high = multiply_high(x, x.with_bits(magic), false);
  return with_remainder((((x - high) >> 1) + high) >> shift, x, x.with_bits(divisor));
}

Division divide_signed_by_constant(Term x, Term y, bool exact) {
  const unsigned width = x.type().width();
  const int64_t divisor = wk::sign_extend(y.imm(), width);
  const uint64_t magnitude = divisor < 0 ? -static_cast<uint64_t>(divisor) : divisor;
  const unsigned shift = std::bit_width(magnitude) - 1;
  Term quotient;
  if (std::has_single_bit(magnitude)) {
    quotient = ashr(exact || shift == 0 ? x : x + (sign_mask(x) >> (width - shift)), shift);
  } else {
    const Wide magic = (Wide{1} << (width + shift)) / magnitude + 1;
    quotient = ashr(multiply_high(x, x.with_bits(magic), true) + x, shift) - sign_mask(x);
  }
  return with_remainder(divisor < 0 ? -quotient : quotient, x, y);
}

// A little less than 2^width / y.
Term estimate_reciprocal(Term y) {
  const auto to_float = [](Term n) { return convert(Op::uitofp, n, kF32); };
  const auto to_integer = [](Term f) { return convert(Op::fptoui, f, kI32); };
  if (y.type() == kI32) return to_integer(apply(Op::rcp, to_float(y)) * 0x1.fffffcp31);
  const Term scaled =
      apply(Op::rcp, to_float(y.high()) * 0x1p32 + to_float(y.low())) * 0x1.fffff8p63;
  const Term high = apply(Op::ftrunc, scaled * 0x1p-32);
  return join(to_integer(scaled - high * 0x1p32), to_integer(high));
}

Division divide_unsigned(Term x, Term y) {
  if (x.type() == kI64 && zext_source(x) && zext_source(y)) {
    const Division narrow = divide_unsigned(x.low(), y.low());
    return {zext64(narrow.quotient), zext64(narrow.remainder)};
  }
  if (y.is_constant() && !y.is(0)) return divide_unsigned_by_constant(x, y.imm());
  if (y.op() == Op::shl && y.operand(0).is(1)) return {x >> y.operand(1), x & (y - 1)};
  if (x.folder->rewrites()) return with_remainder(apply(Op::udiv, x, y), x, y);

  Term reciprocal = estimate_reciprocal(y);
  for (unsigned bits = 0; bits < x.type().width(); bits += 32) {
    reciprocal = reciprocal + multiply_high(reciprocal, -y * reciprocal, false);
  }
  // The quotient is now at most two too small.
  Division result = with_remainder(multiply_high(x, reciprocal, false), x, y);
  for (int step = 0; step < 2; ++step) {
    const Term too_small = compare(Predicate::uge, result.remainder, y);
    result = {select(too_small, result.quotient + 1, result.quotient),
              select(too_small, result.remainder - y, result.remainder)};
  }
  return result;
}

Division divide_signed(Term x, Term y, bool exact) {
  if (y.is_constant() && !y.is(0) && !(sign_mask(x).is(0) && sign_mask(y).is(0))) {
    return divide_signed_by_constant(x, y, exact);
  }
  const auto magnitude = [](Term n) {
    return n.type() == kI64 && sext_source(n) ? zext64(absolute(n.low())) : absolute(n);
  };
  const auto with_sign = [](Term n, Term sign) { return (n ^ sign) - sign; };
  const Division result = divide_unsigned(magnitude(x), magnitude(y));
  const Term quotient_sign = sign_mask(y).is(0) ? sign_mask(x) : sign_mask(x ^ y);
  return {with_sign(result.quotient, quotient_sign), with_sign(result.remainder, sign_mask(x))};
}

}  // namespace

Term divide(Op op, Term dividend, Term divisor, ir::Flags flags) {
  const Division result = op == Op::udiv || op == Op::urem
                              ? divide_unsigned(dividend, divisor)
                              : divide_signed(dividend, divisor, flags.has(ir::Flag::exact));
  return op == Op::udiv || op == Op::sdiv ? result.quotient : result.remainder;
}

}  // namespace wk::legalize
