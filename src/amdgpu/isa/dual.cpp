#include "amdgpu/isa/dual.h"

#include <algorithm>
#include <span>

namespace wk::isa {
namespace {

using Kind = Operand::Kind;

constexpr unsigned kScalarSourceLimit = 2;

// v_fmamk's addend is read as a third source but encoded as the second, so it obeys both rules.
const Operand& second_field(const Instruction& half) {
  return half.src[half.op == Op::v_fmamk_f32 ? 2 : 1];
}

bool fit_scalar_limits(const Instruction& a, const Instruction& b) {
  std::array<const Operand*, 6> distinct{};
  unsigned count = 0;
  unsigned literals = 0;
  for (const Instruction* half : {&a, &b}) {
    for (const Operand& source : std::span(half->src).first(3)) {
      if (source.kind != Kind::sgpr && source.kind != Kind::literal) continue;
      const auto is_same = [&](const Operand* other) {
        return other->kind == source.kind && other->value == source.value;
      };
      if (std::any_of(distinct.begin(), distinct.begin() + count, is_same)) continue;
      distinct[count++] = &source;
      if (source.kind == Kind::literal) ++literals;
    }
  }
  return literals <= 1 && count <= kScalarSourceLimit;
}

}  // namespace

bool can_issue_together(const Instruction& a, const Instruction& b) {
  return !share_bank(a.dst[0], b.dst[0], 2) && !share_bank(a.src[0], b.src[0], 4) &&
         !share_bank(second_field(a), second_field(b), 4) && !share_bank(a.src[2], b.src[2], 2) &&
         fit_scalar_limits(a, b);
}

}  // namespace wk::isa
