// Inlining, by the callee's size.
#pragma once

#include "ir/module.h"
#include "support/groups.h"

namespace wk::opt {

class Inliner {
 public:
  explicit Inliner(ir::Module& module);

  // The defined functions that something can reach, each after its callees where it is not
  // recursive.
  std::span<const ir::GlobalId> order() const { return order_; }
  // A leaf has height 0, and any other function is higher than those that it names, cycles apart.
  uint32_t height_count() const { return height_count_; }
  std::span<const ir::GlobalId> at_height(uint32_t height) const { return by_height_[height]; }
  // Whether it names no function.
  bool is_leaf(ir::GlobalId function) const { return summaries_[function].named.empty(); }

  // These two may run on several functions at once.
  // Takes in the callees that are finished. Returns whether there were any.
  bool inline_calls(ir::GlobalId caller);
  // Finds the functions that it names, once it has changed.
  void survey(ir::GlobalId function);

  // Brings what survey() has found into the counts.
  void count_uses(ir::GlobalId function);
  // The function is now as small as it will get.
  void finish(ir::GlobalId id);
  // Whether no call or other use of it is left.
  bool is_dead(ir::GlobalId function) const;

 private:
  struct Summary {
    uint32_t uses = 0;
    uint32_t size = 0;
    uint32_t height = 0;
    uint32_t copies = 0;  // How many times in a row its innermost part has been inlined.
    bool ends_long_chain = false;
    bool can_be_inlined = false;
    std::vector<ir::GlobalId> named;    // A function for each use.
    std::vector<ir::GlobalId> counted;  // The same, as `uses` has it.
  };

  void order_by_height();
  bool is_worth_inlining(ir::GlobalId caller, ir::Value call) const;

  ir::Module& module_;
  Table<ir::GlobalId, Summary> summaries_;
  std::vector<ir::GlobalId> order_;
  Groups<ir::GlobalId> by_height_;
  uint32_t height_count_ = 0;
};

}  // namespace wk::opt
