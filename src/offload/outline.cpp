#include "offload/outline.h"

#include <algorithm>

#include "legalize/edges.h"
#include "opt/copier.h"
#include "opt/duplicate.h"

namespace wk::offload {
namespace {

using ir::kI64;

constexpr Value kBlock{0};
constexpr Value kResults{1};
constexpr int64_t kWord = 8;
enum Bound : uint8_t { kTrips, kLower, kStep, kBounds };

}  // namespace

// Copies one iteration of the nest into another function.
class Outline::Iteration {
 public:
  // Loads what the nest takes from outside, at the emitter's place.
  Iteration(Outline& outline, Emitter& emit, ir::Function& function, Value results, bool is_on_host)
      : outline_(outline),
        nest_(outline.nest_),
        procedure_(outline.procedure_),
        from_(procedure_.body),
        emit_(emit),
        function_(function),
        copier_(from_, emit.body()) {
    for (const Block::Slot& slot : outline.block_.slots()) {
      const bool is_result = Block::is_result(slot);
      const Value own = is_result ? emit.offset(results, slot.offset)
                                  : emit.stack(ir::kI8, emit.i64(slot.bytes), Block::kAlignment);
      if (!is_result) Block::copy_in(emit, slot, own, kBlock);
      stand_in(slot.copy.variable, own);
    }
    for (const Copy& copy : outline.sharing_.copies) {
      if (copy.kind != Copy::Kind::blank) continue;
      const int64_t bytes = *procedure_.known(procedure_.object_at(copy.variable)->bytes);
      stand_in(copy.variable, emit.stack(ir::kI8, emit.i64(bytes), Block::kAlignment));
    }
    for (const SharedReduction& reduction : outline.sharing_.shared_reductions) {
      const bool is_own = is_on_host && reduction.variable;
      if (is_own) add_partial_array(reduction);
      for (const Value store : reduction.stores) {
        if ((from_.op(store) == Op::atomicrmw) == is_own) changed_updates_.push_back(store);
      }
    }
    for (const BlockId block : nest_.blocks) {
      for (const Value v : from_.instructions(block)) import_operands(v);
    }
    for (const Dimension& dimension : outline.dimensions_) {
      const Loop& loop = *dimension.loop;
      const auto bound = [&](Bound which, Value original) {
        const std::optional<int64_t> known = procedure_.known(original);
        return known ? emit.i64(*known)
                     : emit.load(kI64, emit.offset(kBlock, dimension.offset + kWord * which));
      };
      bounds_.push_back(
          {bound(kTrips, loop.trips), bound(kLower, loop.lower), bound(kStep, loop.step)});
    }
  }

  Value trips(size_t dimension) const { return bounds_[dimension][kTrips]; }

  // Splits a count into one from 0 for each dimension from `first` on.
  fir::Values split(Value count, size_t first) const {
    fir::Values counts;
    for (size_t i = first; i + 1 < bounds_.size(); ++i) {
      const Value extent = emit_.resize(trips(i), emit_.type(count));
      const Value rest = emit_.binary(Op::udiv, count, extent);
      counts.push_back(emit_.binary(Op::sub, count, emit_.binary(Op::mul, rest, extent)));
      count = rest;
    }
    if (first < bounds_.size()) counts.push_back(count);
    for (Value& part : counts) part = emit_.resize(part, kI64, /*is_signed=*/false);
    return counts;
  }

  // The iterations from `first` to `end` of the fastest dimension. Its index is stepped in the type
  // of its variable, from which LLVM can tell that subscripts do not wrap.
  void emit_row(Value first, Value end, fir::Values counts) {
    const ir::Type type = index_type(*outline_.dimensions_[0].loop);
    const Value step = emit_.resize(bounds_[0][kStep], type);
    fir::Join head = emit_.start_loop({first, narrow(index_at(0, first), type)});
    const BlockId exit = emit_.continue_if(emit_.compare(ir::Predicate::slt, head.phis[0], end));
    counts.insert(counts.begin(), head.phis[0]);
    emit(counts, emit_.resize(head.phis[1], kI64));
    emit_.end_loop(head, {emit_.add(head.phis[0], emit_.i64(1)), emit_.add(head.phis[1], step)},
                   exit);
  }

