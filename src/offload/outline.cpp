#include "offload/outline.h"

#include <algorithm>

#include "legalize/edges.h"
#include "opt/duplicate.h"

namespace wk::offload {
namespace {

using ir::kI64;

constexpr Value kResults{1};
constexpr int64_t kWord = 8;

}  // namespace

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
  Iteration iteration(nest_, sharing_, block_, dimensions_, emit, function, kResults,
                      /*is_on_host=*/false);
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
  if (start_) call_function(emit, procedure_.module, start_, {kBlockArgument, own});
  Iteration iteration(nest_, sharing_, block_, dimensions_, emit, function, own,
                      /*is_on_host=*/true);
  const Value one = emit.i64(1);
  if (dimensions_.size() == 1) {
    emit_loop(emit, kFirst, one, kEnd, [&](Value count) { iteration.emit({count}); });
  } else {
    const Value length = iteration.trips(0);
    const Value last_row = emit.binary(Op::udiv, emit.subtract(kEnd, one), length);
    emit_loop(
        emit, emit.binary(Op::udiv, kFirst, length), one, emit.add(last_row, one), [&](Value row) {
          const Value start = emit.multiply(row, length);
          fir::Values counts = iteration.split(row, 1);
          counts.insert(counts.begin(), Value{});
          emit_loop(emit, emit.binary(Op::smax, emit.subtract(kFirst, start), emit.i64(0)), one,
                    emit.binary(Op::smin, emit.subtract(kEnd, start), length), [&](Value count) {
                      counts[0] = count;
                      iteration.emit(counts);
                    });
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
      emit.store(emit.offset(block, dimension.offset_of(which)), bounds[dimension.loop][which]);
  }
  const Value has_run = runtime.call(emit, "launch", ir::kI32,
                                     {emit.address(add_record(runtime, where)), block, count});
  if (nest_.is_array_syntax()) require(emit.compare(ir::Predicate::ne, has_run, 0));
  block_.take_results(emit, block);
  emit.br(exit);
}

}  // namespace wk::offload
