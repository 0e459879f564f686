// Arithmetic and control flow in C++ that write IR instead of computing.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <limits>
#include <map>
#include <string>

#include "ir/builder.h"
#include "ir/module.h"

namespace wk::mathlib {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

struct Writer;

// A float, a signed integer or a condition. Floats round as written.
struct Expr {
  ir::Type type() const;
  bool is_double() const { return type() == ir::kF64; }
  int precision() const { return is_double() ? 53 : 24; }
  Expr like(double number) const { return constant(type(), number); }
  Expr constant(ir::Type type, double number) const;
  Expr with_bits(uint64_t bits) const;
  Expr as(ir::Type other) const;  // The same bits.
  Expr to(ir::Type other) const;  // The same number. From a float to an integer it saturates.

  Writer* writer = nullptr;
  ir::Value value;
  uint32_t padding = 0;  // So that a record of expressions can be cast to an array of them.
};
using Exprs = std::vector<Expr>;

// An expression, or a number that takes the type of the expression beside it.
struct Operand {
  // NOLINTBEGIN(google-explicit-constructor)
  Operand(Expr expr) : expr(expr) {}
  Operand(double number) : number(number) {}
  // NOLINTEND(google-explicit-constructor)
  Expr beside(Expr other) const { return expr.writer != nullptr ? expr : other.like(number); }

  Expr expr;
  double number = 0;
};

// The functions and tables that have been added to one module.
class Library {
 public:
  using Definition = std::function<Exprs(Writer&, const Exprs&)>;

  explicit Library(ir::Module& module) : module(module) {}

  // Calls an internal function, which is written on the first call with each name and type.
  Exprs call(std::string_view name, const Exprs& arguments, const Definition& definition);
  // Writes the body of a function whose parameters are known, and gives the type of its result.
  ir::Type define(ir::Function& function, const Definition& definition, Location location);
  Expr table(Writer& writer, std::string_view name, std::span<const uint64_t> words);

  ir::Module& module;

 private:
  std::map<std::string, ir::GlobalId> globals_;
};

struct Writer {
  Expr emit(ir::Op op, ir::Type type, ir::List<Expr> operands, uint64_t imm = 0);
  Expr wrap(ir::Value value) { return {this, value}; }

