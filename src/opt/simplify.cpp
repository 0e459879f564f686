#include <algorithm>

#include "analysis/loops.h"
#include "analysis/value_table.h"
#include "legalize/edges.h"
#include "opt/identities.h"
#include "opt/passes.h"

namespace wk::opt {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Value;

// A number for the state of LDS, of scratch and of global memory, new after each possible write.
struct Versions {
  std::array<uint32_t, 4> of{};  // The last changes with any of them, for flat pointers.

  static size_t index(AddressSpace space) {
    return space == AddressSpace::local     ? 0
           : space == AddressSpace::scratch ? 1
           : space == AddressSpace::flat    ? 3
                                            : 2;
  }
  void change(AddressSpace space, uint32_t version) {
    if (space == AddressSpace::flat) of.fill(version);
    of[index(space)] = of.back() = version;
  }
};

class Simplifier {
 public:
  Simplifier(const ir::Module& module, ir::Body& body)
      : module_(module),
        body_(body),
        cfg_(body),
        table_(body, body.value_count()),
        blocks_(body.block_count()),
        contents_(body.value_count()) {}

  bool run() {
    const bool is_reducible = analysis::is_reducible(body_, cfg_);
    blocks_[ir::Body::kEntry].is_reached = true;
    for (const BlockId block : cfg_.order()) {
      // In a cycle with several entries, a later block may be the one that gets here.
      blocks_[block].is_reached |= !is_reducible;
      if (!blocks_[block].is_reached) continue;
      const std::span<const BlockId> sources = cfg_.predecessors(block);
      if (sources.size() == 1) {
        versions_ = blocks_[sources[0]].versions;
      } else {
        versions_.change(AddressSpace::flat, ++version_);
      }
      for (const Value v : body_.instructions(block)) visit(v);
      blocks_[block].versions = versions_;
      for (const BlockId successor : body_.successors(block)) blocks_[successor].is_reached = true;
    }
    if (changed_) body_.resolve_replacements();
    return changed_;
  }

 private:
  struct Block {
    bool is_reached = false;
    Versions versions;
  };
  // What a pointer is known to point at.
  struct Content {
    Value value;
    BlockId block;
    uint32_t version = 0;
  };

  void visit(Value v) {
    if (changed_) {
      for (Value& operand : body_.operands(v)) operand = body_.resolved(operand);
    }
    const Op op = body_.op(v);
    Value equal;
    if (op == Op::phi) {
      equal = sole_input(v);
    } else if (traits(op).has(ir::Trait::terminator)) {
      fold_branch(v);
    } else {
      equal = simpler_value(module_, body_, v);
      if (!equal) equal = traits(op).has(ir::Trait::pure) ? number(v) : track_memory(v);
    }
    if (!equal) return;
    // Only in a cycle that has just become unreachable can a value stand for itself.
    body_.replace(v, equal != v ? equal : body_.undef(body_.type(v)));
    changed_ = true;
  }

  bool dominates(Value v, BlockId block) const {
    return !body_.block_of(v) || cfg_.dominates(body_.block_of(v), block);
  }

  Value number(Value v) {
    Value& earlier = table_.slot(body_.op(v), body_.type(v), body_.operands(v), body_.imm(v));
    if (!earlier || !dominates(earlier, body_.block_of(v))) {
      earlier = v;
      return {};
    }
    body_.set_flags(earlier, body_.flags(earlier) & body_.flags(v));
    return earlier;
  }

  Value sole_input(Value phi) const {
    const BlockId block = body_.block_of(phi);
    Value sole;
    Value undefined;
    for (size_t i = 0; i < body_.operands(phi).size(); ++i) {
      const Value input = body_.operand(phi, i);
      const BlockId from = body_.blocks(phi)[i];
      const bool is_dead =
          !cfg_.is_reachable(from) ||
          (cfg_.position(from) < cfg_.position(block) && !blocks_[from].is_reached);
      if (is_dead || input == phi || input == sole) continue;
      if (body_.op(input) == Op::undef) {
        undefined = input;
      } else if (std::exchange(sole, input)) {
        return {};
      }
    }
    if (!sole) return undefined;
    // A value that only some paths define cannot stand for the others too.
    return !undefined || (body_.block_of(sole) != block && dominates(sole, block)) ? sole : Value{};
  }

  void fold_branch(Value branch) {
    const std::span<const BlockId> targets = body_.blocks(branch);
    if (targets.size() < 2 || body_.op(body_.operand(branch, 0)) != Op::constant) return;
    const std::span<const Value> cases = body_.operands(branch);
    const size_t match = std::ranges::find(cases.subspan(1), cases[0]) - cases.begin();
    const BlockId taken = body_.op(branch) == Op::cond_br
                              ? targets[body_.imm(cases[0]) != 0 ? 0 : 1]
                              : targets[match % cases.size()];
    legalize::branch_only_to(body_, body_.block_of(branch), taken);
    changed_ = true;
  }

  // Gives a load's value, if an earlier access has it.
  Value track_memory(Value v) {
    const Op op = body_.op(v);
    if ((op != Op::load && op != Op::store) || !body_.access(v).is_simple()) {
      if (body_.has_effects(v)) versions_.change(AddressSpace::flat, ++version_);
      return {};
    }
    const Value pointer = body_.operand(v, 0);
    const AddressSpace space = body_.type(pointer).address_space();
    if (op == Op::store) versions_.change(space, ++version_);
    const uint32_t version =
        space == AddressSpace::constant ? 0 : versions_.of[Versions::index(space)];
    if (pointer.id >= contents_.size()) return {};
    Content& content = contents_[pointer];
    const BlockId block = body_.block_of(v);
    if (op == Op::load && content.value && content.version == version &&
        body_.type(content.value) == body_.type(v) && cfg_.dominates(content.block, block)) {
      return content.value;
    }
    content = {op == Op::load ? v : body_.operand(v, 1), block, version};
    return {};
  }

  const ir::Module& module_;
  ir::Body& body_;
  ir::Cfg cfg_;
  analysis::ValueTable table_;
  Table<BlockId, Block> blocks_;
  Table<Value, Content> contents_;
  Versions versions_;
  uint32_t version_ = 0;
  bool changed_ = false;
};

}  // namespace

bool simplify(const ir::Module& module, ir::Function& function) {
  return Simplifier(module, function.body).run();
}

}  // namespace wk::opt