  void emit(const fir::Values& counts, Value fastest_index = {}) {
    for (size_t i = 0; i < counts.size(); ++i) {
      const Loop& loop = *outline_.dimensions_[i].loop;
      const Value index = i == 0 && fastest_index ? fastest_index : index_at(i, counts[i]);
      indices_[loop.header.id] = index;
      legalize::for_each_phi(from_, loop.header, [&](Value phi) {
        copier_.substitute(phi, phi == loop.index ? index : emit_.i64(1));
      });
    }
    copier_.copy(nest_.blocks);
    emit_.br(copier_.copy_of(nest_.outer().header));
    const BlockId next = emit_.body().add_block();
    straighten(next);
    drop_outside_sources();
    carry_notes();
    allow_any_order();
    for (const Value store : changed_updates_)
      from_.op(store) == Op::store ? make_atomic(store) : make_plain(store);
    emit_.move_to_end(next);
  }

  // After a host thread's last iteration.
  void add_in_partial_arrays() {
    for (const PartialArray& array : partial_arrays_) {
      for_each_element(array, [&](Value offset) {
        const Value partial = emit_.load(array.element, emit_.offset(array.own, offset));
        combine_atomically(emit_, array.how, emit_.offset(array.shared, offset), partial,
                           Ordering::monotonic);
      });
    }
  }

 private:
  struct PartialArray {
    Value own;
    Value shared;
    Value bytes;
    ir::Type element;
    fir::Operator how;
  };

  Value index_at(size_t dimension, Value count) {
    return emit_.add(bounds_[dimension][kLower], emit_.multiply(count, bounds_[dimension][kStep]));
  }

  ir::Type index_type(const Loop& loop) const {
    if (loop.kind == Loop::Kind::recovered) return from_.type(loop.lower);
    for (const BlockId block : nest_.blocks) {
      for (const Value v : from_.instructions(block)) {
        if (from_.op(v) == Op::trunc && from_.operand(v, 0) == loop.index) return from_.type(v);
      }
    }
    return kI64;
  }

  void for_each_element(const PartialArray& array, const std::function<void(Value)>& visit) {
    emit_loop(emit_, emit_.i64(0), emit_.i64(emit_.layout().alloc_size(array.element)), array.bytes,
              visit);
  }

  void add_partial_array(const SharedReduction& reduction) {
    const Object& object = *procedure_.object_at(reduction.variable);
    const Value bytes = emit_.i64(*procedure_.known(object.bytes));
    import(reduction.variable);
    const PartialArray& array = partial_arrays_.emplace_back(
        emit_.stack(ir::kI8, bytes, Block::kAlignment), copier_.copy_of(reduction.variable), bytes,
        object.element, reduction.how);
    stand_in(reduction.variable, array.own);
    for_each_element(array, [&](Value offset) {
      emit_.store(emit_.offset(array.own, offset), identity(emit_, array.how, array.element));
    });
  }

  void stand_in(Value original, Value own) {
    copier_.substitute(original, own);
    imported_.insert(original.id);
  }

  void import_operands(Value v) {
    const bool is_phi = from_.op(v) == Op::phi;
    for (size_t i = 0; i < from_.operands(v).size(); ++i) {
      const Value operand = from_.operand(v, i);
      if (is_phi && !nest_.contains(from_.blocks(v)[i])) continue;
      if (!nest_.contains(from_.block_of(operand))) import(operand);
    }
  }

  // An address within an object is computed again, so that the runtime is told of the whole.
  void import(Value v) {
    if (from_.is_constant(v) || imported_.contains(v.id)) return;
    const bool is_derived = procedure_.object_at(v) == nullptr &&
                            (from_.op(v) == Op::ptr_add || procedure_.notes.bases.contains(v.id));
    if (is_derived || (procedure_.is_static_alloca(v) && nest_.is_private(procedure_.place_of(v))))
      return stand_in(v, copy_instruction(v));
    stand_in(v, emit_.load(from_.type(v), emit_.offset(kBlock, outline_.block_.capture(v))));
  }

  Value copy_instruction(Value v) {
    fir::Values operands;
    for (const Value operand : from_.operands(v)) {
      import(operand);
      operands.push_back(copier_.copy_of(operand));
    }
    if (from_.op(v) != Op::alloca)
      return emit_.emit(from_.op(v), from_.type(v), fir::list_of(operands), from_.imm(v),
                        from_.flags(v));
    const ir::Allocation allocation = from_.allocation(v);
    return emit_.stack(ir::kI8, emit_.multiply(operands[0], emit_.i64(allocation.element_bytes)),
                       uint64_t{1} << allocation.align_log2);
  }

