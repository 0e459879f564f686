#include "analysis/usage.h"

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

Usage::Usage(ir::Body& body, std::span<const ir::BlockId> blocks) : uses_(body.value_count()) {
  std::vector<Value> work;
  for (const ir::BlockId block : blocks) {
    for (const Value v : body.instructions(block)) {
      if (!body.has_effects(v)) continue;
      uses_[v].live = true;
      work.push_back(v);
    }
  }
  while (!work.empty()) {
    const Value user = work.back();
    work.pop_back();
    const bool high_half = reads_high_halves(body, user, uses_[user].high_half);
    for (const Value operand : body.operands(user)) {
      Uses& uses = uses_[operand];
      if (!uses.live || (high_half && !uses.high_half)) work.push_back(operand);
      uses.live = true;
      uses.high_half |= high_half;
    }
  }
  for (const ir::BlockId block : blocks) {
    for (const Value v : body.instructions(block)) {
      if (!uses_[v].live) {
        body.remove(v);
        continue;
      }
      for (const Value operand : body.operands(v)) {
        if (uses_[operand].count < 2) ++uses_[operand].count;
      }
    }
  }
}

}  // namespace wk::analysis
