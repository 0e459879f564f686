// The state of expand_to_loops(), and the shapes that its expansions share.
#pragma once

#include "ir/builder.h"
#include "legalize/expand.h"

namespace wk::legalize {

class Expander {
 public:
  Expander(const ir::Module& module, ir::Function& function, const Target& target,
           AtomicTest has_atomic = nullptr, BuiltinTest has_builtin = nullptr)
      : module_(module),
        function_(function),
        body_(function.body),
        target_(target),
        has_atomic_(has_atomic),
        has_builtin_(has_builtin),
        builder_(function.body) {}
  void run();
  void expand_buffer_access(ir::Value v);

 private:
  using Value = ir::Value;

  // expand.cpp. The builder stands before the instruction that is being expanded, `current_`.
  void expand(Value v);
  Value binary(ir::Op op, Value a, Value b) { return builder_.emit(op, body_.type(a), {a, b}); }
  Value binary(ir::Op op, Value a, uint64_t b) { return binary(op, a, constant(body_.type(a), b)); }
  Value unary(ir::Op op, Value a) { return builder_.emit(op, body_.type(a), {a}); }
  Value constant(ir::Type type, uint64_t number);
  Value cast(ir::Op op, Value x, ir::Type type);
  Value compare(ir::Predicate predicate, Value a, Value b);
  Value select(Value condition, Value a, Value b);
  ir::BlockId split_block();

  // A loop tested at its end. Variables are declared first, and updated before close_loop().
  struct Loop {
    ir::BlockId before;
    ir::BlockId header;
    ir::BlockId after;
  };
  Loop open_loop();
  Value loop_variable(const Loop& loop, Value initial);
  void update(Value variable, Value next);
  void close_loop(const Loop& loop, Value again);

  // Each arm returns its value or nothing, and makes no block.
  template <class Then, class Else>
  Value branch(Value condition, Then then, Else otherwise);

  // Closes a loop in which the lanes that do not wait run `v` on these operands, and then leave.
  Value take_turns(const Loop& loop, Value waits, Value v, std::span<const Value> operands);

  void split_lanes(Value v);
  Value expand_wide_division(Value v);
  Value expand_remainder(Value v);
  Value largest_in_wave(Value count);
  void copy_byval_arguments(Value call);
  Value expand_indirect_call(Value call);

  // expand_builtins.cpp
  void expand_builtin(Value v);
  Value expand_wave_reduction(Value v);

  // expand_transfers.cpp
  void expand_transfer(Value v);
  void transfer(Value v, Value offset, uint64_t bytes, uint64_t offset_multiple);

  // expand_atomics.cpp
  Value expand_atomic(Value v);
  Value new_value(Value atomic, Value old);
  Value expand_private_atomic(Value v, Value pointer);
  Value expand_to_compare_and_swap(Value v);

  const ir::Module& module_;
  ir::Function& function_;
  ir::Body& body_;
  const Target& target_;
  AtomicTest has_atomic_;
  BuiltinTest has_builtin_;
  ir::Builder builder_;
  Value current_;
};

template <class Then, class Else>
ir::Value Expander::branch(Value condition, Then then, Else otherwise) {
  const ir::BlockId after = split_block();
  const std::array arms{body_.add_block(), body_.add_block()};
  builder_.cond_br(condition, arms[0], arms[1]);
  std::array<Value, 2> results;
  for (size_t i = 0; i < arms.size(); ++i) {
    builder_.move_to_end(arms[i]);
    results[i] = i == 0 ? then() : otherwise();
    builder_.br(after);
  }
  builder_.move_before(current_);
  return results[0] ? builder_.emit_with_blocks(ir::Op::phi, body_.type(results[0]), results, arms)
                    : Value{};
}

}  // namespace wk::legalize