  Library& library;
  ir::Builder builder;
};

Expr apply(ir::Op op, Expr first, ir::List<Operand> rest = {});

Expr operator+(Operand a, Operand b);
Expr operator-(Operand a, Operand b);
Expr operator*(Operand a, Operand b);
Expr operator/(Operand a, Operand b);
Expr operator&(Operand a, Operand b);
Expr operator|(Operand a, Operand b);
Expr operator^(Operand a, Operand b);
Expr operator<<(Operand a, Operand b);
Expr operator>>(Operand a, Operand b);  // Shifts zeros in.
Expr operator-(Expr x);
Expr operator!(Expr condition);
// As in C, only != holds for a NaN.
Expr operator==(Operand a, Operand b);
Expr operator!=(Operand a, Operand b);
Expr operator<(Operand a, Operand b);
Expr operator<=(Operand a, Operand b);
inline Expr operator>(Operand a, Operand b) { return b < a; }
inline Expr operator>=(Operand a, Operand b) { return b <= a; }
Expr is_below_unsigned(Expr a, Expr b);

Expr select(Expr condition, Operand a, Operand b);
inline Expr abs(Expr x) { return apply(x.type().is_float() ? ir::Op::fabs : ir::Op::abs, x); }
inline Expr rint(Expr x) { return apply(ir::Op::rint, x); }
inline Expr trunc(Expr x) { return apply(ir::Op::ftrunc, x); }
inline Expr sqrt(Expr x) { return apply(ir::Op::sqrt, x); }
inline Expr copysign(Operand x, Expr sign) {
  return apply(ir::Op::copysign, x.beside(sign), {sign});
}
inline Expr fma(Expr a, Operand b, Operand c) { return apply(ir::Op::fma, a, {b, c}); }
// a * b + c with one rounding or two, whichever is quicker.
inline Expr mad(Expr a, Operand b, Operand c) { return apply(ir::Op::fmuladd, a, {b, c}); }
inline Expr ldexp(Expr x, Expr exponent) { return apply(ir::Op::ldexp, x, {exponent}); }
// frexp's parts, of a finite number.
inline Expr mantissa_of(Expr x) { return apply(ir::Op::frexp_mant, x); }
inline Expr exponent_of(Expr x) { return x.writer->emit(ir::Op::frexp_exp, ir::kI32, {x}); }
// These keep a NaN in x.
inline Expr at_most(Expr x, Operand most) { return select(x > most, most, x); }
inline Expr at_least(Expr x, Operand least) { return select(x < least, least, x); }
inline Expr clamp(Expr x, double bound) { return at_least(at_most(x, bound), -bound); }

inline Expr is_nan(Expr x) { return x != x; }  // NOLINT(misc-redundant-expression)
inline Expr is_infinite(Expr x) { return abs(x) == kInfinity; }
inline Expr is_finite(Expr x) { return abs(x) < kInfinity; }
inline Expr has_sign(Expr x) { return x.as(ir::Type::integer(x.type().width())) < 0; }
inline Expr negate_if(Expr condition, Expr x) { return select(condition, -x, x); }
inline Expr is_odd(Expr whole) { return trunc(whole * 0.5) != whole * 0.5; }
void trap_if(Expr condition);

// A record is an expression, or a structure made of them alone.
template <class Record>
constexpr size_t kFieldCount = sizeof(Record) / sizeof(Expr);  // NOLINT(bugprone-sizeof-expression)

template <class Record>
Exprs fields_of(const Record& record) {
  const auto fields = std::bit_cast<std::array<Expr, kFieldCount<Record>>>(record);
  return {fields.begin(), fields.end()};
}

template <class Record>
Record record_of(std::span<const Expr> fields) {
  std::array<Expr, kFieldCount<Record>> array;
  for (size_t i = 0; i < array.size(); ++i) array[i] = fields[i];
  return std::bit_cast<Record>(array);
}

template <class Record>
Record pick(Expr condition, const Record& a, const Record& b) {
  Exprs fields = fields_of(a);
  const Exprs others = fields_of(b);
  for (size_t i = 0; i < fields.size(); ++i) fields[i] = select(condition, fields[i], others[i]);
  return record_of<Record>(fields);
}

Exprs branch_on_fields(Expr condition, const std::function<Exprs()>& then,
                       const std::function<Exprs()>& otherwise);
Exprs loop_on_fields(const Exprs& start, const std::function<Expr(const Exprs&)>& goes_on,
                     const std::function<Exprs(const Exprs&)>& step);

// Runs only the arm that the condition chooses.
template <class Then, class Otherwise>
auto branch(Expr condition, Then then, Otherwise otherwise) {
  return record_of<decltype(then())>(branch_on_fields(
      condition, [&] { return fields_of(then()); }, [&] { return fields_of(otherwise()); }));
}

// while (goes_on(state)) state = step(state)
template <class State, class Test, class Step>
State loop(const State& start, Test goes_on, Step step) {
  return record_of<State>(loop_on_fields(
      fields_of(start), [&](const Exprs& state) { return goes_on(record_of<State>(state)); },
      [&](const Exprs& state) { return fields_of<State>(step(record_of<State>(state))); }));
}

// function(argument), through an internal function that its uses share.
template <class Argument, class Function>
auto shared(std::string_view name, const Argument& argument, Function function) {
  const Exprs arguments = fields_of(argument);
  return record_of<decltype(function(argument))>(
      arguments[0].writer->library.call(name, arguments, [&](Writer&, const Exprs& parameters) {
        return fields_of(function(record_of<Argument>(parameters)));
      }));
}

}  // namespace wk::mathlib
