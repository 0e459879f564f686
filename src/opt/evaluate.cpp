#include "opt/evaluate.h"

#include <algorithm>
#include <array>

#include "ir/fold.h"

namespace wk::opt {

using ir::Op;
using ir::Value;

constexpr unsigned kMaxDepth = 7;

std::optional<uint64_t> evaluate(const ir::Body& body, Value v, const Bindings& bindings,
                                 unsigned depth) {
  if (body.op(v) == Op::constant && body.type(v).is_integer()) return body.imm(v);
  if (const auto bound = std::ranges::find(bindings, v, &Bindings::value_type::first);
      bound != bindings.end())
    return bound->second;
  const std::span<const Value> operands = body.operands(v);
  // An alloca stands for an address far from the others, so that pointers into it can count too.
  if (body.op(v) == Op::alloca) return (uint64_t{v.id} << 32) + (1U << 31);
  const auto is_small_scalar = [&](Value x) {
    const ir::Type type = body.type(x);
    return !type.is_vector() && (type.is_pointer() || (type.is_integer() && type.width() <= 64));
  };
  if (depth == kMaxDepth || operands.empty() || operands.size() > 2 ||
      !traits(body.op(v)).has(ir::Trait::pure) || !is_small_scalar(v) ||
      !is_small_scalar(operands[0]))
    return std::nullopt;
  std::array<uint64_t, 2> bits{};
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::optional<uint64_t> operand = evaluate(body, operands[i], bindings, depth + 1);
    if (!operand) return std::nullopt;
    bits[i] = *operand;
  }
  const ir::Type from = body.type(operands[0]);
  if (body.op(v) == Op::ptr_add)
    return bits[0] + sign_extend(bits[1], body.type(operands[1]).width()) * body.imm(v);
  if (body.op(v) == Op::addrspacecast) return bits[0];
  if (body.type(v).is_pointer() ||
      (from.is_pointer() && (body.op(v) != Op::icmp || (bits[0] ^ bits[1]) >> 32 != 0)))
    return std::nullopt;
  return ir::fold_scalar(body.op(v), body.type(v), from.is_pointer() ? ir::kI64 : from,
                         {bits.data(), operands.size()}, body.imm(v));
}

ir::BlockId target_for(const ir::Body& body, Value branch, uint64_t bits) {
  const std::span<const ir::BlockId> targets = body.blocks(branch);
  if (body.op(branch) == Op::cond_br) return targets[bits != 0 ? 0 : 1];
  for (size_t i = 1; i < targets.size(); ++i) {
    if (body.is_constant(body.operand(branch, i), bits)) return targets[i];
  }
  return targets[0];
}

}  // namespace wk::opt
