// Makes the records that stand for one LLVM instruction or one constant expression.
#pragma once

#include "ir/module.h"

namespace wk::llvm {

// The flags that `op` can have. A call can have those of any float operation.
ir::Flags allowed_flags(ir::Op op);

class Emitter {
 public:
  // Without a block it makes constant expressions.
  Emitter(ir::Layout& layout, ir::Body& body, ir::BlockId block, Location location)
      : layout_(&layout), body_(&body), block_(block), location_(location) {}

  ir::Layout& layout() const { return *layout_; }
  ir::Body& body() const { return *body_; }
  Location location() const { return location_; }
  bool is_constant() const { return !block_; }

  ir::Value emit(ir::Op op, ir::Type type, ir::List<ir::Value> operands, uint64_t imm = 0,
                 ir::Flags flags = {}) const {
    flags.set(ir::Flag::constant, is_constant());
    const ir::Value v = body_->create(op, type, operands, imm, flags, location_);
    if (block_) body_->insert(v, block_);
    return v;
  }
  // The result has the type of the first operand.
  ir::Value binary(ir::Op op, ir::Value a, ir::Value b, ir::Flags flags = {}) const {
    return emit(op, body_->type(a), {a, b}, 0, flags);
  }
  ir::Value compare(ir::Predicate predicate, ir::Value a, ir::Value b, ir::Flags flags = {}) const;
  ir::Value access(ir::Op op, ir::Type type, ir::List<ir::Value> operands,
                   ir::MemoryAccess access) const {
    return emit(op, type, operands, std::bit_cast<uint64_t>(access));
  }

  ir::Value splat(ir::Value scalar, unsigned lanes) const;
  // An integer, or a vector of equal ones, of up to 64 bits each.
  ir::Value integer(ir::Type type, uint64_t bits) const;
  ir::Value pair(ir::Value first, ir::Value second) const;
  ir::Value extract(ir::Value aggregate, uint64_t index) const;
  uint64_t checked_member(ir::Type aggregate, uint64_t index, Location location) const;
  ir::Value cast(ir::Op op, ir::Type type, ir::Value source, ir::Flags flags = {}) const;
  // A select, or an operation on a vector's elements.
  ir::Value pick(ir::Op op, ir::List<ir::Value> operands, ir::Flags flags = {}) const;
  ir::Value allocate(ir::Type element, ir::Value count, uint64_t alignment,
                     AddressSpace space) const;
  ir::Value compare_exchange(ir::Value pointer, ir::Value expected, ir::Value desired,
                             ir::MemoryAccess access) const;

 private:
  ir::Layout* layout_;
  ir::Body* body_;
  ir::BlockId block_;
  Location location_;
};

// Turns a getelementptr into ptr_adds, one index at a time. Neighbouring constant indices become
// one offset. The order is kept, because the flags speak of every step.
class AddressEmitter {
 public:
  AddressEmitter(const Emitter& out, ir::Value base, ir::Type source, ir::Flags flags);

  void add_index(ir::Value index, Location location);
  ir::Value finish();

 private:
  void add_scaled(ir::Value index, uint64_t scale);

  const Emitter& out_;
  ir::Value address_;
  ir::Type indexed_;
  ir::Flags flags_;
  uint64_t offset_ = 0;  // Not yet added to the address.
  bool is_first_ = true;
};

}  // namespace wk::llvm
