// Lowers the body of one function, or the initializer of one global, in a single walk.
//
// A box is the address of a descriptor on the stack; in an initializer it is the descriptor itself.
// Shapes and slices make no code: their users read the operations that made them.
#pragma once

#include <tsl/robin_set.h>

#include "fir/lower/aliasing.h"
#include "fir/lower/dynamic_types.h"
#include "fir/lower/emitter.h"
#include "fir/lower/literals.h"
#include "fir/lower/shapes.h"
#include "fir/updates.h"

namespace wk::fir {

// What the bodies of a module share.
struct Context {
  Context(const View& view, ir::Module& module, Notes* notes);

  const View& view;
  ir::Module& module;
  DataTypes types;
  Abi abi;
  Symbols symbols;
  DynamicTypes dynamic_types;
  Aliasing aliasing;
  Table<Value, ir::Value> values;
  Table<Value, uint32_t> uses;
  tsl::robin_map<uint32_t, Value> result_buffers;  // By the value that `fir.save_result` saves.
  tsl::robin_set<uint32_t> idle_counters;
  tsl::robin_set<uint32_t> stack_temporaries;
  UpdateFinder updates;
  Notes* notes;  // Null unless they are wanted.
  std::optional<Shapes> shapes;
  const OpInfo* current = nullptr;
};

// When loops are offloaded, small temporaries go on the stack: threads then share no allocator.
bool fits_stack(const View& view, DataTypes& types, Type type);
Value small_temporary_freed_by(const View& view, DataTypes& types, const OpInfo& op);

// If the operation addresses the values that WHERE or FORALL saves, the variable that counts them.
Value counter_of_saved_values(const View& view, const OpInfo& op);

class BodyLowering : View {
 public:
  // `function` and its convention are null for an initializer.
  BodyLowering(Context& context, ir::Function* function, const Convention* convention);

  void lower_function(const OpInfo& op);
  ir::Value lower_initializer(const OpInfo& global);

 private:
  static constexpr ir::Value kResultBuffer{0};  // The first argument, if the result is in memory.

  struct Dimension {
    ir::Value lower;
    ir::Value extent;  // None where it is not needed and not known.
    ir::Value stride;  // In bytes.
  };
  using Dimensions = boost::container::small_vector<Dimension, 4>;

  // An array or a scalar in memory, with what a descriptor says about it.
  struct Entity {
    ir::Value base;
    Type element;
    ir::Value element_bytes;
    Dimensions dimensions;
    Value dynamic_type_source;  // A box that has its type; none if `element` says all.
    bool has_own_size = false;  // It is a substring of `element`.
    Values parameters;          // A record's LEN values.
  };

  // The blocks of the region that is being lowered.
  struct Blocks {
    mlir::Region region;
    std::vector<Join> joins;  // By position.
    Join* exit = nullptr;     // Where `fir.yield` goes.
  };

  // body.cpp
  ir::Value at(Value value) const;
  Values all(std::span<const Value> values) const;
  ir::Value index(Value integer) {
    return emit_.resize(at(integer), ir::kI64, !is_unsigned(type_of(integer)));
  }
  ir::Type lowered(Type type);
  ir::Type lowered(Value value) { return lowered(type_of(value)); }
  void set(Value value, ir::Value lowered);
  void set_all(mlir::Values values, ir::List<ir::Value> lowered);
  void set_integer(Value value, ir::Value integer) {
    set(value, emit_.resize(integer, lowered(value)));
  }
  // Between a value and its form inside an aggregate, which differ for a box.
  ir::Value to_member(Value value);
  ir::Value from_member(ir::Value member, Type type);
  // Gives the operands of the block's `fir.result` or `fir.has_value`.
  Values lower_block(mlir::Block block);
  void lower(const OpInfo& op);
  ir::Value lower_value(const OpInfo& op);

