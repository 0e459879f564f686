#include "legalize/irreducible.h"

#include <algorithm>

#include "ir/builder.h"
#include "legalize/edges.h"

namespace wk::legalize {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Value;
using Blocks = std::vector<BlockId>;

class CycleMerger {
 public:
  CycleMerger(ir::Body& body, const ir::Cfg& cfg)
      : body_(body), cfg_(cfg), component_(body.block_count()) {}

  // Kosaraju's search, repeated inside each single-entry cycle. Taking away only the first block
  // keeps the one reverse post-order valid for the rest.
  void run() {
    std::vector<Blocks> regions{{cfg_.order().begin(), cfg_.order().end()}};
    while (!regions.empty()) {
      const Blocks region = std::move(regions.back());
      regions.pop_back();
      const uint32_t unassigned = component_[region[0]];
      for (const BlockId first : region) {
        if (component_[first] != unassigned) continue;
        Blocks cycle = collect_component(first);
        if (cycle.size() == 1) continue;
        Blocks entries = cycle;
        std::erase_if(entries, [&](BlockId block) { return sources(block, false).empty(); });
        if (entries.size() > 1) {
          merge(entries);
        } else {
          component_[first] = ++component_count_;
          cycle.erase(cycle.begin());
          regions.push_back(std::move(cycle));
        }
      }
    }
  }

 private:
  Blocks collect_component(BlockId first) {
    const uint32_t unassigned = std::exchange(component_[first], ++component_count_);
    Blocks members{first};
    for (size_t i = 0; i < members.size(); ++i) {
      for (const BlockId predecessor : cfg_.predecessors(members[i])) {
        if (component_[predecessor] != unassigned) continue;
        component_[predecessor] = component_count_;
        members.push_back(predecessor);
      }
    }
    std::ranges::sort(members, {}, [&](BlockId block) { return cfg_.position(block); });
    return members;
  }

  Blocks sources(BlockId block, bool inside) const {
    Blocks result;
    for (const BlockId source : cfg_.predecessors(block)) {
      if ((component_[source] == component_[block]) == inside) result.push_back(source);
    }
    return result;
  }

  // Whatever dominated a use still does, so only the entries' phis move to the new header.
  void merge(const Blocks& entries) {
    const BlockId header = body_.add_block();
    Blocks funnels;
    std::vector<Value> numbers;
    for (uint32_t i = 0; i < entries.size(); ++i) {
      for (const bool inside : {false, true}) {
        funnels.push_back(funnel_edges(body_, sources(entries[i], inside), entries[i]));
        body_.blocks(body_.terminator(funnels.back()))[0] = header;
        numbers.push_back(body_.constant(ir::kI32, i));
      }
    }
    ir::Builder builder(body_);
    builder.move_to_end(header);
    std::vector<Value> cases{builder.emit_with_blocks(Op::phi, ir::kI32, numbers, funnels)};
    for (size_t i = 0; i < entries.size(); ++i) {
      if (i > 0) cases.push_back(numbers[2 * i]);
      for_each_phi(body_, entries[i], [&](Value phi) {
        std::vector<Value> values(funnels.size(), body_.undef(body_.type(phi)));
        std::ranges::copy(body_.operands(phi).last(2), &values[2 * i]);
        body_.set_operands(phi,
                           {builder.emit_with_blocks(Op::phi, body_.type(phi), values, funnels)});
        body_.set_blocks(phi, {header});
      });
    }
    builder.emit_with_blocks(Op::switch_br, ir::kVoid, cases, entries);
  }

  ir::Body& body_;
  const ir::Cfg& cfg_;
  Table<BlockId, uint32_t> component_;
  uint32_t component_count_ = 0;
};

}  // namespace

void merge_cycle_entries(ir::Body& body, const ir::Cfg& cfg) { CycleMerger(body, cfg).run(); }

}  // namespace wk::legalize
