// Walks the module, and checks what all operations share: their place, and that values dominate
// their uses.
#include "fir/verify/verify.h"

#include <tsl/robin_set.h>

#include "fir/block_graph.h"
#include "fir/verify/constraints.h"
#include "fir/verify/rules.h"

namespace wk::fir {
namespace {

class Verifier {
 public:
  explicit Verifier(const View& view)
      : view_(view), text_(view.text), constraints_(view), open_(text_.regions.size()) {}

  void check_region(mlir::Region region) {
    const std::span<const mlir::Block> blocks = text_.blocks_of(region);
    if (blocks.empty()) return;
    std::optional<ir::Cfg> graph;
    if (blocks.size() > 1) graph.emplace(graph_of(text_, region));
    for (const mlir::Block block : blocks) {
      for (mlir::Op op = text_[block].first; op; op = text_[op].next) {
        open_[region] = {graph ? &*graph : nullptr, op};
        check(text_[op]);
      }
    }
    open_[region] = {};
  }

 private:
  // A region that holds the current operation.
  struct Open {
    const ir::Cfg* graph = nullptr;  // Null if there is one block.
    mlir::Op op;                     // The current one or its ancestor.
  };

  void check(const OpInfo& op) {
    for (const Value operand : op.operands) {
      if (dominates_here(operand)) continue;
      reject(op, fmt::format("uses '%{}', which is not defined on every path to here",
                             text_[operand].name));
    }
    constraints_.check(op);
    check_place(op);
    check_control(view_, op);
    check_memory(view_, op);
    check_values(view_, op);
    for (const mlir::Region region : op.regions) check_region(region);
  }

  bool dominates_here(Value value) const {
    const mlir::ValueInfo& info = text_[value];
    const Open& open = open_[text_[info.block].region];
    if (!open.op) return false;
    const mlir::Block here = text_[open.op].block;
    if (here == info.block) return !info.op || info.op.id < open.op.id;
    const ir::BlockId use{text_[here].position};
    const ir::BlockId home{text_[info.block].position};
    return !open.graph->is_reachable(use) ||
           (open.graph->is_reachable(home) && open.graph->dominates(home, use));
  }

  void check_place(const OpInfo& op) {
    const Code code = code_of(op);
    const mlir::Op parent = text_.parent_of(op);
    const bool is_outermost = !parent || code_of(text_[parent]) == Code::module;
    require(op, !is_top_level(code) || is_outermost, "belongs at the top level");
    require(op, !is_terminator(code) || !op.next, "must be the last operation of its block");
    if (code == Code::func || code == Code::global) {
      // Each module has its own symbols.
      const std::string_view name = view_.name_attribute(op, "sym_name");
      if (op.block != std::exchange(symbols_block_, op.block)) symbols_.clear();
      require(op, symbols_.insert(name).second, "defines a symbol that is already defined");
    }
    const bool is_branch = code >= Code::br && code <= Code::select_type;
    require(op, is_branch != op.successors.empty(), "has the wrong number of successors");
    for (const mlir::Successor& successor : op.successors) {
      const mlir::BlockInfo& target = text_[successor.block];
      require(op, target.position != 0, "branches to the first block of its region");
      require(op, have_same_types(view_, successor.arguments, target.arguments),
              "passes other values than a block takes");
    }
  }

  const View& view_;
  const mlir::Module& text_;
  Constraints constraints_;
  Table<mlir::Region, Open> open_;
  tsl::robin_set<std::string_view> symbols_;
  mlir::Block symbols_block_;
};

}  // namespace

void verify(const View& view) { Verifier(view).check_region(view.text[view.text.top].region); }

}  // namespace wk::fir
