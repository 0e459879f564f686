// Gives each branch a form that reaches its label.
#pragma once

#include <cstdint>
#include <vector>

#include "amdgpu/isa/instruction.h"

namespace wk::amdgpu {

inline bool is_branch(const isa::Instruction& instruction) {
  return instruction.src[0].kind == isa::Operand::Kind::label;
}
// The conditional branch that is taken when this one is not.
isa::Op inverse(isa::Op op);

struct Branch {
  enum class Form : uint8_t { plain, padded, long_jump };

  isa::Op op;
  Form form = Form::plain;
  uint32_t label;
  uint32_t position;     // In dwords, were all branches plain.
  uint32_t growth = 0;   // The dwords that it and the branches before it add.
  int32_t distance = 0;  // In dwords, from the end of its first word to the label.
};

struct Label {
  uint32_t position;  // In dwords, were all branches plain.
  uint32_t branches_before;
};

class BranchLayout {
 public:
  BranchLayout(const Target& target, uint8_t long_jump_sgprs)
      : target_(target), long_jump_sgprs_(long_jump_sgprs) {}

  // Sets every form, growth and distance. Forms only grow, so this ends; almost always at once.
  void settle(std::vector<Branch>& branches, const std::vector<Label>& labels) const;

  // The instructions that stand for a branch that is not plain.
  std::vector<isa::Instruction> expand(const Branch& branch) const;

 private:
  std::vector<isa::Instruction> long_jump(int32_t dwords) const;
  unsigned size_of(const std::vector<isa::Instruction>& code) const;
  unsigned added_dwords(const Branch& branch) const;

  const Target& target_;
  uint8_t long_jump_sgprs_;
};

}  // namespace wk::amdgpu
