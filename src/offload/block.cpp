#include "offload/block.h"

#include <algorithm>

namespace wk::offload {
namespace {

constexpr uint64_t kWord = 8;

// A scalar is copied as a value, which keeps it in a register.
void copy_slot(Emitter& emit, const Block::Slot& slot, Value to, Value from) {
  if (slot.bytes == emit.layout().alloc_size(slot.unit))
    return emit.store(to, emit.load(slot.unit, from));
  emit.transfer(Op::memcpy, to, from, emit.i64(slot.bytes), emit.layout().alignment(slot.unit));
}

// Calls `visit(offset)` for each unit of the slot.
void for_each_unit(Emitter& emit, const Block::Slot& slot,
                   const std::function<void(Value)>& visit) {
  const uint64_t size = emit.layout().alloc_size(slot.unit);
  if (size == slot.bytes) return visit(emit.i64(0));
  emit_loop(emit, emit.i64(0), emit.i64(size), emit.i64(slot.bytes), visit);
}

// Calls `visit(offset, value)` for each unit of the slot that differs from what the block has.
void for_each_change(Emitter& emit, const Block::Slot& slot, Value block, Value results,
                     const std::function<void(Value, Value)>& visit) {
  for_each_unit(emit, slot, [&](Value offset) {
    const auto unit_in = [&](Value area) {
      return emit.load(slot.unit, emit.offset(emit.offset(area, slot.offset), offset));
    };
    const Value now = unit_in(results);
    const BlockId next = emit.continue_if(emit.compare(ir::Predicate::ne, now, unit_in(block)));
    visit(offset, now);
    emit.br(next);
    emit.move_to_end(next);
  });
}

}  // namespace

void emit_loop(Emitter& emit, Value first, Value step, Value end,
               const std::function<void(Value)>& body) {
  fir::Join head = emit.start_loop({first});
  const BlockId exit = emit.continue_if(emit.compare(ir::Predicate::slt, head.phis[0], end));
  body(head.phis[0]);
  emit.end_loop(head, {emit.add(head.phis[0], step)}, exit);
}

Block::Block(const Procedure& procedure, const Sharing& sharing) : procedure_(procedure) {
  const ir::Layout& layout = procedure.module.layout;
  for (const Copy& copy : sharing.copies) {
    if (copy.kind == Copy::Kind::blank) continue;
    const Object& object = *procedure.object_at(copy.variable);
    Slot slot{copy, 0, static_cast<uint64_t>(*procedure.known(object.bytes)), object.element};
    // Members of a record may be written by different iterations, so those are merged by bytes.
    if (copy.kind == Copy::Kind::changed) {
      const bool is_record = object.element.is_aggregate() && !object.flags.has(ObjectFlag::scalar);
      slot.unit =
          ir::Type::integer(is_record ? 8 : 8 * std::min(layout.alignment(slot.unit), kWord));
    }
    slots_.push_back(slot);
  }
  const auto place = [&](bool results) {
    for (Slot& slot : slots_) {
      if (is_result(slot) != results) continue;
      bytes_ = align_up(bytes_, layout.alignment(procedure.object_at(slot.copy.variable)->element));
      slot.offset = std::exchange(bytes_, bytes_ + slot.bytes);
    }
  };
  place(true);
  const bool needs_16 = std::ranges::any_of(slots_, [&](const Slot& slot) {
    return layout.alignment(procedure.object_at(slot.copy.variable)->element) > kWord;
  });
  result_bytes_ = align_up(bytes_, needs_16 ? kAlignment : kWord);
  bytes_ = 2 * result_bytes_;
  place(false);
}

std::vector<launch::Result> Block::results() const {
  std::vector<launch::Result> results;
  for (const Slot& slot : slots_) {
    if (slot.copy.kind != Copy::Kind::reduced) continue;
    const ir::Type part =
        slot.unit.is_aggregate() ? procedure_.module.layout.member(slot.unit, 0) : slot.unit;
    results.push_back({procedure_.name_of(procedure_.place_of(slot.copy.variable)), slot.offset,
                       slot.bytes, floats_in(part)});
  }
  return results;
}

uint8_t floats_in(ir::Type type) {
  return type.element() == ir::kF32   ? launch::kSingles
         : type.element() == ir::kF64 ? launch::kDoubles
                                      : launch::kNoFloats;
}

uint64_t Block::reserve(uint64_t bytes) {
  bytes_ = align_up(bytes_, bytes > kWord ? kAlignment : kWord);
  return std::exchange(bytes_, bytes_ + bytes);
}

uint64_t Block::capture(Value value) {
  const auto [entry, is_new] = captures_.try_emplace(value.id);
  const ir::Type type = procedure_.body.type(value);
  if (is_new)
    entry->second =
        reserve(type.is_pointer() ? 2 * kWord : procedure_.module.layout.alloc_size(type));
  return entry->second;
}

fir::Shape Block::shape() const {
  fir::Shape shape{.bytes = bytes_, .has_addresses = true};
  for (const auto& [id, offset] : captures_) {
    const Object* object = procedure_.object_at({id});
    if (object == nullptr) continue;
    const bool is_known = static_cast<bool>(object->bytes);
    shape.links.push_back({offset, is_known ? fir::Shape::Kind::sized : fir::Shape::Kind::reference,
                           object->shape, 0, object->flags.has(ObjectFlag::plain),
                           procedure_.name_of(object->flags.has(ObjectFlag::descriptor)
                                                  ? procedure_.data_of({id})
                                                  : procedure_.place_of({id}))});
  }
  return shape;
}

Value Block::fill(Emitter& emit) const {
  const Value block = emit.stack(ir::kI8, emit.i64(std::max(bytes_, kWord)), kAlignment);
  for (const Slot& slot : slots_)
    copy_slot(emit, slot, emit.offset(block, slot.offset), slot.copy.variable);
  for (const auto& [id, offset] : captures_) {
    emit.store(emit.offset(block, offset), procedure_.to_hand_over(emit, {id}));
    if (const Object* object = procedure_.object_at({id}); object != nullptr && object->bytes)
      emit.store(emit.offset(block, offset + kWord), object->bytes);
  }
  return block;
}

// A dummy argument may be a constant, so only what has changed is written.
void Block::take_results(Emitter& emit, Value block) const {
  const Value results = emit.offset(block, result_bytes_);
  for (const Slot& slot : slots_) {
    const Value variable = slot.copy.variable;
    if (slot.copy.kind == Copy::Kind::changed && !procedure_.is_static_alloca(variable)) {
      for_each_change(emit, slot, block, results,
                      [&](Value at, Value now) { emit.store(emit.offset(variable, at), now); });
    } else if (is_result(slot)) {
      copy_slot(emit, slot, variable, emit.offset(results, slot.offset));
    }
  }
}

// MAX and MIN start from the variable's value, so that a NaN in it is treated as in order.
void Block::emit_start(Emitter& emit) const {
  constexpr Value kBlock{0};
  constexpr Value kResults{1};
  for (const Slot& slot : slots_) {
    if (!is_result(slot)) continue;
    const Value own = emit.offset(kResults, slot.offset);
    if (slot.copy.kind == Copy::Kind::changed || is_idempotent(slot.copy.how)) {
      copy_slot(emit, slot, own, emit.offset(kBlock, slot.offset));
    } else {
      for_each_unit(emit, slot, [&](Value at) {
        emit.store(emit.offset(own, at), identity(emit, slot.copy.how, slot.unit));
      });
    }
  }
}

void Block::emit_merge(Emitter& emit) const {
  constexpr Value kBlock{0};
  constexpr Value kInto{1};
  constexpr Value kFrom{2};
  for (const Slot& slot : slots_) {
    const Value into = emit.offset(kInto, slot.offset);
    if (slot.copy.kind == Copy::Kind::changed) {
      for_each_change(emit, slot, kBlock, kFrom,
                      [&](Value at, Value now) { emit.store(emit.offset(into, at), now); });
    } else if (is_result(slot)) {
      for_each_unit(emit, slot, [&](Value at) {
        const Value from = emit.load(slot.unit, emit.offset(emit.offset(kFrom, slot.offset), at));
        const Value total = emit.offset(into, at);
        emit.store(total, combine(emit, slot.copy.how, emit.load(slot.unit, total), from));
      });
    }
  }
}

void Block::copy_in(Emitter& emit, const Slot& slot, Value to, Value block) {
  copy_slot(emit, slot, to, emit.offset(block, slot.offset));
}

}  // namespace wk::offload
