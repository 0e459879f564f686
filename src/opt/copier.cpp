#include "opt/copier.h"

namespace wk::opt {

using ir::BlockId;
using ir::Op;
using ir::Value;

void Copier::forget(std::span<const BlockId> blocks) {
  for (const BlockId block : blocks) {
    blocks_[block] = {};
    for (const Value v : from_.instructions(block)) values_[v] = {};
  }
}

Value Copier::copy_of(Value original) {
  if (original.id < values_.size() && values_[original]) return values_[original];
  if (&from_ == &to_) return original;
  const ir::Type type = from_.type(original);
  Value& copy = values_[original];
  switch (from_.op(original)) {
    case Op::constant: return copy = to_.constant(type, from_.imm(original));
    case Op::zero: return copy = to_.zero(type);
    case Op::undef: return copy = to_.undef(type);
    case Op::global_address: return copy = to_.global_address(type, from_.global(original));
    case Op::data: return copy = to_.data(type, from_.bytes(original));
    default:
      copy = to_.create(from_.op(original), type, from_.operands(original), from_.imm(original),
                        from_.flags(original), from_.location(original));
      for (Value& operand : to_.operands(copy)) operand = copy_of(operand);
      return copy;
  }
}

void Copier::copy(std::span<const BlockId> blocks) {
  for (const BlockId block : blocks) {
    blocks_[block] = to_.add_block();
    for (const Value v : from_.instructions(block)) {
      if (values_[v]) continue;
      values_[v] = to_.create(from_.op(v), from_.type(v), from_.operands(v), from_.imm(v),
                              from_.flags(v), from_.location(v));
      to_.insert(values_[v], blocks_[block]);
    }
  }
  for (const BlockId block : blocks) {
    for (const Value v : to_.instructions(blocks_[block])) {
      for (Value& operand : to_.operands(v)) operand = copy_of(operand);
      if (to_.op(v) != Op::phi && !traits(to_.op(v)).has(ir::Trait::terminator)) continue;
      to_.set_blocks(v, to_.blocks(v));
      for (BlockId& target : to_.blocks(v)) target = copy_of(target);
    }
  }
}

}  // namespace wk::opt
