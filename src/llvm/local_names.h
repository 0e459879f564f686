// The values and labels of the function being read. Either may be used before its definition.
#pragma once

#include <vector>

#include "llvm/name_table.h"
#include "llvm/rules.h"

namespace wk::llvm {

class LocalNames {
 public:
  LocalNames(const Cursor& in, const ir::Layout& layout) : layout_(layout), entries_(in) {}

  void start(ir::Body& body);
  // The name of a value or a block that is written without one.
  Name next_name(Location location) const { return {{}, next_number_, location}; }

  ir::Value use_value(const Name& name, ir::Type type) {
    const Entry& entry = entries_[name];
    const bool is_match = entry.function == function_ && entry.type == type;
    return is_match ? ir::Value{entry.id} : use_new_value(name, type);
  }
  void define_value(const Name& name, ir::Value value);

  // Blocks are numbered in the order of the text. So until finish(), lists of blocks hold these
  // stand-ins, and `owner` is the phi or terminator that has such a list.
  ir::BlockId use_label(const Name& name);
  void note_block_list(ir::Value owner) { block_lists_.push_back(owner); }
  ir::BlockId define_label(const Name& name);

  void finish();

 private:
  // Numbered entries are never cleared: one from another function counts as absent.
  struct Entry {
    uint32_t function : 31 = 0;
    uint32_t is_defined : 1 = 0;
    uint32_t id = 0;  // A Value, or an index into labels_.
    ir::Type type;    // Void for a label.
  };

  struct Label {
    Name first_use;
    ir::BlockId block;
  };

  ir::Value use_new_value(const Name& name, ir::Type type);
  void claim(const Name& name, const Entry& entry, ir::Type type);
  [[noreturn]] void fail_mismatch(const Name& name, ir::Type actual, ir::Type wanted) const;

  const ir::Layout& layout_;
  ir::Body* body_ = nullptr;
  NameTable<Entry> entries_;
  uint32_t function_ = 0;
  uint32_t next_number_ = 0;
  std::vector<Name> early_uses_;
  std::vector<Label> labels_;
  std::vector<ir::Value> block_lists_;
  RepeatedPredecessors repeats_;
};

}  // namespace wk::llvm
