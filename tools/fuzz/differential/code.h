// The text of one function, as it is written, and the values that are available at its end.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <vector>

#include "choices.h"

namespace wk::fuzz {

struct Type {
  static Type integer(int bits) { return {fmt::format("i{}", bits)}; }

  bool is_aggregate() const { return !members.empty(); }
  bool is_float() const { return !is_aggregate() && element[0] != 'i'; }
  int width() const;
  int bits() const { return width() * std::max(lanes, 1); }
  Type with_element(std::string other) const { return {std::move(other), lanes}; }
  std::string text() const;
  std::string suffix() const;  // In an intrinsic's name.
  bool operator==(const Type&) const = default;

  std::string element;  // Of an aggregate, its whole text.
  int lanes = 0;        // Zero unless it is a vector.
  std::vector<Type> members;
};

inline const Type kI1 = Type::integer(1);
inline const Type kI32 = Type::integer(32);
inline const Type kI64 = Type::integer(64);

struct Value {
  std::string text() const { return type.text() + " " + name; }

  Type type;
  std::string name;
  bool is_uniform = true;  // As far as its operands say.
};
using Values = std::vector<Value>;

struct Pointer {
  std::string type() const { return space == 0 ? "ptr" : fmt::format("ptr addrspace({})", space); }
  std::string text() const { return type() + " " + name; }

  int space;
  std::string name;
};

struct Callee {
  std::string name;
  Type result;
  std::vector<Type> parameters;
};

// What the functions of a module share.
struct Context {
  Choices choose;
  bool has_bfloat;
  std::vector<Callee> callees;
};

class Code {
 public:
  explicit Code(Context& context) : context(context), choose(context.choose) {}

  // In code.cpp: instructions.
  std::string new_name() { return fmt::format("%v{}", ++names_); }
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    lines.push_back("  " + fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  void start_block(const std::string& name);
  Value emit(const Type& type, const std::string& text, const Values& operands);
  Value emit_divergent(const Type& type, const std::string& text);
  Value binary(std::string_view op, const Value& a, const Value& b);
  Value cast(std::string_view op, const Value& x, const Type& to);
  Value compare(std::string_view predicate, const Value& a, const Value& b);
  Value select(const Value& condition, const Value& a, const Value& b);
  Value intrinsic(const std::string& name, const Type& result, const Values& operands);
  Value member(const Value& aggregate, size_t index);
  Pointer element(const Pointer& base, const std::string& type, const Value& index);
  static Value number(const Type& type, int64_t number);
  static Value zero(const Type& type) { return {type, "zeroinitializer"}; }
  // Writes a part that shrinking may leave out. What it adds to `values` then becomes zeros.
  bool optional(const std::function<void()>& write);
  // The same, for a value that `otherwise` stands in for.
  Value optional(const Value& otherwise, const std::function<Value()>& write);

  // In operands.cpp: random types and values, and conversions between any two.
  Type random_type(bool may_be_aggregate = true);
  Value constant(const Type& type);
  Value any_value();
  Value any_number();  // No aggregate.
  Value operand(const Type& type);
  Value below(const Type& type, int limit);
  Value condition(const Type& type = kI1);
  Value convert(const Value& x, const Type& to);
  Value resize(const Value& x, const Type& to);
  Value without_nan(const Value& x);
  Value mix(const Value& digest, const Value& x);

  // In operations.cpp: adds a random value.
  void step();

  Context& context;
  Choices& choose;
  std::vector<std::string> lines;
  std::string block = "%entry";
  Values values;
  std::vector<Pointer> pointers;  // Each to kScratchBytes that only this work-item touches.
  bool only_uniform = false;
  int indexing = 50;  // The chance that an index or a shift amount is a variable.
  int loop_depth = 0;

 private:
  Value as_integer(const Value& x);

  int names_ = 0;
};

inline constexpr int kScratchBytes = 128;

// In accesses.cpp. Each gives a value that it loaded, or else `x`.
Value random_access(Code& code, const Value& x);
Value run_of_accesses(Code& code);
// In control_flow.cpp. It appends blocks, and gives a digest of what they compute.
Value random_region(Code& code, int blocks, int most_steps);
Value counted_loop(Code& code);

}  // namespace wk::fuzz
