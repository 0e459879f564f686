// Inlining, by the callee's size.
#pragma once

#include "ir/module.h"

namespace wk::opt {

class Inliner {
 public:
  explicit Inliner(ir::Module& module);

  // The defined functions that something can reach, each after its callees where it is not
  // recursive.
  std::span<const ir::GlobalId> order() const { return order_; }
  // Whether it names no function.
  bool is_leaf(ir::GlobalId function) const { return summaries_[function].named.empty(); }
  // Takes in the callees that are finished. Returns whether there were any.
  bool inline_calls(ir::GlobalId caller);
  // The function is now as small as it will get.
  void finish(ir::GlobalId id);
  // Whether no call or other use of it is left.
  bool is_dead(ir::GlobalId function) const;

 private:
  struct Summary {
    uint32_t uses = 0;
    uint32_t size = 0;
    bool can_be_inlined = false;
    std::vector<ir::GlobalId> named;  // A function for each use.
  };

  void count_uses(ir::GlobalId function);
  bool is_worth_inlining(const ir::Body& caller, ir::Value call, bool in_kernel) const;

  ir::Module& module_;
  Table<ir::GlobalId, Summary> summaries_;
  std::vector<ir::GlobalId> order_;
};

}  // namespace wk::opt
