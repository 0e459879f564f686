#include "amdgpu/codegen/liveness.h"

namespace wk::amdgpu {
namespace {

using Entry = Groups<uint32_t>::Entry;
constexpr uint32_t kNone = ~uint32_t{0};

}  // namespace

Groups<uint32_t> predecessors(const MachineFunction& function, Bank bank) {
  std::vector<Entry> entries;
  entries.reserve(2 * function.blocks.size());
  for (const Edge edge : bank == Bank::scalar ? function.linear_edges : function.logical_edges) {
    entries.push_back({edge.to, edge.from});
  }
  return {static_cast<uint32_t>(function.blocks.size()), entries};
}

Liveness::Liveness(const MachineFunction& function) : definitions_(function.temps.size()) {
  const auto block_count = static_cast<uint32_t>(function.blocks.size());
  const auto temp_count = static_cast<uint32_t>(function.temps.size());
  // Lists of blocks, linked through `links`.
  struct Seen {
    uint32_t defined_in = kNone;
    uint32_t used_in = kNone;
    uint32_t exposed_uses = kNone;
    uint32_t earlier_definitions = kNone;  // All but the last block that defines it.
  };
  struct Link {
    uint32_t block;
    uint32_t next;
  };
  std::vector<Seen> seen(temp_count);
  std::vector<Link> links;
  std::vector<uint32_t> exposed;
  links.reserve(size_t{8} * block_count);
  exposed.reserve(size_t{8} * block_count);
  const auto add = [&](uint32_t& list, uint32_t block) {
    links.push_back({block, std::exchange(list, links.size())});
  };
  for (uint32_t block = 0; block < block_count; ++block) {
    const auto use = each_temp([&](uint32_t temp) {
      Seen& state = seen[temp];
      if (state.defined_in == block || std::exchange(state.used_in, block) == block) return;
      if (state.exposed_uses == kNone) exposed.push_back(temp);
      add(state.exposed_uses, block);
    });
    const auto define = each_temp([&](uint32_t temp) {
      const uint32_t earlier = std::exchange(seen[temp].defined_in, block);
      definitions_[temp] = earlier == kNone ? 1 : 2;
      if (earlier != kNone && earlier != block) add(seen[temp].earlier_definitions, earlier);
    });
    for (const Instruction& instruction : function.code(function.blocks[block])) {
      for_each_source(function, instruction, use);
      for_each_result(function, instruction, define);
    }
  }
  const std::array sources{predecessors(function, Bank::scalar),
                           predecessors(function, Bank::vector)};

  // The first two hold the temporary for which it was last found true.
  struct Marks {
    uint32_t defines = kNone;
    uint32_t live_out = kNone;
    uint32_t count = 0;  // Of all that are live at its end.
  };
  std::vector<Marks> marks(block_count);
  std::vector<uint32_t>
      found;  // For each exposed temporary, the blocks that it lives to the end of.
  found.reserve(size_t{32} * block_count);
  std::vector<uint32_t> found_starts;
  found_starts.reserve(exposed.size() + 1);
  // A block is listed once as a user, and once more as it becomes live at its end.
  std::vector<uint32_t> work(size_t{2} * block_count);
  for (const uint32_t temp : exposed) {
    found_starts.push_back(found.size());
    if (seen[temp].defined_in == kNone) continue;
    marks[seen[temp].defined_in].defines = temp;
    for (uint32_t i = seen[temp].earlier_definitions; i != kNone; i = links[i].next)
      marks[links[i].block].defines = temp;
    uint32_t* top = work.data();
    for (uint32_t i = seen[temp].exposed_uses; i != kNone; i = links[i].next)
      *top++ = links[i].block;
    const Groups<uint32_t>& graph = sources[static_cast<size_t>(function.temps[temp].bank)];
    while (top != work.data()) {
      for (const uint32_t source : graph[*--top]) {
        if (std::exchange(marks[source].live_out, temp) == temp) continue;
        found.push_back(source);
        ++marks[source].count;
        if (marks[source].defines != temp) *top++ = source;
      }
    }
  }
  found_starts.push_back(found.size());

  starts_.resize(block_count + 2);
  for (uint32_t block = 0; block < block_count; ++block)
    starts_[block + 2] = starts_[block + 1] + marks[block].count;
  live_out_.resize(found.size());
  for (size_t i = 0; i < exposed.size(); ++i) {
    const uint32_t temp = exposed[i];
    for (const uint32_t block :
         std::span(found.data() + found_starts[i], found.data() + found_starts[i + 1]))
      live_out_[starts_[block + 1]++] = temp;
  }
}

}  // namespace wk::amdgpu
