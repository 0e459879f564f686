// A module's types and constants, with specialization constants at their present values.
//
// A value of any type is the list of its scalars, so composites and matrices cost nothing later.
#pragma once

#include <span>
#include <vector>

#include "ir/op.h"
#include "ir/type.h"
#include "spirv/format/binary.h"

namespace wk::spirv {

// A type as it lies in memory. How a matrix lies is said by the structure around it.
struct Stored {
  Id type = 0;
  uint32_t matrix_stride = 0;  // Zero if it is not given.
  bool is_row_major = false;
};

struct Member {
  Stored stored;
  uint64_t offset;
};

// The operation of ours that a lanewise one is; `undef` if it takes several.
struct Meaning {
  ir::Op op;
  ir::Predicate predicate;
};
Meaning meaning_of(spv::Op opcode, ir::Type result, ir::Type operand);

class Globals {
 public:
  static constexpr uint64_t kMaxScalars = 1 << 16;  // Of one value.

  explicit Globals(const Binary& binary);  // It has been verified.

  const Binary& binary() const { return binary_; }

  // Of a scalar, or of the elements of a vector or a matrix. A device address is an i64.
  ir::Type scalar_type(Id type) const { return nodes_[type].scalar; }
  uint64_t scalar_count(Id type) const { return nodes_[type].scalars; }  // Saturates.
  uint64_t member_count(Id type) const { return nodes_[type].members; }  // Zero for a scalar.
  // Moves `type` down a list of literal indices, and gives the position of its first scalar.
  uint64_t descend(const Instruction& user, Id& type, std::span<const uint32_t> indices) const;

  // Decorations give these, or else members follow one another at their natural alignment.
  uint64_t size(Stored stored) const;
  uint32_t alignment(Id type) const { return nodes_[type].alignment; }
  uint64_t stride(Stored stored) const;  // Of anything but a structure.
  Member member(Stored stored, uint64_t index) const;

  // Calls `visit(scalar type, byte offset)` for each scalar in turn.
  template <class Visitor>
  void for_each_scalar(Stored stored, uint64_t offset, const Visitor& visit) const {
    if (scalar_count(stored.type) == 0) return;
    if (member_count(stored.type) == 0) return visit(scalar_type(stored.type), offset);
    for (uint64_t i = 0; i < member_count(stored.type); ++i) {
      const Member part = member(stored, i);
      for_each_scalar(part.stored, offset + part.offset, visit);
    }
  }

  // The bits of one scalar of a constant.
  uint64_t bits(Id constant, uint64_t scalar = 0) const {
    const Node& node = nodes_[constant];
    return scalar < node.scalars ? pool_[node.first + scalar] : 0;
  }

 private:
  struct Node {
    ir::Type scalar;
    uint32_t alignment = 1;
    uint32_t nesting = 0;
    uint32_t first =
        0;  // In the pool: a constant's bits, or each member's offset and first scalar.
    uint64_t scalars = 0;
    uint64_t members = 0;
    uint64_t size = 0;
  };

  void add_type(const Instruction& type);
  void add_structure(const Instruction& type);
  void add_constant(const Instruction& constant);
  void append(Id constant, uint64_t first, uint64_t count);
  void fold(const Instruction& constant);
  uint64_t fold_lane(const Instruction& operation, uint64_t lane) const;

  const Binary& binary_;
  std::vector<Node> nodes_;
  std::vector<uint64_t> pool_;
};

}  // namespace wk::spirv
