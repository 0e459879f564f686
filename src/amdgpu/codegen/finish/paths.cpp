#include "amdgpu/codegen/finish/paths.h"

namespace wk::amdgpu {

// Region zero belongs to no label, so that nothing branches back to the function's start state.
Regions& Regions::of(const Code& code) {
  thread_local Regions storage;
  Regions& graph = storage;
  graph.visited.clear();
  graph.regions.assign(1, {0});
  graph.region_of_label.assign(code.block_starts.size(), 0);
  for (const isa::Instruction& instruction : code.instructions) {
    const isa::Operand& destination = instruction.src[0];
    if (destination.kind == isa::Operand::Kind::label) graph.region_of_label[destination.value] = 1;
  }
  for (size_t label = 0; label < code.block_starts.size(); ++label) {
    if (graph.region_of_label[label] == 0) continue;
    graph.region_of_label[label] = graph.regions.size();
    graph.regions.back().end = code.block_starts[label];
    graph.regions.push_back({code.block_starts[label]});
  }
  graph.regions.back().end = code.instructions.size();
  return graph;
}

std::span<const Insertion> Regions::final_insertions() const {
  std::vector<Insertion>& insertions = fresh_insertions();
  for (const Region& region : regions) {
    insertions.insert(insertions.end(), visited.begin() + region.first_insertion,
                      visited.begin() + region.end_insertion);
  }
  return insertions;
}

}  // namespace wk::amdgpu
