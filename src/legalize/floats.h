// Floating-point operations and conversions, in terms of those that the chip has.
//
// A bfloat is the low half of an i32, so each function is told the type that its operands had.
#pragma once

#include "ir/module.h"
#include "legalize/folder.h"
#include "target/target.h"

namespace wk::legalize {

class Floats {
 public:
  Floats(const Target& target, const ir::Function& function)
      : target_(target),
        flushes_f32_(function.flags.has(ir::FunctionFlag::flushes_f32_denormals)) {}

  // `type` is that of the first operand. Gives nothing if there is no way to do the operation.
  Term lower(ir::Op op, ir::Type type, std::span<const Term> operands, uint64_t imm) const;

  Term resize(Term x, ir::Type from, ir::Type to) const;
  Term from_integer(Term x, bool is_signed, ir::Type to) const;  // From a whole container.
  Term to_integer(Term x, ir::Type from, bool is_signed, unsigned width) const;
  Term to_integer_saturating(Term x, ir::Type from, bool is_signed, unsigned width) const;

 private:
  bool computes_in(ir::Op op, ir::Type type) const;
  Term promote(ir::Op op, ir::Type type, std::span<const Term> operands, uint64_t imm) const;
  Term round_to_integer(ir::Op op, Term x) const;
  Term multiply_add(Term a, Term b, Term c) const;

  // In float_math.cpp.
  Term divide(Term x, Term y, float ulps) const;
  Term square_root(Term x, float ulps) const;
  Term logarithm(ir::Op op, Term x) const;
  Term exponential(ir::Op op, Term x) const;
  Term power(Term x, Term y) const;
  Term integer_power(Term x, Term exponent) const;
  Term trigonometric(ir::Op op, Term x) const;
  bool may_be_denormal(Term x) const;

  const Target& target_;
  bool flushes_f32_;
};

// The steps of an expansion must round as written, whatever the operation itself allows.
class ExactSteps {
 public:
  explicit ExactSteps(Term x) : folder_(*x.folder), saved_(folder_.fast_math()) {
    folder_.set_fast_math({});
  }
  ExactSteps(const ExactSteps&) = delete;
  ~ExactSteps() { folder_.set_fast_math(saved_); }

 private:
  Folder& folder_;
  ir::Flags saved_;
};

// is_fpclass on the bits of a float of any width, given those of its infinity.
Term classify_bits(Term bits, uint64_t infinity, Term mask);

inline Term fabs(Term x) { return apply(ir::Op::fabs, x); }
inline Term ldexp(Term x, Term exponent) { return apply(ir::Op::ldexp, x, exponent); }
Term copysign(Term magnitude, Term sign);

}  // namespace wk::legalize