  // Each dimension's loop is entered, and left at the end of its first trip.
  void straighten(BlockId next) {
    ir::Body& body = emit_.body();
    for (const Loop* loop : nest_.loops) {
      const BlockId header = copier_.copy_of(loop->header);
      const BlockId exit =
          loop == &nest_.outer() ? next : copier_.copy_of(procedure_.exit_of(*loop));
      for (const BlockId block : nest_.blocks) {
        if (block == loop->header || from_.terminator(block) == loop->entry) continue;
        std::ranges::replace(body.blocks(body.terminator(copier_.copy_of(block))), header, exit);
      }
      body.remove(body.terminator(header));
      emit_.move_to_end(header);
      if (loop->kind == Loop::Kind::recovered) {
        emit_.store(copier_.copy_of(loop->index),
                    narrow(indices_[loop->header.id], from_.type(loop->lower)));
      }
      emit_.br(copier_.copy_of(procedure_.body_of(*loop)));
    }
  }

  // Flang merges blocks that are alike, such as two that stop the program.
  void drop_outside_sources() {
    for (const BlockId block : nest_.blocks) {
      if (std::ranges::count(nest_.loops, block, &Loop::header) != 0) continue;
      legalize::for_each_phi(from_, block, [&](Value phi) {
        for (size_t i = 0; i < from_.blocks(phi).size(); ++i) {
          if (!nest_.contains(from_.blocks(phi)[i]))
            emit_.body().blocks(copier_.copy_of(phi))[i] = {};
        }
      });
      legalize::remove_phi_sources(emit_.body(), copier_.copy_of(block),
                                   [](BlockId source) { return !source; });
    }
  }

  // An index fits its variable, and LLVM vectorizes better for knowing that.
  Value narrow(Value index, ir::Type type) {
    return type == kI64 ? index : emit_.op(Op::trunc, type, {index}, 0, ir::Flag::nsw);
  }

  void carry_notes() {
    ir::Body& body = emit_.body();
    const ir::AliasClasses& aliasing = procedure_.function.aliasing;
    function_.aliasing.disjoint = aliasing.disjoint;
    if (!aliasing.disjoint.empty()) function_.aliasing.classes.resize(body.value_count());
    for (const BlockId block : nest_.blocks) {
      for (const Value v : from_.instructions(block)) {
        const Value copy = copier_.copy_of(v);
        if (v.id < aliasing.classes.size() && !procedure_.accesses_of(v).empty())
          function_.aliasing.classes[copy] = aliasing.classes[v];
        if (from_.op(v) == Op::trunc &&
            std::ranges::count(nest_.loops, from_.operand(v, 0), &Loop::index) != 0)
          body.set_flags(copy, ir::Flag::nsw);
      }
    }
  }

  // A sum can then be vectorized.
  void allow_any_order() {
    ir::Body& body = emit_.body();
    for (const Copy& copy : outline_.sharing_.copies) {
      if (copy.kind != Copy::Kind::reduced) continue;
      for (const Usage::Write& write : nest_.usage_of(procedure_.place_of(copy.variable))->writes) {
        const Value sum = from_.operand(write.instruction, 1);
        if (procedure_.notes.updates.contains(write.instruction.id) && from_.op(sum) == Op::fadd)
          body.set_flags(copier_.copy_of(sum), from_.flags(sum) | ir::Flag::reassoc);
      }
    }
  }

  void make_plain(Value original) {
    ir::Body& body = emit_.body();
    const Value update = copier_.copy_of(original);
    const Value address = body.operand(update, 0);
    emit_.move_before(update);
    emit_.store(address, combine(emit_, procedure_.notes.updates.at(original.id).how,
                                 emit_.load(body.type(update), address), body.operand(update, 1)));
    body.remove(update);
  }

