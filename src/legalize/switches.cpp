#include "legalize/switches.h"

#include <algorithm>

#include "ir/builder.h"
#include "legalize/edges.h"

namespace wk::legalize {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Predicate;
using ir::Value;

constexpr size_t kMaxChain = 6;

struct Run {
  Value first;
  uint64_t extra;  // How many consecutive cases follow the first.
  BlockId target;
};

class SwitchLowering {
 public:
  SwitchLowering(ir::Body& body, Value terminator)
      : body_(body),
        builder_(body),
        terminator_(terminator),
        selector_(body.operand(terminator, 0)),
        default_(body.blocks(terminator)[0]) {}

  void run() {
    std::vector<Run> runs = find_runs();
    builder_.move_before(terminator_);
    const BlockId block = builder_.block();
    body_.remove(terminator_);
    search(block, runs);

    std::ranges::stable_sort(edges_, {}, [](Edge edge) { return edge.target.id; });
    std::vector<BlockId> sources;
    for (size_t i = 0; i < edges_.size(); ++i) {
      sources.push_back(edges_[i].source);
      if (i + 1 < edges_.size() && edges_[i + 1].target == edges_[i].target) continue;
      replace_phi_source(body_, edges_[i].target, block, sources);
      sources.clear();
    }
  }

 private:
  struct Edge {
    BlockId source;
    BlockId target;
  };

  // Cases wider than 64 bits are only compared for equality.
  bool is_ordered() const { return body_.type(selector_).width() <= 64; }

  std::vector<Run> find_runs() const {
    std::vector<Run> cases;
    for (size_t i = 1; i < body_.operands(terminator_).size(); ++i) {
      const BlockId target = body_.blocks(terminator_)[i];
      if (target != default_) cases.push_back({body_.operand(terminator_, i), 0, target});
    }
    if (!is_ordered()) return cases;
    std::ranges::sort(cases, {}, [&](const Run& run) { return body_.imm(run.first); });
    std::vector<Run> runs;
    for (const Run& next : cases) {
      if (!runs.empty() && runs.back().target == next.target &&
          body_.imm(runs.back().first) + runs.back().extra + 1 == body_.imm(next.first)) {
        ++runs.back().extra;
      } else {
        runs.push_back(next);
      }
    }
    return runs;
  }

  Value compare(Predicate predicate, Value a, Value b) {
    return builder_.emit(Op::icmp, ir::kI1, {a, b}, static_cast<uint64_t>(predicate));
  }

  Value matches(const Run& run) {
    if (run.extra == 0) return compare(Predicate::eq, selector_, run.first);
    const ir::Type type = body_.type(selector_);
    return compare(Predicate::ule, builder_.emit(Op::sub, type, {selector_, run.first}),
                   body_.constant(type, run.extra));
  }

  void search(BlockId block, std::span<const Run> runs) {
    builder_.move_to_end(block);
    if (runs.size() > kMaxChain && is_ordered()) {
      const size_t half = runs.size() / 2;
      const BlockId below = body_.add_block();
      const BlockId above = body_.add_block();
      builder_.cond_br(compare(Predicate::ult, selector_, runs[half].first), below, above);
      search(below, runs.first(half));
      search(above, runs.subspan(half));
      return;
    }
    if (runs.empty()) builder_.br(default_);
    for (size_t i = 0; i < runs.size();) {
      const BlockId target = runs[i].target;
      Value taken = matches(runs[i++]);
      for (; i < runs.size() && runs[i].target == target; ++i) {
        taken = builder_.emit(Op::bit_or, ir::kI1, {taken, matches(runs[i])});
      }
      const BlockId rest = i < runs.size() ? body_.add_block() : default_;
      builder_.cond_br(taken, target, rest);
      edges_.push_back({block, target});
      if (i < runs.size()) builder_.move_to_end(block = rest);
    }
    edges_.push_back({block, default_});
  }

  ir::Body& body_;
  ir::Builder builder_;
  Value terminator_;
  Value selector_;
  BlockId default_;
  std::vector<Edge> edges_;
};

}  // namespace

void lower_switch(ir::Body& body, Value terminator) { SwitchLowering(body, terminator).run(); }

}  // namespace wk::legalize
