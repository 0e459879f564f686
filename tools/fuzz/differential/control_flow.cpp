// Random control flow, divergent and irreducible too, and counted loops.
#include <algorithm>
#include <utility>

#include "code.h"

namespace wk::fuzz {
namespace {

constexpr int kFuel = 6;  // The backward branches that a work-item may take in a region.

// Each block's successors. The first one is always later, and the last block ends.
using Graph = std::vector<std::vector<int>>;

Graph random_graph(Choices& choose, int size) {
  const int loopiness = choose.of({0, 20, 40});
  Graph graph(size);
  for (int block = 0; block + 1 < size; ++block) {
    graph[block] = {std::min(block + choose.of({1, 1, 1, 2}), size - 1)};
    for (int count = choose.of({0, 1, 1, 1, 1, 1, 3, 9}); count > 0; --count) {
      graph[block].push_back(block > 0 && choose.percent(loopiness)
                                 ? choose.between(std::max(1, block - 4), block)
                                 : std::min(block + choose.between(1, 5), size - 1));
    }
  }
  return graph;
}

// A bit for each. A block that cannot be reached has them all.
std::vector<uint32_t> dominators_of(const Graph& graph) {
  std::vector<uint32_t> found(graph.size(), UINT32_MAX);
  found[0] = 1;
  for (size_t round = 0; round < graph.size(); ++round) {
    for (size_t block = 0; block < graph.size(); ++block) {
      for (const int successor : graph[block]) found[successor] &= found[block] | 1U << successor;
    }
  }
  return found;
}

// Every block has a phi for each variable. The first two are the fuel and the digest.
class Region {
 public:
  Region(Code& code, int size)
      : code_(code),
        choose_(code.choose),
        graph_(random_graph(choose_, size)),
        dominators_(dominators_of(graph_)),
        divergence_(choose_.of({0, 30, 70, 100})),
        prefix_(code.new_name()),
        blocks_(size) {}

  Value write(int most_steps) {
    Values first{Code::number(kI32, kFuel), Code::number(kI32, 0)};
    for (int count = choose_.below(5); count > 0; --count) first.push_back(code_.any_value());
    for (size_t i = 0; i < first.size(); ++i)
      has_phis_.push_back(i < 2 || choose_.keeps_next_part());
    const Values before = code_.values;
    for (size_t index = 0; index < blocks_.size(); ++index) {
      Block& block = blocks_[index];
      block.first_line = code_.lines.size();
      block.incoming = first;
      if (index > 0) {
        code_.start_block(label(index));
        for (size_t i = 0; i < first.size(); ++i) {
          if (has_phis_[i]) block.incoming[i].name = code_.new_name();
        }
      }
      code_.values = before;
      for (size_t other = 0; other < index; ++other) {
        if ((dominators_[index] >> other & 1) == 0) continue;
        code_.values.insert(code_.values.end(), blocks_[other].defined.begin(),
                            blocks_[other].defined.end());
      }
      write_body(block, most_steps);
      if (!graph_[index].empty()) write_branch(index);
      block.last_label = code_.block;
      if (index > 0 && has_lost_edges_ && !is_reached(index)) {
        code_.lines.resize(block.first_line);
        block.incoming.clear();
        graph_[index].clear();
      }
    }
    write_phis();
    return blocks_.back().outgoing[1];
  }

 private:
  struct Block {
    size_t first_line;
    std::string last_label;
    Values incoming;
    Values defined;
    Values outgoing;
  };

  std::string label(size_t block) const { return fmt::format("{}.{}", prefix_, block); }

  // The graph of the later blocks may still lose edges, so this errs toward true.
  bool is_reached(int block) const {
    return std::ranges::any_of(
        graph_, [&](const auto& successors) { return std::ranges::count(successors, block) != 0; });
  }

  void write_body(Block& block, int most_steps) {
    const auto start = std::ssize(code_.values);
    code_.values.insert(code_.values.end(), block.incoming.begin() + 2, block.incoming.end());
    for (int count = choose_.between(0, most_steps); count > 0; --count) code_.step();
    block.defined.assign(code_.values.begin() + start, code_.values.end());
    block.outgoing = block.incoming;
    Values observed = block.defined;
    for (int count = 0; count < 2; ++count) observed.push_back(choose_.of(code_.values));
    for (const Value& x : observed) {
      if (choose_.percent(40)) block.outgoing[1] = code_.mix(block.outgoing[1], x);
    }
    for (size_t i = 2; i < block.outgoing.size(); ++i) {
      Value& x = block.outgoing[i];
      if (choose_.percent(50)) x = code_.optional(x, [&] { return code_.operand(x.type); });
    }
  }

  void write_branch(size_t index) {
    std::vector<int>& successors = graph_[index];
    const bool branches = successors.size() > 1 && code_.optional([&] { write_choice(index); });
    uses_fuel_ |= branches;
    if (branches) return;
    blocks_[index].outgoing[0] = blocks_[index].incoming[0];
    has_lost_edges_ |= successors.size() > 1;
    successors.resize(1);
    code_.line("br label {}", label(successors[0]));
  }

