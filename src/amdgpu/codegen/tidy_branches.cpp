#include "amdgpu/codegen/tidy_branches.h"

#include "amdgpu/codegen/abi.h"

#include "amdgpu/object/branches.h"

namespace wk::amdgpu {
namespace {

using enum isa::Op;

// A taken branch costs about as much as this many instructions.
constexpr uint32_t kMaxUnskipped = 8;

constexpr Op kRemoved = p_undefined;

// SGPRs that are written here are dead at the branch's target, or only gain active lanes.
bool is_harmless_without_lanes(const Instruction& instruction) {
  const isa::OpInfo& op = info(instruction.op);
  const bool is_stack =
      is_sgpr(instruction.dst[0]) && instruction.dst[0].value == kStackPointer.value;
  return (isa::is_valu(op.format) || isa::is_salu(op.format)) &&
         instruction.op != v_writelane_b32 && !is_stack &&
         !op.traits.has_any({isa::Trait::has_effects, isa::Trait::branches});
}

class Tidier {
 public:
  explicit Tidier(Code& code)
      : code_(code), instructions_(code.instructions), is_target_(code.instructions.size() + 1) {}

  void run() {
    for (Instruction& instruction : instructions_) {
      if (is_branch(instruction)) thread(instruction);
    }
    // From the end, so that a branch is judged by what is left after it.
    next_kept_.resize(instructions_.size() + 1, instructions_.size());
    for (size_t i = instructions_.size(); i-- > 0;) {
      if (is_branch(instructions_[i])) simplify(i);
      next_kept_[i] = instructions_[i].op == kRemoved ? next_kept_[i + 1] : i;
    }
    compact();
  }

 private:
  uint32_t target_of(const Instruction& branch) const {
    return code_.block_starts[branch.src[0].value];
  }

  void thread(Instruction& branch) {
    constexpr int kMaxHops = 8;
    for (int hops = 0; hops < kMaxHops && target_of(branch) < instructions_.size(); ++hops) {
      const Instruction& next = instructions_[target_of(branch)];
      if (next.op != s_branch) break;
      branch.src[0] = next.src[0];
    }
    is_target_[target_of(branch)] = 1;
  }

  void simplify(uint32_t i) {
    Instruction& branch = instructions_[i];
    const uint32_t next = next_kept_[i + 1];
    const bool is_reached = i == 0 || is_target_[i] != 0 || instructions_[i - 1].op != s_branch;
    if (!is_reached || skips_little(branch, i)) {
      branch = {.op = kRemoved};
    } else if (branch.op != s_branch && next == i + 1 && next < instructions_.size() &&
               instructions_[next].op == s_branch && is_target_[next] == 0 &&
               target_of(branch) > next && next_kept_[target_of(branch)] == next_kept_[next + 1]) {
      branch.op = inverse(branch.op);
      branch.src[0] = instructions_[next].src[0];
      instructions_[next] = {.op = kRemoved};
      next_kept_[next] = next_kept_[next + 1];
    }
  }

  bool skips_little(const Instruction& branch, uint32_t i) const {
    if (target_of(branch) <= i) return false;
    const uint32_t end = next_kept_[target_of(branch)];
    uint32_t budget = branch.op == s_cbranch_execz ? kMaxUnskipped : 0;
    for (i = next_kept_[i + 1]; i < end; i = next_kept_[i + 1]) {
      if (budget-- == 0 || !is_harmless_without_lanes(instructions_[i])) return false;
    }
    return true;
  }

  void compact() {
    uint32_t kept = 0;
    auto start = code_.block_starts.begin();
    for (uint32_t i = 0; i <= instructions_.size(); ++i) {
      for (; start != code_.block_starts.end() && *start == i; ++start) *start = kept;
      if (i < instructions_.size() && instructions_[i].op != kRemoved)
        instructions_[kept++] = instructions_[i];
    }
    instructions_.resize(kept);
  }

  Code& code_;
  std::vector<Instruction>& instructions_;
  std::vector<uint8_t> is_target_;
  std::vector<uint32_t> next_kept_;
};

}  // namespace

void tidy_branches(Code& code) {
  if (code.block_starts.size() > 1) Tidier(code).run();
}

}  // namespace wk::amdgpu
