// The SSA form of one function.
//
// Arguments, constants and instructions are all records in one array, so a side table is a dense
// array over values. A block is a doubly linked list of records. There are no use lists: a pass
// calls replace() as it goes and resolve_replacements() once.
#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "ir/op.h"
#include "ir/type.h"
#include "support/arena.h"
#include "support/error.h"
#include "support/index.h"

namespace wk::ir {

using Value = Index<struct ValueTag>;
using BlockId = Index<struct BlockTag>;
using GlobalId = Index<struct GlobalTag>;

// A parameter type that takes a braced list or any contiguous container.
template <class T>
struct List : std::span<const T> {
  using std::span<const T>::span;
  // NOLINTBEGIN(google-explicit-constructor)
  List(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}
  List(std::span<const T> items) : std::span<const T>(items) {}
  // NOLINTEND(google-explicit-constructor)
};

class Body {
 public:
  static constexpr BlockId kEntry{0};

  // Empties the body and keeps its storage.
  void clear();
  void reserve(size_t values) { records_.reserve(values); }

  // Reading values. Spans stay valid while the body grows.

  uint32_t value_count() const { return records_.size(); }
  Op op(Value v) const { return records_[v].op; }
  Type type(Value v) const { return records_[v].type; }
  Flags flags(Value v) const { return records_[v].flags; }
  uint64_t imm(Value v) const { return records_[v].imm; }
  Location location(Value v) const { return records_[v].location; }
  BlockId block_of(Value v) const { return records_[v].block; }
  Value operand(Value v, unsigned index) const { return records_[v].operands[index]; }
  std::span<const Value> operands(Value v) const {
    return {records_[v].operands, records_[v].count};
  }
  std::span<Value> operands(Value v) { return {records_[v].operands, records_[v].count}; }
  // A phi's predecessors, one for each operand, or a terminator's successors.
  std::span<BlockId> blocks(Value v) { return block_list(v); }
  std::span<const BlockId> blocks(Value v) const { return block_list(v); }
  std::span<const uint8_t> bytes(Value data) const {
    return {std::bit_cast<const uint8_t*>(imm(data)) + sizeof(uint64_t),
            *std::bit_cast<const uint64_t*>(imm(data))};
  }

  bool is_constant(Value v) const { return flags(v).has(Flag::constant); }
  bool is_constant(Value v, uint64_t bits) const { return op(v) == Op::constant && imm(v) == bits; }
  Predicate predicate(Value v) const { return static_cast<Predicate>(imm(v)); }
  MemoryAccess access(Value v) const { return std::bit_cast<MemoryAccess>(imm(v)); }
  Allocation allocation(Value v) const { return std::bit_cast<Allocation>(imm(v)); }
  GlobalId global(Value v) const { return {static_cast<uint32_t>(imm(v))}; }
  // Whether the instruction must run even if nothing uses its result.
  bool has_effects(Value v) const {
    return traits(op(v)).has_any({Trait::writes_memory, Trait::terminator}) ||
           (op(v) == Op::load && !access(v).is_simple());
  }

  // Making values. The arguments come first, so argument i is Value{i}.

  Value add_argument(Type type, Location location = {}) {
    return create(Op::argument, type, {}, argument_count_++, {}, location);
  }
  uint32_t argument_count() const { return argument_count_; }

  // Constants without operands are interned, `data` apart: equal ones are the same value.
  Value constant(Type type, uint64_t bits);
  Value zero(Type type);  // A `constant` if the type allows.
  Value undef(Type type) { return intern(Op::undef, type, 0); }
  Value global_address(Type type, GlobalId global) {
    return intern(Op::global_address, type, global.id);
  }
  Value data(Type type, std::span<const uint8_t> bytes);

  // The new record is in no block yet.
  Value create(Op op, Type type, List<Value> operands, uint64_t imm = 0, Flags flags = {},
               Location location = {}) {
    return records_.add({op, flags, type, static_cast<uint32_t>(operands.size()), location,
                         arena_.copy<Value>(operands).data(), imm});
  }

  // Changing values.

  void set_op(Value v, Op op) { records_[v].op = op; }
  void set_type(Value v, Type type) { records_[v].type = type; }
  void set_flags(Value v, Flags flags) { records_[v].flags = flags; }
  void set_imm(Value v, uint64_t imm) { records_[v].imm = imm; }
  void set_operands(Value v, List<Value> operands);
  void set_blocks(Value v, List<BlockId> blocks);
  // Keeps the first `count` inputs.
  void shorten_phi(Value phi, uint32_t count) {
    records_[phi].count = std::bit_cast<BlockId*>(imm(phi))->id = count;
  }

  // Takes `old` out of its block. Its users see `replacement` after resolve_replacements().
  void replace(Value old, Value replacement);
  Value resolved(Value v) const {
    while (op(v) == Op::forwarded) v = {static_cast<uint32_t>(imm(v))};
    return v;
  }
  void resolve_replacements();
  // If most records are no longer needed, drops those. The rest keep their order, not their
  // numbers.
  void compact();

  // Blocks. An empty block is a deleted one.

  uint32_t block_count() const { return blocks_.size(); }
  BlockId add_block() { return blocks_.add({}); }
  Value first(BlockId block) const { return blocks_[block].first; }
  Value terminator(BlockId block) const { return blocks_[block].last; }
  Value next(Value v) const { return records_[v].next; }
  Value previous(Value v) const { return records_[v].previous; }
  std::span<const BlockId> successors(BlockId block) const { return blocks(terminator(block)); }

  // Before `position`, or at the block's end if there is none.
  void insert(Value v, BlockId block, Value position = {}) {
    Record& record = records_[v];
    Value& before = position ? records_[position].previous : blocks_[block].last;
    record.block = block;
    record.previous = before;
    record.next = position;
    (before ? records_[before].next : blocks_[block].first) = v;
    before = v;
  }
  void remove(Value v);

  // A loop over these may remove the current instruction, or insert before it.
  class Instructions {
   public:
    Instructions(const Body& body, Value start) : body_(&body) { move_to(start); }
    Instructions begin() const { return *this; }
    static std::nullptr_t end() { return nullptr; }
    bool operator!=(std::nullptr_t) const { return static_cast<bool>(current_); }
    Value operator*() const { return current_; }
    void operator++() { move_to(next_); }

   private:
    void move_to(Value v) {
      current_ = v;
      if (v) next_ = body_->next(v);
    }

    const Body* body_;
    Value current_;
    Value next_;
  };
  Instructions instructions(BlockId block) const { return {*this, first(block)}; }

 private:
  struct Record {
    Op op;
    Flags flags;
    Type type;
    uint32_t count;
    Location location;
    Value* operands;
    uint64_t imm;  // Of a phi, a terminator or data: points to a length, which the items follow.
    Value previous;
    Value next;
    BlockId block;
  };

  struct Block {
    Value first;
    Value last;
  };

  struct Interned {
    Value value;
    uint32_t hash = 0;
  };

  std::span<BlockId> block_list(Value v) const {
    auto* list = std::bit_cast<BlockId*>(imm(v));
    return list == nullptr ? std::span<BlockId>() : std::span(list + 1, list->id);
  }
  Value intern(Op op, Type type, uint64_t imm);

  Table<Value, Record> records_;
  Table<BlockId, Block> blocks_;
  std::vector<Interned> interned_;  // Open addressing.
  uint32_t interned_count_ = 0;
  uint32_t argument_count_ = 0;
  Arena arena_;
};

}  // namespace wk::ir
