// Inserts new instructions at one place in a body.
#pragma once

#include "ir/body.h"

namespace wk::ir {

class Builder {
 public:
  explicit Builder(Body& body) : body_(&body) {}

  Body& body() const { return *body_; }
  BlockId block() const { return block_; }
  Location location() const { return location_; }
  void set_location(Location location) { location_ = location; }
  void move_to_end(BlockId block) {
    block_ = block;
    position_ = {};
  }
  // New instructions take over the location of `position` too.
  void move_before(Value position) {
    block_ = body_->block_of(position);
    position_ = position;
    location_ = body_->location(position);
  }

  Value emit(Op op, Type type, List<Value> operands, uint64_t imm = 0, Flags flags = {}) {
    const Value v = body_->create(op, type, operands, imm, flags, location_);
    body_->insert(v, block_, position_);
    return v;
  }
  // A phi or a terminator.
  Value emit_with_blocks(Op op, Type type, List<Value> operands, List<BlockId> blocks) {
    const Value v = emit(op, type, operands);
    body_->set_blocks(v, blocks);
    return v;
  }
  Value br(BlockId target) { return emit_with_blocks(Op::br, kVoid, {}, {target}); }
  Value cond_br(Value condition, BlockId if_true, BlockId if_false) {
    return emit_with_blocks(Op::cond_br, kVoid, {condition}, {if_true, if_false});
  }

 private:
  Body* body_;
  BlockId block_;
  Value position_;
  Location location_;
};

}  // namespace wk::ir
