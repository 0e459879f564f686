#include "ir/body.h"

#include <algorithm>
#include <cstring>

namespace wk::ir {
namespace {

constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// Numbers that are near each other get hashes that are, and so share cache lines.
uint32_t hash_of(Op op, Type type, uint64_t imm) {
  constexpr unsigned kNearBits = 22;
  const uint64_t head = uint64_t{type.raw()} << 8 | static_cast<uint8_t>(op);
  const uint64_t far = (imm >> kNearBits ^ head * kGoldenRatio) * kGoldenRatio;
  return ((far ^ far >> 32) * kGoldenRatio >> 32) + imm % (1 << kNearBits);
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
  const auto probe = [this](uint32_t hash, auto is_match) -> Interned& {
    // A whole run of numbers may be in the way, so each takes long steps of its own.
    for (uint32_t i = hash;; i += hash * kGoldenRatio >> 32 | 1) {
      Interned& slot = interned_[i & (interned_.size() - 1)];
      if (!slot.value || (slot.hash == hash && is_match(records_[slot.value]))) return slot;
    }
  };
  if (size_t{2} * interned_count_ >= interned_.size()) {
    const size_t size = std::max<size_t>(64, 4 * interned_.size());
    for (const Interned& old : std::exchange(interned_, std::vector<Interned>(size))) {
      if (old.value) probe(old.hash, [](const Record&) { return false; }) = old;
    }
  }
  const uint32_t hash = hash_of(op, type, imm);
  Interned& slot = probe(hash, [&](const Record& record) {
    return record.imm == imm && record.type == type && record.op == op;
  });
  if (!slot.value) {
    slot = {create(op, type, {}, imm, Flag::constant), hash};
    ++interned_count_;
  }
  return slot.value;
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

void Body::compact() {
  const auto is_needed = [](const Record& record) {
    return record.block || record.op == Op::argument || record.flags.has(Flag::constant);
  };
  if (2 * std::ranges::count_if(records_, is_needed) > value_count()) return;
  Table<Value, Value> moved(value_count());
  for (Value v{0}; v.id < value_count(); ++v.id) {
    if (!is_needed(records_[v])) continue;
    moved[v] = v;
    // Unreachable code may name what has been removed.
    for (const Value operand : operands(v)) moved[operand] = operand;
  }
  Value end{0};
  for (Value& place : moved) {
    if (!place) continue;
    records_[end] = records_[place];
    place.id = end.id++;
  }
  records_.resize(end.id);
  const auto follow = [&moved](Value& v) {
    if (v) v = moved[v];
  };
  for (Record& record : records_) {
    if (!is_needed(record)) record = {.op = Op::undef, .type = record.type};
    for (Value& operand : std::span(record.operands, record.count)) operand = moved[operand];
    if (!record.block) continue;
    follow(record.previous);
    follow(record.next);
  }
  for (Block& block : blocks_) {
    follow(block.first);
    follow(block.last);
  }
  for (Interned& slot : interned_) follow(slot.value);
}

}  // namespace wk::ir
