#include "spirv/codegen/indirect_calls.h"

#include <algorithm>
#include <optional>

#include "ir/builder.h"
#include "legalize/edges.h"

namespace wk::spirv {
namespace {

using ir::BlockId;
using ir::GlobalId;
using ir::Op;
using ir::Value;

std::vector<GlobalId> functions_with_address(const ir::Module& module) {
  std::vector<bool> is_taken(module.globals.size());
  const auto note = [&](const ir::Body& body, Value v) {
    if (body.op(v) == Op::global_address) is_taken[body.global(v).id] = true;
  };
  for (Value v{0}; v.id < module.constants.value_count(); ++v.id) note(module.constants, v);
  for (const ir::Global& global : module.globals) {
    if (!global.function) continue;
    const ir::Body& body = global.function->body;
    for (Value v{0}; v.id < body.value_count(); ++v.id) {
      for (const Value operand : body.operands(v).subspan(body.op(v) == Op::call ? 1 : 0))
        note(body, operand);
    }
  }
  std::vector<GlobalId> functions;
  for (GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
    const ir::Function* function = module.globals[id].function.get();
    if (is_taken[id.id] && function != nullptr && !function->is_kernel()) functions.push_back(id);
  }
  return functions;
}

void resolve(const ir::Module& module, ir::Body& body, Value call,
             std::span<const GlobalId> candidates) {
  const ir::Type type = body.type(call);
  const Value pointer = body.operand(call, 0);
  ir::Builder builder(body);
  builder.set_location(body.location(call));
  builder.move_to_end(body.block_of(call));
  const BlockId after = legalize::split_block_before(body, call);
  std::vector<Value> results;
  std::vector<BlockId> sources;
  const auto rejoin = [&](Value result) {
    results.push_back(result);
    sources.push_back(builder.block());
    builder.br(after);
  };
  for (const GlobalId id : candidates) {
    if (!can_call(module.signatures[body.imm(call)], module.globals[id].function->signature))
      continue;
    const Value callee = body.global_address(body.type(pointer), id);
    const BlockId calling = body.add_block();
    const BlockId next = body.add_block();
    builder.cond_br(builder.emit(Op::icmp, ir::kI1, {pointer, callee},
                                 static_cast<uint64_t>(ir::Predicate::eq)),
                    calling, next);
    builder.move_to_end(calling);
    const Value direct = builder.emit(Op::call, type, body.operands(call), body.imm(call));
    body.operands(direct)[0] = callee;
    rejoin(direct);
    builder.move_to_end(next);
  }
  builder.emit(Op::trap, ir::kVoid, {});
  rejoin(body.undef(type));
  builder.move_before(call);
  body.replace(call, type.is_void() ? results.back()
                                    : builder.emit_with_blocks(Op::phi, type, results, sources));
}

}  // namespace

bool can_call(const ir::Signature& call, const ir::Signature& callee) {
  const auto shape = [](const ir::Parameter& parameter) {
    return std::pair(parameter.type, parameter.flags.has(ir::ParameterFlag::inreg));
  };
  return call.result.type == callee.result.type &&
         std::ranges::equal(call.parameters, callee.parameters, {}, shape, shape);
}

void resolve_indirect_calls(ir::Module& module) {
  std::optional<std::vector<GlobalId>> candidates;
  for (const ir::Global& global : module.globals) {
    if (!global.function) continue;
    ir::Body& body = global.function->body;
    const uint32_t count = body.value_count();
    for (Value v{count}; v.id-- > 0;) {
      if (body.op(v) != Op::call || !body.block_of(v) ||
          body.op(body.operand(v, 0)) == Op::global_address)
        continue;
      if (!candidates) candidates = functions_with_address(module);
      resolve(module, body, v, *candidates);
    }
    if (body.value_count() != count) body.resolve_replacements();
  }
}

}  // namespace wk::spirv
