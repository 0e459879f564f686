// A scalar under construction. Its operators let a built-in function read like its formula.
#pragma once

#include <concepts>

#include "ir/builder.h"
#include "ir/fold_float.h"

namespace wk::spirv {

// A builder, and the flags that float arithmetic gets from it.
struct Site {
  ir::Builder builder;
  ir::Flags fast_math;
};

struct Number {
  Site* site = nullptr;
  ir::Value value;

  ir::Body& body() const { return site->builder.body(); }
  ir::Type type() const { return body().type(value); }
  unsigned width() const { return type().width(); }

  // Constants of this value's type.
  Number like(std::integral auto bits) const { return {site, body().constant(type(), bits)}; }
  Number like(double number) const { return like(ir::float_bits(type(), number)); }
  Number like(Number other) const { return other; }

  // An operation whose first operand this is. The others may be plain numbers.
  template <class... Rest>
  Number to(ir::Type result, ir::Op op, Rest... rest) const {
    return {site, site->builder.emit(
                      op, result, {value, like(rest).value...}, 0,
                      result.is_float() && is_arithmetic(op) ? site->fast_math : ir::Flags{})};
  }
  template <class... Rest>
  Number apply(ir::Op op, Rest... rest) const {
    return to(type(), op, rest...);
  }
  Number is(ir::Predicate predicate, auto other) const {
    return {site, site->builder.emit(type().is_float() ? ir::Op::fcmp : ir::Op::icmp, ir::kI1,
                                     {value, like(other).value}, static_cast<uint64_t>(predicate))};
  }
  Number as(ir::Type other) const { return other == type() ? *this : to(other, ir::Op::bitcast); }
  // To another width of the same class.
  Number resized(ir::Type other, bool is_signed = false) const {
    using enum ir::Op;
    if (other.width() == width()) return *this;
    if (other.is_float()) return to(other, other.width() < width() ? fptrunc : fpext);
    return to(other, other.width() < width() ? trunc : is_signed ? sext : zext);
  }

 private:
  static bool is_arithmetic(ir::Op op) {
    return (op >= ir::Op::fadd && op <= ir::Op::fdiv) || (op >= ir::Op::fma && op <= ir::Op::cos);
  }
};

Number operator+(Number a, auto b) {
  return a.apply(a.type().is_float() ? ir::Op::fadd : ir::Op::add, b);
}
Number operator-(Number a, auto b) {
  return a.apply(a.type().is_float() ? ir::Op::fsub : ir::Op::sub, b);
}
Number operator*(Number a, auto b) {
  return a.apply(a.type().is_float() ? ir::Op::fmul : ir::Op::mul, b);
}
Number operator/(Number a, auto b) {
  return a.apply(a.type().is_float() ? ir::Op::fdiv : ir::Op::udiv, b);
}
Number operator&(Number a, auto b) { return a.apply(ir::Op::bit_and, b); }
Number operator|(Number a, auto b) { return a.apply(ir::Op::bit_or, b); }
Number operator^(Number a, auto b) { return a.apply(ir::Op::bit_xor, b); }
Number operator<<(Number a, auto b) { return a.apply(ir::Op::shl, b); }
Number operator>>(Number a, auto b) { return a.apply(ir::Op::lshr, b); }
inline Number operator~(Number a) { return a ^ -1; }
inline Number operator-(Number a) {
  return a.type().is_float() ? a.apply(ir::Op::fneg) : a.like(0) - a;
}

Number select(Number condition, Number a, auto b) {
  return condition.to(a.type(), ir::Op::select, a, a.like(b));
}

// Both give -1 for zero.
inline Number highest_bit(Number x) { return x.like(x.width() - 1) - x.apply(ir::Op::ctlz); }
inline Number lowest_bit(Number x) {
  return select(x.is(ir::Predicate::ne, 0), x.apply(ir::Op::cttz), -1);
}

}  // namespace wk::spirv
