#include "ir/body.h"

#include <algorithm>
#include <cstring>

namespace wk::ir {
namespace {

constexpr size_t kGroup = 16;

size_t hash(Op op, Type type, uint64_t imm) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const uint64_t head = uint64_t{type.raw()} << 8 | static_cast<uint8_t>(op);
  // Neighbouring numbers share a cache line.
  const uint64_t group = imm / kGroup;
  return (((group ^ (group >> 32) ^ head * kGoldenRatio) * kGoldenRatio) >> 32) + imm % kGroup;
}

}  // namespace

void Body::clear() {
  records_.clear();
  blocks_.clear();
  interned_.clear();
  interned_count_ = 0;
  argument_count_ = 0;
  arena_.reset();
}

Value Body::constant(Type type, uint64_t bits) {
  return intern(Op::constant, type, type.is_pointer() ? bits : bits & low_bits(type.width()));
}

Value Body::zero(Type type) {
  const bool is_small_scalar =
      !type.is_aggregate() && !type.is_vector() && (type.is_pointer() || type.width() <= 64);
  return intern(is_small_scalar ? Op::constant : Op::zero, type, 0);
}

Value Body::data(Type type, std::span<const uint8_t> bytes) {
  const uint64_t size = bytes.size();
  uint8_t* stored = arena_.allocate<uint8_t>(sizeof size + size).data();
  std::memcpy(stored, &size, sizeof size);
  std::ranges::copy(bytes, stored + sizeof size);
  return create(Op::data, type, {}, std::bit_cast<uint64_t>(stored), Flag::constant);
}

Value Body::intern(Op op, Type type, uint64_t imm) {
  const auto slot_for = [this](Op op, Type type, uint64_t imm) -> Value& {
    for (size_t i = hash(op, type, imm);; i += kGroup + 1) {
      Value& slot = interned_[i & (interned_.size() - 1)];
      if (!slot) return slot;
      const Record& record = records_[slot];
      if (record.imm == imm && record.type == type && record.op == op) return slot;
    }
  };
  if (size_t{2} * interned_count_ >= interned_.size()) {
    const std::vector<Value> old = interned_;
    interned_.assign(std::max<size_t>(64, 4 * old.size()), Value{});
    for (const Value v : old) {
      if (v) slot_for(records_[v].op, records_[v].type, records_[v].imm) = v;
    }
  }
  Value& slot = slot_for(op, type, imm);
  if (!slot) {
    slot = create(op, type, {}, imm, Flag::constant);
    ++interned_count_;
  }
  return slot;
}

void Body::set_operands(Value v, List<Value> operands) {
  records_[v].operands = arena_.copy<Value>(operands).data();
  records_[v].count = operands.size();
}

void Body::set_blocks(Value v, List<BlockId> blocks) {
  const std::span<BlockId> list = arena_.allocate<BlockId>(1 + blocks.size());
  list[0].id = blocks.size();
  std::ranges::copy(blocks, list.begin() + 1);
  records_[v].imm = std::bit_cast<uint64_t>(list.data());
}

void Body::remove(Value v) {
  Record& record = records_[v];
  (record.previous ? records_[record.previous].next : blocks_[record.block].first) = record.next;
  (record.next ? records_[record.next].previous : blocks_[record.block].last) = record.previous;
  record.block = {};
}

void Body::replace(Value old, Value replacement) {
  if (block_of(old)) remove(old);
  Record& record = records_[old];
  record.op = Op::forwarded;
  record.count = 0;
  record.imm = replacement.id;
}

void Body::resolve_replacements() {
  for (const Record& record : records_) {
    for (Value& operand : std::span(record.operands, record.count)) {
      if (op(operand) != Op::forwarded) continue;
      // Shortening each chain keeps the sweep linear.
      const Value end = resolved(operand);
      for (Value link = operand; link != end;) {
        link.id = std::exchange(records_[link].imm, end.id);
      }
      operand = end;
    }
  }
}

}  // namespace wk::ir
