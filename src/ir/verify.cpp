#include "ir/verify.h"

#include "ir/cfg.h"
#include "ir/each_function.h"
#include "ir/type_rules.h"

namespace wk::ir {
namespace {

void verify_constants(const Module& module, const Body& body) {
  for (Value v{0}; v.id < body.value_count(); ++v.id) {
    if (body.operands(v).empty() || !body.is_constant(v)) continue;
    for (const Value operand : body.operands(v)) {
      if (!body.is_constant(operand))
        fail(body.location(v), "a constant is made of constants only");
    }
    check_types(module, body, v, kVoid);
  }
}

void verify_signature(const Module& module, const Global& global) {
  const Signature& signature = global.function->signature;
  if (global.function->is_kernel() && (!signature.result.type.is_void() || signature.variadic)) {
    fail(global.location, "a kernel returns void and has a fixed list of parameters");
  }
  for (const Parameter& parameter : signature.parameters) {
    if (parameter.pointee.is_void() || parameter.type.is_pointer()) continue;
    fail(global.location, "byval, byref and sret are for pointers, not for {}",
         module.layout.name_of(parameter.type));
  }
}

class BodyVerifier {
 public:
  BodyVerifier(const Module& module, const Global& global)
      : module_(module),
        global_(global),
        body_(global.function->body),
        positions_(body_.value_count()),
        blocks_(body_.block_count()) {}

  void verify() {
    verify_constants(module_, body_);
    if (!body_.first(Body::kEntry)) fail(global_.location, "this function's first block is empty");
    for (BlockId block{0}; block.id < body_.block_count(); ++block.id) {
      if (body_.first(block)) verify_shape(block);
    }
    const Cfg cfg(body_);
    for (BlockId block{0}; block.id < body_.block_count(); ++block.id) {
      for (const Value v : body_.instructions(block)) {
        if (body_.op(v) == Op::phi) {
          verify_phi(cfg, v);
        } else {
          for (const Value operand : body_.operands(v))
            verify_use(cfg, operand, v, block, positions_[v]);
        }
      }
    }
  }

 private:
  static constexpr uint32_t kBlockEnd = ~uint32_t{0};

  struct Block {
    std::vector<BlockId> predecessors;  // Unlike the Cfg's, with the unreachable ones.
    Value awaited_by;                   // The phi being checked, until it has listed this block.
  };

  void verify_shape(BlockId block) {
    const Type result = global_.function->signature.result.type;
    bool may_be_phi = true;
    uint32_t position = 0;
    for (const Value v : body_.instructions(block)) {
      const Op op = body_.op(v);
      positions_[v] = position++;
      if (op == Op::phi && !may_be_phi)
        fail(body_.location(v), "a phi must come at the start of its block");
      may_be_phi = op == Op::phi;
      if (traits(op).has(Trait::terminator) != (v == body_.terminator(block))) {
        fail(body_.location(v), "a block has one terminator, at its end");
      }
      check_types(module_, body_, v, result);
    }
    verify_successors(block);
  }

  void verify_successors(BlockId block) {
    const Value last = body_.terminator(block);
    const Op op = body_.op(last);
    const size_t count = op == Op::br          ? 1
                         : op == Op::cond_br   ? 2
                         : op == Op::switch_br ? body_.operands(last).size()
                                               : 0;
    if (body_.blocks(last).size() != count)
      fail(body_.location(last), "this must have {} successors", count);
    for (const BlockId successor : body_.blocks(last)) {
      if (successor == Body::kEntry)
        fail(body_.location(last), "nothing may branch to a function's first block");
      const Value first = body_.first(successor);
      if (!first) fail(body_.location(last), "this branches to a deleted block");
      std::vector<BlockId>& predecessors = blocks_[successor].predecessors;
      if (body_.op(first) == Op::phi && (predecessors.empty() || predecessors.back() != block)) {
        predecessors.push_back(block);
      }
    }
  }

  void verify_phi(const Cfg& cfg, Value phi) {
    const std::span<const BlockId> predecessors = blocks_[body_.block_of(phi)].predecessors;
    const std::span<const BlockId> listed = body_.blocks(phi);
    if (listed.size() != predecessors.size() || body_.operands(phi).size() != listed.size()) {
      fail(body_.location(phi), "this phi lists {} blocks, but {} branch here", listed.size(),
           predecessors.size());
    }
    for (const BlockId predecessor : predecessors) blocks_[predecessor].awaited_by = phi;
    for (size_t i = 0; i < listed.size(); ++i) {
      if (std::exchange(blocks_[listed[i]].awaited_by, {}) != phi) {
        fail(body_.location(phi), "block {} in this phi's list does not branch here", i + 1);
      }
      verify_use(cfg, body_.operand(phi, i), phi, listed[i], kBlockEnd);
    }
  }

  // `user` needs `operand` at this position in this block.
  void verify_use(const Cfg& cfg, Value operand, Value user, BlockId block,
                  uint32_t position) const {
    const BlockId home = body_.block_of(operand);
    if (!home) {
      if (body_.is_constant(operand) || body_.op(operand) == Op::argument) return;
      fail(body_.location(user), "this uses a value that has been removed");
    }
    const bool is_available = home == block ? positions_[operand] < position
                                            : cfg.is_reachable(home) && cfg.dominates(home, block);
    if (is_available || !cfg.is_reachable(block)) return;
    Error error(Error::Kind::input, body_.location(user),
                "this uses a value that is not defined on every path to here; it may need a phi");
    error.notes.push_back({body_.location(operand), "the value is defined here"});
    throw error;
  }

  const Module& module_;
  const Global& global_;
  const Body& body_;
  Table<Value, uint32_t> positions_;  // Within the block.
  Table<BlockId, Block> blocks_;
};

}  // namespace

void verify(const Module& module) {
  verify_variables(module);
  std::vector<GlobalId> functions;
  for (GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
    if (module.globals[id].function) functions.push_back(id);
  }
  for_each_function(module, functions, [&](GlobalId id) { verify_function(module, id); });
}

void verify_variables(const Module& module) {
  verify_constants(module, module.constants);
  for (const Global& global : module.globals) {
    if (global.initializer && module.constants.type(global.initializer) != global.type)
      fail(global.location, "the initializer of '@{}' has the wrong type", global.name);
  }
}

void verify_function(const Module& module, GlobalId function) {
  const Global& global = module.globals[function];
  verify_signature(module, global);
  if (global.function->is_defined()) BodyVerifier(module, global).verify();
}

}  // namespace wk::ir
