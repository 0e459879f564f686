// Runs a pass that must hold along every path through a function.
//
// The code is cut into regions, each from one branch target to the next. A region starts from the
// merge of every state that has reached it. Merged states only grow, so revisiting a loop ends,
// nearly always after its second visit. A pass has these members:
//
//   Snapshot                        a stored state, with clear()
//   resume(snapshot)                takes on a state
//   start_function()                adds what the function's start implies
//   merge_into(snapshot) -> bool    adds the current state, and says whether that changed anything
//   visit(bundle, is_last, insert)  one instruction or a VOPD pair; insert(x) puts x before it
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "amdgpu/codegen/finish/insertions.h"

namespace wk::amdgpu {

using Bundle = std::span<const isa::Instruction>;

inline Bundle bundle_at(const Code& code, size_t index) {
  const isa::Instruction& first = code.instructions[index];
  return {&first, first.encoding == isa::Encoding::dual_x ? 2U : 1U};
}

class Inserter {
 public:
  Inserter(std::vector<Insertion>& insertions, uint32_t index)
      : insertions_(insertions), index_(index) {}

  void operator()(const isa::Instruction& instruction) const {
    insertions_.push_back({index_, instruction});
  }

 private:
  std::vector<Insertion>& insertions_;
  uint32_t index_;
};

struct Regions {
  struct Region {
    uint32_t start;
    uint32_t end = 0;
    // What its last visit inserted, as a range of `visited`.
    uint32_t first_insertion = 0;
    uint32_t end_insertion = 0;
    bool is_stale = true;
  };

  // The result lasts until this thread asks again.
  static Regions& of(const Code& code);
  std::span<const Insertion> final_insertions() const;

  std::vector<Region> regions;
  std::vector<uint32_t> region_of_label;
  std::vector<Insertion> visited;
};

inline bool falls_through(isa::Op op) {
  return op != isa::Op::s_branch && op != isa::Op::s_endpgm && op != isa::Op::s_setpc_b64;
}

template <class Pass>
void insert_along_paths(Code& code, Pass& pass, Pseudos pseudos = Pseudos::keep) {
  Regions& graph = Regions::of(code);
  auto& regions = graph.regions;
  thread_local std::vector<typename Pass::Snapshot> storage;
  if (storage.size() < regions.size()) storage.resize(regions.size());
  const auto entries = std::span(storage).first(regions.size());
  for (auto& entry : entries) entry.clear();

  for (size_t current = 0, next = 0; current < regions.size(); current = next) {
    next = current + 1;
    Regions::Region& region = regions[current];
    if (!region.is_stale) continue;
    region.is_stale = false;
    const auto flow_to = [&](size_t successor) {
      if (!pass.merge_into(entries[successor])) return;
      regions[successor].is_stale = true;
      next = std::min(next, successor);
    };

    pass.resume(entries[current]);
    if (current == 0) pass.start_function();
    region.first_insertion = graph.visited.size();
    for (uint32_t index = region.start; index < region.end;) {
      const Bundle bundle = bundle_at(code, index);
      const Inserter insert(graph.visited, index);
      index += bundle.size();
      pass.visit(bundle, index == region.end, insert);
      const isa::Operand& destination = bundle[0].src[0];
      if (destination.kind == isa::Operand::Kind::label)
        flow_to(graph.region_of_label[destination.value]);
    }
    region.end_insertion = graph.visited.size();
    const bool continues =
        region.start == region.end || falls_through(code.instructions[region.end - 1].op);
    if (continues && current + 1 < regions.size()) flow_to(current + 1);
  }
  insert_all(graph.final_insertions(), code, pseudos);
}

}  // namespace wk::amdgpu
