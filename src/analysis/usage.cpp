#include "analysis/usage.h"

#include <ranges>
#include <vector>

namespace wk::analysis {
namespace {

using ir::Op;
using ir::Value;

bool reads_high_halves(const ir::Body& body, Value user, bool needs_high_half) {
  switch (body.op(user)) {
    case Op::extractvalue: return body.imm(user) != 0;
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::phi: return needs_high_half;
    case Op::shl: return needs_high_half || !body.is_constant(body.operand(user, 1));
    default: return true;
  }
}

}  // namespace

// One sweep from the end finds nearly every use before it gets to the value. A value that it has
// passed is visited again when more is asked of it.
Usage::Usage(ir::Body& body, std::span<const ir::BlockId> blocks) : uses_(body.value_count()) {
  std::vector<Value> again;
  const auto visit = [&](Value user) {
    const bool high_half = reads_high_halves(body, user, uses_[user].high_half);
    const bool is_new = !std::exchange(uses_[user].is_counted, true);
    for (const Value operand : body.operands(user)) {
      Uses& uses = uses_[operand];
      if (is_new && uses.count < 2) ++uses.count;
      if (uses.live && (uses.high_half || !high_half)) continue;
      uses.live = true;
      uses.high_half |= high_half;
      if (uses.is_passed || (body.is_constant(operand) && !body.operands(operand).empty()))
        again.push_back(operand);
    }
  };
  std::vector<Value> unused;
  again.reserve(body.block_count());
  unused.reserve(body.value_count() / 4);
  for (const ir::BlockId block : blocks | std::views::reverse) {
    for (Value v = body.terminator(block); v; v = body.previous(v)) {
      uses_[v].is_passed = true;
      if (uses_[v].live || body.has_effects(v)) {
        uses_[v].live = true;
        visit(v);
      } else {
        unused.push_back(v);
      }
    }
  }
  while (!again.empty()) {
    const Value v = again.back();
    again.pop_back();
    visit(v);
  }
  for (const Value v : unused) {
    if (!uses_[v].live) body.remove(v);
  }
}

}  // namespace wk::analysis
