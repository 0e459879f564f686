#include "amdgpu/object/branches.h"

#include "amdgpu/isa/codec.h"
#include "amdgpu/isa/constants.h"
#include "amdgpu/isa/immediates.h"
#include "support/error.h"

namespace wk::amdgpu {
namespace {

using namespace isa;
using Form = Branch::Form;

constexpr int32_t kBrokenDistance = 0x3f;

}  // namespace

Op inverse(Op op) {
  switch (op) {
    case Op::s_cbranch_scc0: return Op::s_cbranch_scc1;
    case Op::s_cbranch_scc1: return Op::s_cbranch_scc0;
    case Op::s_cbranch_vccz: return Op::s_cbranch_vccnz;
    case Op::s_cbranch_vccnz: return Op::s_cbranch_vccz;
    case Op::s_cbranch_execz: return Op::s_cbranch_execnz;
    case Op::s_cbranch_execnz: return Op::s_cbranch_execz;
    default: bug("this branch has no inverse");
  }
}

unsigned BranchLayout::size_of(const std::vector<Instruction>& code) const {
  std::vector<uint32_t> words;
  for (const Instruction& instruction : code) encode({&instruction, 1}, target_, words);
  return words.size();
}

// Jumps `dwords` from the end of its own first word. The hazard pass has run, so this waits for
// whatever its SGPRs might be involved in. SCC survives: it rides in bit 0 of the address.
std::vector<Instruction> BranchLayout::long_jump(int32_t dwords) const {
  const Operand pair = Operand::sgpr(long_jump_sgprs_, 2);
  const Operand low = Operand::sgpr(long_jump_sgprs_);
  const Operand high = Operand::sgpr(long_jump_sgprs_ + 1);
  std::vector<Instruction> code;
  const auto wait_for = [&](DependencyField field) {
    code.push_back({.op = Op::s_waitcnt_depctr, .offset = kNoDependency & ~field});
  };
  const auto write = [&](Op op, Operand result, Operand a = {}, Operand b = {}) {
    code.push_back({.op = op, .dst = {result}, .src = {a, b}});
    if (target_.generation() >= Generation::gfx11) wait_for(kSaluWritesSgpr);
  };

  if (target_.has(Feature::scalar_write_hazards)) {
    wait_for(kMemoryReadsSources);
    --dwords;
  }
  write(Op::s_getpc_b64, pair);
  if (target_.generation() >= Generation::gfx12) write(Op::s_sext_i32_i16, high, high);
  write(Op::s_addc_u32, low, low, Operand::literal(static_cast<uint32_t>(dwords) * 4));
  write(Op::s_addc_u32, high, high, inline_integer(dwords < 0 ? -1 : 0));
  code.push_back({.op = Op::s_bitcmp1_b32, .src = {low, inline_integer(0)}});
  write(Op::s_bitset0_b32, low, inline_integer(0), low);
  code.push_back({.op = Op::s_setpc_b64, .src = {pair}});
  return code;
}

std::vector<Instruction> BranchLayout::expand(const Branch& branch) const {
  if (branch.form == Form::padded)
    return {{.op = branch.op, .offset = branch.distance}, {Op::s_nop}};
  if (branch.op == Op::s_branch) return long_jump(branch.distance);
  std::vector<Instruction> code = long_jump(branch.distance - 1);
  code.insert(code.begin(),
              {.op = inverse(branch.op), .offset = static_cast<int32_t>(size_of(code))});
  return code;
}

unsigned BranchLayout::added_dwords(const Branch& branch) const {
  if (branch.form == Form::long_jump) return size_of(expand(branch)) - 1;
  return branch.form == Form::padded ? 1 : 0;
}

void BranchLayout::settle(std::vector<Branch>& branches, const std::vector<Label>& labels) const {
  const auto growth_before = [&](size_t index) {
    return index == 0 ? 0 : branches[index - 1].growth;
  };
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = 0; i < branches.size(); ++i)
      branches[i].growth = growth_before(i) + added_dwords(branches[i]);
    for (size_t i = 0; i < branches.size(); ++i) {
      Branch& branch = branches[i];
      const Label& label = labels[branch.label];
      branch.distance = static_cast<int32_t>(label.position + growth_before(label.branches_before) -
                                             (branch.position + growth_before(i) + 1));
      const bool is_broken =
          branch.distance == kBrokenDistance && target_.has(Feature::branch_offset_bug);
      const Form needed = !fits_signed(branch.distance, 16) ? Form::long_jump
                          : is_broken                       ? Form::padded
                                                            : Form::plain;
      if (needed <= branch.form) continue;
      branch.form = needed;
      grew = true;
    }
  }
}

}  // namespace wk::amdgpu
