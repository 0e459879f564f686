#include "offload/iteration.h"

#include <algorithm>

#include "legalize/edges.h"

namespace wk::offload {

Iteration::Iteration(const Nest& nest, const Sharing& sharing, Block& block,
                     std::span<const Dimension> dimensions, Emitter& emit, ir::Function& function,
                     Value results, bool is_on_host)
    : nest_(nest),
      sharing_(sharing),
      block_(block),
      dimensions_(dimensions),
      procedure_(nest.procedure),
      from_(procedure_.body),
      emit_(emit),
      function_(function),
      copier_(from_, emit.body()) {
  for (const Block::Slot& slot : block_.slots()) {
    const bool is_result = Block::is_result(slot);
    const Value own = is_result ? emit.offset(results, slot.offset)
                                : emit.stack(ir::kI8, emit.i64(slot.bytes), Block::kAlignment);
    if (!is_result) Block::copy_in(emit, slot, own, kBlockArgument);
    stand_in(slot.copy.variable, own);
  }
  for (const Copy& copy : sharing_.copies) {
    if (copy.kind != Copy::Kind::blank) continue;
    const int64_t bytes = *procedure_.known(procedure_.object_at(copy.variable)->bytes);
    stand_in(copy.variable, emit.stack(ir::kI8, emit.i64(bytes), Block::kAlignment));
  }
  for (const SharedReduction& reduction : sharing_.shared_reductions) {
    const bool is_own = is_on_host && reduction.variable;
    if (is_own) add_partial_array(reduction);
    for (const Value store : reduction.stores) {
      if ((from_.op(store) == Op::atomicrmw) == is_own) changed_updates_.push_back(store);
    }
  }
  for (const BlockId each : nest_.blocks) {
    for (const Value v : from_.instructions(each)) import_operands(v);
  }
  for (const Dimension& dimension : dimensions_) {
    const Loop& loop = *dimension.loop;
    const auto bound = [&](Bound which, Value original) {
      const std::optional<int64_t> known = procedure_.known(original);
      return known ? emit.i64(*known)
                   : emit.load(ir::kI64, emit.offset(kBlockArgument, dimension.offset_of(which)));
    };
    bounds_.push_back(
        {bound(kTrips, loop.trips), bound(kLower, loop.lower), bound(kStep, loop.step)});
  }
}

fir::Values Iteration::split(Value count, size_t first) const {
  fir::Values counts;
  for (size_t i = first; i + 1 < bounds_.size(); ++i) {
    const Value extent = emit_.resize(trips(i), emit_.type(count));
    const Value rest = emit_.binary(Op::udiv, count, extent);
    counts.push_back(emit_.binary(Op::sub, count, emit_.binary(Op::mul, rest, extent)));
    count = rest;
  }
  if (first < bounds_.size()) counts.push_back(count);
  for (Value& part : counts) part = emit_.resize(part, ir::kI64, /*is_signed=*/false);
  return counts;
}

void Iteration::emit(const fir::Values& counts) {
  for (size_t i = 0; i < counts.size(); ++i) {
    const Loop& loop = *dimensions_[i].loop;
    const Value index = emit_.add(bounds_[i][kLower], emit_.multiply(counts[i], bounds_[i][kStep]));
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
  widen_subscripts();
  for (const Value store : changed_updates_)
    from_.op(store) == Op::store ? make_atomic(store) : make_plain(store);
  emit_.move_to_end(next);
}

void Iteration::add_in_partial_arrays() {
  for (const PartialArray& array : partial_arrays_) {
    for_each_element(array, [&](Value offset) {
      const Value partial = emit_.load(array.element, emit_.offset(array.own, offset));
      combine_atomically(emit_, array.how, emit_.offset(array.shared, offset), partial,
                         Ordering::monotonic);
    });
  }
}

void Iteration::for_each_element(const PartialArray& array,
                                 const std::function<void(Value)>& visit) {
  emit_loop(emit_, emit_.i64(0), emit_.i64(emit_.layout().alloc_size(array.element)), array.bytes,
            visit);
}

void Iteration::add_partial_array(const SharedReduction& reduction) {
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

void Iteration::stand_in(Value original, Value own) {
  copier_.substitute(original, own);
  imported_.insert(original.id);
}

void Iteration::import_operands(Value v) {
  const bool is_phi = from_.op(v) == Op::phi;
  for (size_t i = 0; i < from_.operands(v).size(); ++i) {
    const Value operand = from_.operand(v, i);
    if (is_phi && !nest_.contains(from_.blocks(v)[i])) continue;
    if (!nest_.contains(from_.block_of(operand))) import(operand);
  }
}

// An address within an object is computed again, so that the runtime is told of the whole.
void Iteration::import(Value v) {
  if (from_.is_constant(v) || imported_.contains(v.id)) return;
  const bool is_derived = procedure_.object_at(v) == nullptr &&
                          (from_.op(v) == Op::ptr_add || procedure_.notes.bases.contains(v.id));
  if (is_derived || (procedure_.is_static_alloca(v) && nest_.is_private(procedure_.place_of(v))))
    return stand_in(v, copy_instruction(v));
  stand_in(v, emit_.load(from_.type(v), emit_.offset(kBlockArgument, block_.capture(v))));
}

Value Iteration::copy_instruction(Value v) {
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
void Iteration::straighten(BlockId next) {
  ir::Body& body = emit_.body();
  for (const Loop* loop : nest_.loops) {
    const BlockId header = copier_.copy_of(loop->header);
    const BlockId exit = loop == &nest_.outer() ? next : copier_.copy_of(procedure_.exit_of(*loop));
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
void Iteration::drop_outside_sources() {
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
Value Iteration::narrow(Value index, ir::Type type) {
  return type == ir::kI64 ? index : emit_.op(Op::trunc, type, {index}, 0, ir::Flag::nsw);
}

void Iteration::carry_notes() {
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

Value Iteration::widened(Value integer, int depth) {
  const ir::Body& body = emit_.body();
  const Op op = body.op(integer);
  if (depth == 0 || (op != Op::add && op != Op::sub) || !body.flags(integer).has(ir::Flag::nsw))
    return emit_.resize(integer, ir::kI64);
  const Value left = widened(body.operand(integer, 0), depth - 1);
  return emit_.binary(op, left, widened(body.operand(integer, 1), depth - 1), ir::Flag::nsw);
}

// `i + 1` is computed in 64 bits, as the index is. Left to itself, LLVM forgets that the index fits
// its variable, and extends each subscript on each trip.
void Iteration::widen_subscripts() {
  constexpr int kMaxTerms = 3;
  ir::Body& body = emit_.body();
  for (const BlockId block : nest_.blocks) {
    for (const Value v : body.instructions(copier_.copy_of(block))) {
      if (body.op(v) != Op::sext || body.type(v) != ir::kI64) continue;
      emit_.move_before(v);
      body.replace(v, widened(body.operand(v, 0), kMaxTerms));
    }
  }
}

// A sum can then be vectorized.
void Iteration::allow_any_order() {
  ir::Body& body = emit_.body();
  for (const Copy& copy : sharing_.copies) {
    if (copy.kind != Copy::Kind::reduced) continue;
    for (const Usage::Write& write : nest_.usage_of(procedure_.place_of(copy.variable))->writes) {
      const Value sum = from_.operand(write.instruction, 1);
      if (procedure_.notes.updates.contains(write.instruction.id) && from_.op(sum) == Op::fadd)
        body.set_flags(copier_.copy_of(sum), from_.flags(sum) | ir::Flag::reassoc);
    }
  }
}

void Iteration::make_plain(Value original) {
  ir::Body& body = emit_.body();
  const Value update = copier_.copy_of(original);
  const Value address = body.operand(update, 0);
  emit_.move_before(update);
  emit_.store(address, combine(emit_, procedure_.notes.updates.at(original.id).how,
                               emit_.load(body.type(update), address), body.operand(update, 1)));
  body.remove(update);
}

// With the identity in place of the old value, what would be stored is the other operand.
void Iteration::make_atomic(Value original) {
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

}  // namespace wk::offload
