// Value numbering: finds an earlier operation with the same operands.
#pragma once

#include <algorithm>
#include <vector>

#include "ir/body.h"

namespace wk::analysis {

class ValueTable {
 public:
  ValueTable(const ir::Body& body, size_t expected)
      : body_(body), slots_(std::bit_ceil(2 * expected + 64)) {}

  // Holds the latest equal value that the caller stored, or nothing. An empty slot must be filled.
  ir::Value& slot(ir::Op op, ir::Type type, std::span<const ir::Value> operands, uint64_t imm) {
    if (2 * count_ > slots_.size()) grow();
    ir::Value& found = probe(op, type, operands, imm);
    if (!found) ++count_;
    return found;
  }

 private:
  ir::Value& probe(ir::Op op, ir::Type type, std::span<const ir::Value> operands, uint64_t imm) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    uint64_t hash = imm + (uint64_t{type.raw()} << 32) + (static_cast<uint64_t>(op) << 20);
    size_t newest = 0;
    const auto add = [&](ir::Value operand) {
      hash = hash * kGoldenRatio + operand.id;
      newest = std::max<size_t>(newest, operand.id);
    };
    // A loop of one to three trips would be mispredicted.
    if (const size_t count = operands.size(); count - 1 < 3) {
      add(operands[0]);
      add(operands[count / 2]);
      add(operands[count - 1]);
    } else {
      std::ranges::for_each(operands, add);
    }
    hash = hash * kGoldenRatio >> 32;
    // The first place is by the newest operand, so a long function keeps to a few cache lines.
    for (size_t i = 2 * newest + hash % 8;; i = hash++) {
      ir::Value& slot = slots_[i & (slots_.size() - 1)];
      if (!slot || (body_.op(slot) == op && body_.type(slot) == type && body_.imm(slot) == imm &&
                    std::ranges::equal(body_.operands(slot), operands))) {
        return slot;
      }
    }
  }

  void grow() {
    for (const ir::Value v : std::exchange(slots_, std::vector<ir::Value>(4 * slots_.size()))) {
      if (v) probe(body_.op(v), body_.type(v), body_.operands(v), body_.imm(v)) = v;
    }
  }

  const ir::Body& body_;
  std::vector<ir::Value> slots_;  // Open addressing.
  size_t count_ = 0;
};

}  // namespace wk::analysis