  // control.cpp
  void lower_region(mlir::Region region, Join* exit);
  Join add_join(mlir::Values values);
  ir::BlockId edge(const mlir::Successor& successor);
  void branch_if(ir::Value condition, const mlir::Successor& successor);
  void finish_cases(const OpInfo& op);
  void select(const OpInfo& op);
  void select_case(const OpInfo& op);
  void select_type(const OpInfo& op);
  ir::Value has_dynamic_type(Value box, const AttributeInfo& tag);
  void conditional(const OpInfo& op);

  // loops.cpp
  template <class Body>
  Values counted_loop(ir::Value lower, ir::Value upper, ir::Value step, const Values& initial,
                      Body body, const Loop& note = {});
  template <class Body>
  Values with_own_stack(Body body);
  void do_loop(const OpInfo& op);
  void reducing_loop(const OpInfo& op, Operator how);
  void iterate_while(const OpInfo& op);
  void concurrent_loop(const OpInfo& op, size_t dimension);
  void concurrent_iteration(const OpInfo& op);
  void run_recipe(const OpInfo& recipe, unsigned region, ir::List<ir::Value> arguments);
  void char_convert(const OpInfo& op);
  ir::Value integer_power(const OpInfo& op);

  // calls.cpp
  void receive_arguments(const OpInfo& op);
  void find_result_variable(const OpInfo& function);
  void return_results(const OpInfo& op);
  ir::Value from_pieces(ir::List<ir::Value> pieces, ir::Type type);
  Values to_pieces(ir::Value value, const Slot& slot);
  bool is_idle_initialization(const OpInfo& call) const;
  void call(const OpInfo& op);
  void dispatch(const OpInfo& op);
  void call_with(const OpInfo& op, ir::Value callee, std::span<const Value> arguments,
                 const Convention& convention);
  const Convention& convention_of(const OpInfo& op, std::span<const Value> arguments,
                                  const OpInfo* callee);
  void call_named(const OpInfo& op, std::string_view name);
  Value buffer_of(Value result) const;
  ir::Value call_runtime(std::string_view name, ir::Type result, ir::List<ir::Value> arguments);
  void save_result(const OpInfo& op);
  ir::Value emboxproc(const OpInfo& op);

  // memory.cpp
  ir::Value allocate(const OpInfo& op);
  ir::Value load(ir::Value address, Type type, Access access = {});
  void store(ir::Value address, Value value, Access access = {});
  Access access_to(Value address) const;
  ir::Value address_of(const OpInfo& op, std::string_view name);

  // atomics.cpp
  ir::Value atomic(const OpInfo& op);
  ir::Value updated(const OpInfo& update, ir::Value old);
  void atomic_capture(const OpInfo& op);

  // saved_values.cpp
  ir::Value place_of_saved_value(const OpInfo& op);

  // take_notes.cpp
  void take_notes(const OpInfo& op);
  Object* object_at(ir::Value pointer) const;
  Object& add_object(ir::Value pointer, Type type, ir::Value bytes = {});
  void note_box(Value value);
  void note_allocation(const OpInfo& op, ir::Value pointer, ir::Value bytes);
  ir::Value declared_bytes(const OpInfo& op);
  void note_declaration(const OpInfo& op);
  void note_call(const OpInfo& op, ir::Value call, std::span<const Value> arguments,
                 ir::Value result_buffer);
  void note_subscripts(ir::Value address, std::span<const Value> subscripts);
  void note_store(const OpInfo& op);
  void note_reductions(const OpInfo& op, Loop& loop);
  ir::Value reduced_array(Value variable);
  ir::Value reduced_variable(Value variable);
  Loop::Kind kind_of_loop(const OpInfo& op) const;
  std::optional<Operator> carried_operator(const OpInfo& loop) const;

