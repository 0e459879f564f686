// Builds legal form, folding and numbering values on the way, so that no later pass has to.
#pragma once

#include <concepts>

#include "analysis/known_bits.h"
#include "analysis/loops.h"
#include "analysis/value_table.h"
#include "ir/builder.h"
#include "ir/cfg.h"

namespace wk::legalize {

class Folder;

// A value under construction. Its operators let an expansion read like its formula.
struct Term {
  Folder* folder = nullptr;
  ir::Value value;

  ir::Type type() const;
  ir::Op op() const;
  uint64_t imm() const;
  Term operand(unsigned index) const;
  analysis::KnownBits known() const;
  bool is_constant() const { return op() == ir::Op::constant; }
  bool is(uint64_t bits) const { return is_constant() && imm() == bits; }
  // Whether this is `op` with a constant second operand.
  bool is_with_constant(ir::Op with) const { return op() == with && operand(1).is_constant(); }
  bool same(Term other) const { return value == other.value; }
  explicit operator bool() const { return static_cast<bool>(value); }

  // Constants of this value's type.
  Term like(std::integral auto bits) const { return with_bits(bits); }
  Term like(double number) const;
  Term with_bits(uint64_t bits) const;

  Term as(ir::Type to) const;  // The same dwords.
  Term dword(unsigned index) const;
  Term low() const { return dword(0); }
  Term high() const { return dword(1); }
};

// A back end's own spelling of a pure operation, or nothing if it has the operation as it is.
using Rewrite = Term (*)(Folder&, ir::Op, ir::Type, std::span<const Term> operands, uint64_t imm);

class Folder {
 public:
  // `body` has the blocks of `cfg`. A block is filled after those that dominate it.
  Folder(ir::Body& body, analysis::KnownBitsTable& known, const ir::Cfg& cfg,
         size_t expected_values, Rewrite rewrite = nullptr);

  ir::Body& body() const { return builder_.body(); }
  ir::Builder& builder() { return builder_; }
  Location location() const { return builder_.location(); }
  analysis::KnownBitsTable& known() const { return known_; }

  // From now on, an operation that a loop does not change is placed before that loop.
  void hoist_out_of(const analysis::Loops& loops) { loops_ = loops.empty() ? nullptr : &loops; }

  // A back end that rewrites is no chip's, and leaves integer division to a later compiler.
  bool rewrites() const { return rewrite_ != nullptr; }

  // Floating-point operations get these until they change.
  ir::Flags fast_math() const { return fast_math_; }
  void set_fast_math(ir::Flags flags) { fast_math_ = flags; }

  Term term(ir::Value value) { return {this, value}; }
  Term constant(ir::Type type, uint64_t bits) {
    if (type != ir::kI32 || bits >= small_numbers_.size()) return term(body().constant(type, bits));
    if (!small_numbers_[bits]) small_numbers_[bits] = body().constant(type, bits);
    return term(small_numbers_[bits]);
  }
  Term i32(uint32_t bits) { return constant(ir::kI32, bits); }
  Term undef(ir::Type type) { return term(body().undef(type)); }

  // The result may be an older value, or a simpler one.
  Term emit(ir::Op op, ir::Type type, ir::List<Term> operands, uint64_t imm = 0,
            ir::Flags flags = {});

 private:
  Term number(ir::Op op, ir::Type type, std::span<const ir::Value> operands, uint64_t imm,
              ir::Flags flags);
  ir::BlockId outermost_place(std::span<const ir::Value> operands) const;

  ir::Builder builder_;
  analysis::KnownBitsTable& known_;
  const ir::Cfg& cfg_;
  const analysis::Loops* loops_ = nullptr;
  Rewrite rewrite_;
  ir::Flags fast_math_;
  analysis::ValueTable numbered_;
  std::array<ir::Value, 64> small_numbers_;
  std::vector<ir::Value> operands_;
};

inline ir::Type Term::type() const { return folder->body().type(value); }
inline ir::Op Term::op() const { return folder->body().op(value); }
inline uint64_t Term::imm() const { return folder->body().imm(value); }
inline analysis::KnownBits Term::known() const { return folder->known()[value]; }
inline Term Term::with_bits(uint64_t bits) const { return folder->constant(type(), bits); }
inline Term Term::operand(unsigned index) const {
  return {folder, folder->body().operand(value, index)};
}

// The registers that a value of legal form fills.
constexpr unsigned dword_count(ir::Type type) { return divide_up(type.width() * type.lanes(), 32); }

// An operation whose result has the type of its first operand.
template <std::same_as<Term>... Rest>
Term apply(ir::Op op, Term first, Rest... rest) {
  return first.folder->emit(op, first.type(), {first, rest...});
}
inline Term convert(ir::Op op, Term x, ir::Type type) { return x.folder->emit(op, type, {x}); }

Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
Term operator-(Term a);
inline Term operator&(Term a, Term b) { return apply(ir::Op::bit_and, a, b); }
inline Term operator|(Term a, Term b) { return apply(ir::Op::bit_or, a, b); }
inline Term operator^(Term a, Term b) { return apply(ir::Op::bit_xor, a, b); }
inline Term operator~(Term a) { return a ^ a.like(-1); }
// A shift's amount is an i32, taken modulo the width. The right shift is the logical one.
inline Term operator<<(Term a, Term amount) { return apply(ir::Op::shl, a, amount); }
inline Term operator>>(Term a, Term amount) { return apply(ir::Op::lshr, a, amount); }
inline Term ashr(Term a, Term amount) { return apply(ir::Op::ashr, a, amount); }

template <class T>
concept Number = std::integral<T> || std::same_as<T, double>;
Term operator+(Term a, Number auto b) { return a + a.like(b); }
Term operator-(Term a, Number auto b) { return a - a.like(b); }
Term operator*(Term a, Number auto b) { return a * a.like(b); }
Term operator&(Term a, std::integral auto b) { return a & a.like(b); }
Term operator|(Term a, std::integral auto b) { return a | a.like(b); }
inline Term operator<<(Term a, unsigned amount) { return a << a.folder->i32(amount); }
inline Term operator>>(Term a, unsigned amount) { return a >> a.folder->i32(amount); }
inline Term ashr(Term a, unsigned amount) { return ashr(a, a.folder->i32(amount)); }
inline Term sign_mask(Term a) { return ashr(a, a.type().width() - 1); }

Term compare(ir::Predicate predicate, Term a, Term b);
Term compare(ir::Predicate predicate, Term a, Number auto b) {
  return compare(predicate, a, a.like(b));
}
inline Term select(Term condition, Term a, Term b) {
  return a.folder->emit(ir::Op::select, a.type(), {condition, a, b});
}
inline Term fma(Term a, Term b, Term c) { return apply(ir::Op::fma, a, b, c); }
inline Term join(Term low, Term high, ir::Type type = ir::kI64) {
  return low.folder->emit(ir::Op::build, type, {low, high});
}
inline Term zext64(Term x) { return join(x, x.like(0)); }
inline Term sext64(Term x) { return join(x, sign_mask(x)); }

// The i32 that an i64 extends, if there is one.
Term zext_source(Term x);
Term sext_source(Term x);

// Make the bits above the low `width` ones zero, or copies of the sign.
inline Term zero_extend(Term x, unsigned width) {
  return width >= x.type().width() ? x : x & low_bits(width);
}
Term sign_extend(Term x, unsigned width);

}  // namespace wk::legalize