  // With the identity in place of the old value, what would be stored is the other operand.
  void make_atomic(Value original) {
    ir::Body& body = emit_.body();
    const fir::Update& update = procedure_.notes.updates.at(original.id);
    const Value load = copier_.copy_of(update.load);
    const Value store = copier_.copy_of(original);
    emit_.move_before(load);
    body.replace(load, identity(emit_, update.how, body.type(load)));
    const BlockId block = body.block_of(store);
    const BlockId rest = legalize::split_block_before(body, store);
    emit_.move_to_end(block);
    combine_atomically(emit_, update.how, body.operand(store, 0), body.operand(store, 1),
                       Ordering::monotonic);
    emit_.br(rest);
    body.remove(store);
  }

  Outline& outline_;
  const Nest& nest_;
  const Procedure& procedure_;
  const ir::Body& from_;
  Emitter& emit_;
  ir::Function& function_;
  opt::Copier copier_;
  tsl::robin_set<uint32_t> imported_;
  std::vector<Value> changed_updates_;
  std::vector<PartialArray> partial_arrays_;
  tsl::robin_map<uint32_t, Value> indices_;  // By header.
  std::vector<std::array<Value, kBounds>> bounds_;
};

Outline::Outline(const Nest& nest, Sharing sharing, std::string id)
    : nest_(nest),
      procedure_(nest.procedure),
      sharing_(std::move(sharing)),
      id_(std::move(id)),
      block_(procedure_, sharing_) {
  for (const Loop* loop : nest.loops)
    dimensions_.push_back({loop, block_.reserve(kBounds * kWord)});
  const auto fastest =
      dimensions_.begin() + static_cast<std::ptrdiff_t>(sharing_.fastest_dimension);
  std::rotate(fastest, fastest + 1, dimensions_.end());
  std::ranges::reverse(dimensions_);

  if (block_.result_bytes() != 0) {
    start_ = define(kStartSuffix, {kPointer, kPointer},
                    [&](Emitter& emit, ir::Function&) { block_.emit_start(emit); });
    merge_ = define(kMergeSuffix, {kPointer, kPointer, kPointer},
                    [&](Emitter& emit, ir::Function&) { block_.emit_merge(emit); });
  }
  work_ = define(kWorkSuffix, {kPointer, kPointer, kI64, kI64, kI64},
                 [&](Emitter& emit, ir::Function& function) { emit_work(emit, function); });
  if (nest.is_array_syntax()) return;
  run_ = define(".run", {kPointer, kPointer, kI64, kI64},
                [&](Emitter& emit, ir::Function& function) { emit_run(emit, function); });
}

ir::GlobalId Outline::define(std::string_view suffix, ir::List<ir::Type> parameters,
                             const std::function<void(Emitter&, ir::Function&)>& emit_body) {
  ir::Module& module = procedure_.module;
  const ir::GlobalId id =
      add_function(module, id_ + std::string(suffix), ir::Linkage::internal, ir::kVoid, parameters);
  ir::Function& function = *module.globals[id].function;
  Emitter emit(module, &function);
  emit.set_location(nest_.outer().location);
  emit_body(emit, function);
  emit.emit(Op::ret, ir::kVoid, {});
  emit.finish();
  function.body.resolve_replacements();
  opt::remove_unreachable_blocks(function.body, ir::Cfg(function.body));
  return id;
}

// On a GPU, neighbouring threads take neighbouring iterations.
void Outline::emit_work(Emitter& emit, ir::Function& function) {
  constexpr Value kFirst{2};
  constexpr Value kStride{3};
  constexpr Value kEnd{4};
  Iteration iteration(*this, emit, function, kResults, /*is_on_host=*/false);
  emit_loop(emit, kFirst, kStride, kEnd, [&](Value count) {
    if (dimensions_.size() == 1) return iteration.emit({count});
    // Dividing 64 bits is several times as slow.
    fir::Join join = emit.add_join(std::vector(dimensions_.size(), kI64));
    const BlockId wide = emit.continue_if(emit.compare(ir::Predicate::ult, kEnd, UINT32_MAX));
    emit.jump(join, fir::list_of(iteration.split(emit.resize(count, ir::kI32), 0)));
    emit.move_to_end(wide);
    emit.jump(join, fir::list_of(iteration.split(count, 0)));
    emit.seal(join);
    emit.move_to_end(join.block);
    iteration.emit(join.phis);
  });
}

// On the host, a thread's share is cut into rows along the fastest dimension.
void Outline::emit_run(Emitter& emit, ir::Function& function) {
  constexpr Value kFirst{2};
  constexpr Value kEnd{3};
  const Value bytes = emit.i64(block_.result_bytes());
  const Value own = emit.stack(ir::kI8, bytes, Block::kAlignment);
  if (start_) call_function(emit, procedure_.module, start_, {kBlock, own});
  Iteration iteration(*this, emit, function, own, /*is_on_host=*/true);
  const Value one = emit.i64(1);
  if (dimensions_.size() == 1) {
    iteration.emit_row(kFirst, kEnd, {});
  } else {
    const Value length = iteration.trips(0);
    const Value last_row = emit.binary(Op::udiv, emit.subtract(kEnd, one), length);
    emit_loop(emit, emit.binary(Op::udiv, kFirst, length), one, emit.add(last_row, one),
              [&](Value row) {
                const Value start = emit.multiply(row, length);
                iteration.emit_row(emit.binary(Op::smax, emit.subtract(kFirst, start), emit.i64(0)),
                                   emit.binary(Op::smin, emit.subtract(kEnd, start), length),
                                   iteration.split(row, 1));
              });
  }
  iteration.add_in_partial_arrays();
  if (start_) emit.transfer(Op::memcpy, kResults, own, bytes, kWord);
}

std::vector<ir::GlobalId> Outline::device_functions() const {
  return start_ ? std::vector{work_, start_, merge_} : std::vector{work_};
}

void Outline::describe(UnitLoop& loop, std::vector<fir::Shape>& shapes) const {
  loop.id = id_;
  loop.block_shape = shapes.size();
  shapes.push_back(block_.shape());
  loop.result_bytes = block_.result_bytes();
  loop.results = block_.results();
}

// A launch::Kernel.
ir::GlobalId Outline::add_record(RuntimeCalls& runtime, std::string_view where) const {
  ir::Module& module = procedure_.module;
  Emitter constants(module, nullptr);
  const auto address = [&](ir::GlobalId id) {
    return id ? constants.address(id) : constants.null();
  };
  const ir::Type type =
      module.layout.structure(std::array{kPointer, kPointer, kI64, kPointer, kPointer, kPointer});
  const Value record = constants.aggregate(
      type, {runtime.string(id_), runtime.string(where), constants.i64(block_.result_bytes()),
             address(merge_), address(run_), constants.null()});
  return add_variable(module, id_, record, false);
}

void Outline::insert_launch(RuntimeCalls& runtime, std::string_view where) const {
  ir::Body& body = procedure_.body;
  const Loop& outer = nest_.outer();
  const BlockId exit = procedure_.exit_of(outer);
  const BlockId before = body.block_of(outer.entry);
  const BlockId in_place = legalize::split_block_before(body, outer.entry);
  const BlockId otherwise = nest_.is_array_syntax() ? in_place : exit;
  Emitter emit = Emitter::resume(procedure_.module, procedure_.function);
  emit.move_to_end(before);
  emit.set_location(outer.location);
  const auto require = [&](Value condition) {
    const BlockId next = body.add_block();
    emit.cond_br(condition, next, otherwise);
    emit.move_to_end(next);
  };
  if (nest_.is_array_syntax()) require(runtime.is_active(emit));

  // Inner bounds are computed only if the outer loops run.
  const Hoister hoister = nest_.hoister();
  tsl::robin_map<const Loop*, std::array<Value, kBounds>> bounds;
  Value count = emit.i64(1);
  for (const Loop* loop : nest_.loops) {
    const auto bound = [&](Value value) { return emit.resize(hoister.hoist(emit, value), kI64); };
    bounds[loop] = {bound(loop->trips), bound(loop->lower), bound(loop->step)};
    require(emit.compare(ir::Predicate::sgt, bounds[loop][kTrips], 0));
    count = emit.multiply(count, bounds[loop][kTrips]);
  }
  const Value block = block_.fill(emit);
  for (const Dimension& dimension : dimensions_) {
    for (const Bound which : {kTrips, kLower, kStep})
      emit.store(emit.offset(block, dimension.offset + kWord * which),
                 bounds[dimension.loop][which]);
  }
  const Value has_run = runtime.call(emit, "launch", ir::kI32,
                                     {emit.address(add_record(runtime, where)), block, count});
  if (nest_.is_array_syntax()) require(emit.compare(ir::Predicate::ne, has_run, 0));
  block_.take_results(emit, block);
  emit.br(exit);
}

}  // namespace wk::offload
