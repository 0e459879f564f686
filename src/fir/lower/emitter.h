// Builds host instructions, and folds integer arithmetic on constants as it goes.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>

#include "ir/builder.h"
#include "ir/module.h"

namespace wk::fir {

using Values = boost::container::small_vector<ir::Value, 8>;

// Boost's vectors do not convert to spans by themselves.
template <class Vector>
ir::List<typename Vector::value_type> list_of(const Vector& items) {
  return std::span(items.data(), items.size());
}

inline constexpr ir::Type kPointer = ir::Type::pointer(AddressSpace::flat);

// How a load, a store or a copy touches memory.
struct Access {
  bool is_volatile = false;
  uint8_t alias_class = 0;
};

// A block that several paths reach, each with values for its phis.
struct Join {
  ir::BlockId block;
  Values phis;
  boost::container::small_vector<ir::BlockId, 2> sources;
  Values incoming;  // For each source in turn.
};

class Emitter : public ir::Builder {
 public:
  // Without a function it makes initializers, where anything that is not constant is an error.
  Emitter(ir::Module& module, ir::Function* function);
  // For more code in a function that has its blocks.
  static Emitter resume(ir::Module& module, ir::Function& function) { return {module, function}; }
  const ir::Layout& layout() const { return layout_; }
  bool makes_constants() const { return function_ == nullptr; }
  // Ends the function's first block, which holds its variables.
  void finish();

  ir::Type type(ir::Value value) const { return body().type(value); }
  ir::Value constant(ir::Type type, int64_t number);
  ir::Value i64(int64_t number) { return body().constant(ir::kI64, number); }
  ir::Value null() { return body().zero(kPointer); }
  ir::Value address(ir::GlobalId global) { return body().global_address(kPointer, global); }
  std::optional<int64_t> known(ir::Value value) const;

  ir::Value op(ir::Op op, ir::Type type, ir::List<ir::Value> operands, uint64_t imm = 0,
               ir::Flags flags = {});
  ir::Value binary(ir::Op op, ir::Value left, ir::Value right, ir::Flags flags = {}) {
    return this->op(op, type(left), {left, right}, 0, flags);
  }
  // For subscripts and sizes, which do not overflow.
  ir::Value add(ir::Value left, ir::Value right);
  ir::Value subtract(ir::Value left, ir::Value right);
  ir::Value multiply(ir::Value left, ir::Value right);
  ir::Value compare(ir::Predicate predicate, ir::Value left, ir::Value right, ir::Flags flags = {});
  ir::Value compare(ir::Predicate predicate, ir::Value left, int64_t right) {
    return compare(predicate, left, constant(type(left), right));
  }
  ir::Value select(ir::Value condition, ir::Value if_true, ir::Value if_false);
  ir::Value resize(ir::Value integer, ir::Type to, bool is_signed = true);
  // `which` is fneg, fadd, fsub, fmul or fdiv.
  ir::Value complex_arithmetic(ir::Op which, ir::List<ir::Value> numbers, ir::Flags flags);

  ir::Value aggregate(ir::Type type, ir::List<ir::Value> members);
  ir::Value extract(ir::Value aggregate, uint64_t index);
  // Sets the members `first` to `last`. A constant that nothing else refers to may be `is_owned`,
  // and is then changed in place, which keeps a long initializer linear.
  ir::Value insert(ir::Value aggregate, ir::Value member, uint64_t first, uint64_t last,
                   bool is_owned);

  // Storage for the whole call, unless `count` is only known at run time.
  ir::Value stack(ir::Type type, ir::Value count = {}, uint64_t alignment = 1);
  ir::Value offset(ir::Value pointer, ir::Value index, uint64_t scale = 1);
  ir::Value offset(ir::Value pointer, int64_t bytes) { return offset(pointer, i64(bytes)); }
  ir::Value load(ir::Type type, ir::Value pointer, Access how = {});
  void store(ir::Value pointer, ir::Value value, Access how = {});
  ir::Value spill(ir::Value value);  // A copy on the stack.
  // `op` is memcpy, memmove or memset.
  void transfer(ir::Op op, ir::Value to, ir::Value from, ir::Value bytes, uint64_t alignment = 1,
                Access how = {});

  Join add_join(ir::List<ir::Type> types);
  void jump(Join& join, ir::List<ir::Value> values);
  // After the last jump.
  void seal(const Join& join);
  // Goes on in a new block if `condition` holds, else in the block that it gives.
  ir::BlockId continue_if(ir::Value condition);
  // Goes on in the header of a loop, whose phis start with these values.
  Join start_loop(ir::List<ir::Value> initial);
  void end_loop(Join& head, ir::List<ir::Value> next, ir::BlockId exit);

 private:
  Emitter(ir::Module& module, ir::Function& function)
      : Builder(function.body), layout_(module.layout), function_(&function) {}

  ir::Value fold(ir::Op op, ir::Type result, ir::List<ir::Value> operands, uint64_t imm);
  ir::Value access(ir::Op op, ir::Type type, ir::List<ir::Value> operands, uint64_t alignment,
                   Access access);
  void require_function() const;

  const ir::Layout& layout_;
  ir::Function* function_;
};

}  // namespace wk::fir