  void write_choice(size_t index) {
    const std::vector<int>& successors = graph_[index];
    Value& fuel = blocks_[index].outgoing[0];
    code_.only_uniform = !choose_.percent(divergence_);
    const bool loops = std::cmp_less_equal(std::ranges::min(successors), index);
    const Value has_fuel =
        loops ? code_.compare("sgt", fuel, Code::number(kI32, 0)) : Value{kI1, "true"};
    if (loops) fuel = code_.binary("sub", fuel, Code::number(kI32, 1));
    if (successors.size() == 2) {
      Value taken = loops && choose_.percent(30) ? has_fuel : code_.condition();
      if (loops) taken = code_.binary("and", taken, has_fuel);
      const int flip = choose_.below(2);
      if (flip == 1) taken = code_.binary("xor", taken, {kI1, "true"});
      code_.line("br {}, label {}, label {}", taken.text(), label(successors[1 - flip]),
                 label(successors[flip]));
    } else {
      const Value key = code_.select(has_fuel, code_.below(kI32, 16), Code::number(kI32, 99));
      const int start = choose_.below(16);
      const int stride = choose_.of({1, 1, 3, 7});
      std::string cases;
      for (size_t i = 1; i < successors.size(); ++i)
        cases += fmt::format(" i32 {}, label {}", (start + i * stride) % 16, label(successors[i]));
      code_.line("switch {}, label {} [{} ]", key.text(), label(successors[0]), cases);
    }
    code_.only_uniform = false;
  }

  // From the last block up, so that the lines of the others stay where they are.
  void write_phis() {
    for (int index = std::ssize(blocks_) - 1; index > 0; --index) {
      const Block& block = blocks_[index];
      for (size_t variable = 0; variable < block.incoming.size(); ++variable) {
        if (!has_phis_[variable] || (variable == 0 && !uses_fuel_)) continue;
        std::string inputs;
        for (size_t source = 0; source < blocks_.size(); ++source) {
          for (auto edges = std::ranges::count(graph_[source], index); edges > 0; --edges) {
            inputs +=
                fmt::format("{}[{}, {}]", inputs.empty() ? "" : ", ",
                            blocks_[source].outgoing[variable].name, blocks_[source].last_label);
          }
        }
        const Value& phi = block.incoming[variable];
        code_.lines.insert(
            code_.lines.begin() + block.first_line + 1,
            inputs.empty() ? fmt::format("  {} = freeze {}", phi.name, Code::zero(phi.type).text())
                           : fmt::format("  {} = phi {} {}", phi.name, phi.type.text(), inputs));
      }
    }
  }

  Code& code_;
  Choices& choose_;
  Graph graph_;
  std::vector<uint32_t> dominators_;
  int divergence_;
  bool has_lost_edges_ = false;
  bool uses_fuel_ = false;
  std::vector<bool> has_phis_;  // By variable. One without them keeps its first value.
  std::string prefix_;
  std::vector<Block> blocks_;
};

}  // namespace

Value random_region(Code& code, int blocks, int most_steps) {
  return Region(code, blocks).write(most_steps);
}

// Its test is at the top or at the bottom. In the second case its values are used after it.
Value counted_loop(Code& code) {
  Choices& choose = code.choose;
  const Type type = choose.of({kI32, kI32, kI64, Type::integer(8)});
  const int stride = choose.of({1, 1, 2, -1});
  const Value start = Code::number(type, choose.of({0, 0, 1, -2}));
  const Value trips =
      code.binary("add", code.below(type, choose.of({2, 5, 8})), Code::number(type, 1));
  const Value end =
      code.binary("add", start, code.binary("mul", trips, Code::number(type, stride)));
  const Value first_sum = code.any_value();
  const bool tests_first = choose.percent(40);
  const char* predicate = choose.percent(40) ? "ne" : stride > 0 ? "slt" : "sgt";
  const std::string before = code.block;
  const std::string header = code.new_name();

  code.line("br label {}", header);
  code.start_block(header);
  const size_t phi_line = code.lines.size();
  const Value counter{type, code.new_name(), end.is_uniform};
  const Value sum{first_sum.type, code.new_name(), first_sum.is_uniform};
  if (tests_first) {
    code.line("br {0}, label {1}.body, label {1}.end", code.compare(predicate, counter, end).text(),
              header);
    code.start_block(header + ".body");
  }
  const size_t outer_values = code.values.size();
  code.values.insert(code.values.end(), {sum, counter});
  ++code.loop_depth;
  if (!code.pointers.empty() && choose.percent(50)) {
    // The counter stays between -10 and 17.
    const Pointer middle =
        code.element(choose.of(code.pointers), "i32", Code::number(kI32, choose.between(10, 14)));
    const std::string at = code.element(middle, "i32", counter).text();
    code.values.push_back(code.emit_divergent(kI32, "load i32, " + at));
    code.step();
    code.optional([&] { code.line("store {}, {}", code.operand(kI32).text(), at); });
  }
  for (int count = choose.between(1, 4); count > 0; --count) code.step();
  --code.loop_depth;
  Value next_sum = code.operand(sum.type);
  if (!sum.type.is_aggregate())
    next_sum = code.binary(sum.type.is_float() ? "fadd" : "add", sum, next_sum);
  const Value next =
      code.binary(choose.of({"add", "add nsw"}), counter, Code::number(type, stride));
  if (tests_first) {
    code.line("br label {}", header);
    code.values.resize(outer_values);
  } else {
    code.line("br {0}, label {1}, label {1}.end", code.compare(predicate, next, end).text(),
              header);
  }
  const auto add_phi = [&](const Value& phi, const Value& first, const Value& later) {
    code.lines.insert(code.lines.begin() + phi_line,
                      fmt::format("  {} = phi {} [{}, {}], [{}, {}]", phi.name, phi.type.text(),
                                  first.name, before, later.name, code.block));
  };
  add_phi(counter, start, next);
  add_phi(sum, first_sum, next_sum);
  code.start_block(header + ".end");
  return tests_first ? sum : next_sum;
}

}  // namespace wk::fuzz