  // descriptors.cpp
  ir::Value known_member(Value box, uint64_t member) const;
  ir::Value read(Value box, BoxField field);
  ir::Value read(Value box, ir::Value dimension, DimensionField field);
  bool has_known_rank(Value box) const;
  ir::Value addendum(Value box);
  ir::Value description(Type type);
  ir::Value description_in(Value box);
  ir::Value any_description_in(Value box);
  ir::Value add_descriptor(Type box, uint64_t min_words = 0);
  void copy_descriptor(ir::Value to, ir::Value from, Type box, bool is_volatile);
  ir::Value make_descriptor(const OpInfo& op, const Entity& entity, ir::Value extra);
  ir::Value embox(const OpInfo& op);
  ir::Value embox_2020(const OpInfo& op);
  Values parameters_2020(const OpInfo& op);
  ir::Value rebox(const OpInfo& op);
  ir::Value rebox_assumed_rank(const OpInfo& op);
  void unbox(const OpInfo& op);
  ir::Value is_contiguous(Value box, bool in_first_dimension);
  ir::Value query(const OpInfo& op);

  // addresses.cpp
  const OpInfo& shape_maker(Value shape, Code code) const;
  void apply_bounds(Entity& entity, Value bounds);
  ir::Value bytes_of(Type element, std::span<const Value> lengths);
  Entity entity_at(Value address, Value bounds, ir::Value element_bytes);
  Entity entity_in(Value box);
  void make_contiguous(Dimensions& dimensions, ir::Value stride);
  void select_part(Entity& entity, const OpInfo& slice);
  void apply_slice(Entity& entity, Value slice);
  ir::Value array_coor(const OpInfo& op);
  ir::Value coordinate_of(const OpInfo& op);
  // Takes the indices of one level from `path`, and gives the member's position and type.
  ir::Value step(Type& type, std::span<const ir::Value>& path);
  ir::Value descend(ir::Value address, Type& type, std::span<const ir::Value> path);

  // aggregates.cpp
  Values member_path(const OpInfo& op, unsigned group);
  ir::Value extract_value(const OpInfo& op);
  ir::Value insert_value(const OpInfo& op);
  ir::Value insert_along(ir::Value whole, Type type, std::span<const ir::Value> path,
                         ir::Value member, bool is_owned);
  ir::Value insert_on_range(const OpInfo& op);
  ir::Value member_index(const OpInfo& op);
  uint64_t constant_step(ir::Value whole, Type& type, std::span<const ir::Value>& path);
  bool is_constant(const Values& path) const;
  bool is_owned(Value aggregate) const;

  // arithmetic.cpp
  ir::Flags flags_of(const OpInfo& op) const;
  ir::Value one(ir::Type type);
  ir::Value cheap_power(ir::Value base, ir::Value exponent, ir::Flags flags);
  ir::Value arithmetic(const OpInfo& op);
  ir::Value compare(const OpInfo& op);

  void call_math(const OpInfo& op);
  ir::Value cast(const OpInfo& op);
  ir::Value convert(const OpInfo& op);
  ir::Value convert_scalar(ir::Value value, ir::Type to, bool from_unsigned, bool to_unsigned);

  Context& context_;
  DataTypes& types_;
  const ir::Layout& layout_;
  ir::Function* function_;
  Emitter emit_;
  Literals literals_;
  const Convention* convention_;
  Blocks* blocks_ = nullptr;
  Value result_variable_;                   // It lives in the caller's buffer.
  tsl::robin_set<uint32_t> saved_results_;  // Calls have put these in their buffers already.
  FunctionNotes* notes_ = nullptr;
  tsl::robin_map<uint32_t, std::vector<ir::Value>> made_descriptors_;  // Their members.
  tsl::robin_map<uint32_t, ir::Value> totals_;  // By the value that an outer loop carries.
  tsl::robin_map<uint32_t, ir::Value> reduced_arrays_;
  bool grew_stack_ = false;
  bool is_in_recipe_ = false;
  bool has_local_on_stack_ = false;  // While its recipe runs.
  unsigned depth_ = 0;               // Of concurrent loops, counting each index.
};

}  // namespace wk::fir
