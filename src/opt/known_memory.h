// What each pointer is known to point at, during a walk of the blocks in reverse post-order.
//
// LDS, scratch and global memory each have a version, which is new after each possible write. A
// load finds an earlier access through its pointer, and checks the stores that have come since.
#pragma once

#include <array>

#include "analysis/alias.h"
#include "ir/cfg.h"

namespace wk::opt {

class KnownMemory {
 public:
  KnownMemory(const ir::Module& module, const ir::Function& function, const ir::Cfg& cfg)
      : body_(function.body), cfg_(cfg), aliases_(module, function), at_end_(body_.block_count()) {
    writes_.reserve(size_t{2} * body_.block_count() + 16);
  }

  void enter(ir::BlockId block);
  // Gives a load's value, if an earlier access has it.
  ir::Value visit(ir::Value v);
  void leave(ir::BlockId block) { at_end_[block] = versions_; }

 private:
  // Positions in `writes_`. The last changes with any of them, for flat pointers.
  using Versions = std::array<uint32_t, 4>;
  struct Write {
    ir::Value store;  // None if anything may have changed.
    Versions before{};
  };
  struct Content {
    ir::Value value;
    ir::BlockId block;
    uint32_t version = 0;
  };

  uint32_t add_write(ir::Value store);
  bool is_unchanged(ir::Value load, size_t memory, uint32_t since);

  const ir::Body& body_;
  const ir::Cfg& cfg_;
  analysis::Aliases aliases_;
  Table<ir::BlockId, std::optional<Versions>> at_end_;
  Table<ir::Value, Content> contents_;
  std::vector<Write> writes_;
  Versions versions_{};
};

}  // namespace wk::opt
