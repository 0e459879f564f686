// Copies blocks, within a body or into another.
#pragma once

#include "ir/body.h"

namespace wk::opt {

class Copier {
 public:
  Copier(const ir::Body& from, ir::Body& to)
      : from_(from), to_(to), values_(from.value_count()), blocks_(from.block_count()) {}

  // Uses of `original` in the next copy get `stand_in`. An instruction with one is not copied.
  void substitute(ir::Value original, ir::Value stand_in) { values_[original] = stand_in; }
  // Forgets the last copy of these blocks, and the substitutes for their instructions.
  void forget(std::span<const ir::BlockId> blocks);
  void copy(std::span<const ir::BlockId> blocks);

  // Within one body, what was not copied stands for itself.
  ir::Value copy_of(ir::Value original);
  ir::BlockId copy_of(ir::BlockId original) const {
    return original.id < blocks_.size() && blocks_[original] ? blocks_[original] : original;
  }

 private:
  const ir::Body& from_;
  ir::Body& to_;
  Table<ir::Value, ir::Value> values_;
  Table<ir::BlockId, ir::BlockId> blocks_;
};

}  // namespace wk::opt
