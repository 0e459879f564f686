#include "amdgpu/codegen/liveness.h"

namespace wk::amdgpu {
namespace {

using Entry = Groups<uint32_t>::Entry;
constexpr uint32_t kNone = ~uint32_t{0};

}  // namespace

Groups<uint32_t> predecessors(const MachineFunction& function, Bank bank) {
  std::vector<Entry> entries;
  for (const Edge edge : bank == Bank::scalar ? function.linear_edges : function.logical_edges) {
    entries.push_back({edge.to, edge.from});
  }
  return {static_cast<uint32_t>(function.blocks.size()), entries};
}

Liveness::Liveness(const MachineFunction& function) : definitions_(function.temps.size()) {
  const auto block_count = static_cast<uint32_t>(function.blocks.size());
  const auto temp_count = static_cast<uint32_t>(function.temps.size());
  struct Seen {
    uint32_t defined_in = kNone;
    uint32_t used_in = kNone;
  };
  std::vector<Seen> seen(temp_count);
  std::vector<Entry> exposed_uses;
  std::vector<Entry> earlier_definitions;  // All but the last block that defines each.
  for (uint32_t block = 0; block < block_count; ++block) {
    for (const Instruction& instruction : function.code(function.blocks[block])) {
      for_each_source(function, instruction, each_temp([&](uint32_t temp) {
                        if (seen[temp].defined_in != block &&
                            std::exchange(seen[temp].used_in, block) != block) {
                          exposed_uses.push_back({temp, block});
                        }
                      }));
      for_each_result(function, instruction, each_temp([&](uint32_t temp) {
                        const uint32_t earlier = std::exchange(seen[temp].defined_in, block);
                        definitions_[temp] = earlier == kNone ? 1 : 2;
                        if (earlier != kNone && earlier != block)
                          earlier_definitions.push_back({temp, earlier});
                      }));
    }
  }
  const Groups<uint32_t> uses(temp_count, exposed_uses);
  const Groups<uint32_t> definitions(temp_count, earlier_definitions);
  const std::array sources{predecessors(function, Bank::scalar),
                           predecessors(function, Bank::vector)};

  // Each field holds the temporary for which it was last found true.
  struct Marks {
    uint32_t defines = kNone;
    uint32_t live_out = kNone;
  };
  std::vector<Marks> marks(block_count);
  std::vector<Entry> live_out;
  std::vector<uint32_t> work;
  for (uint32_t temp = 0; temp < temp_count; ++temp) {
    if (uses[temp].empty() || seen[temp].defined_in == kNone) continue;
    marks[seen[temp].defined_in].defines = temp;
    for (const uint32_t block : definitions[temp]) marks[block].defines = temp;
    work.assign(uses[temp].begin(), uses[temp].end());
    while (!work.empty()) {
      const uint32_t block = work.back();
      work.pop_back();
      for (const uint32_t source : sources[static_cast<size_t>(function.temps[temp].bank)][block]) {
        if (std::exchange(marks[source].live_out, temp) == temp) continue;
        live_out.push_back({source, temp});
        if (marks[source].defines != temp) work.push_back(source);
      }
    }
  }
  live_out_ = Groups<uint32_t>(block_count, live_out);
}

}  // namespace wk::amdgpu
