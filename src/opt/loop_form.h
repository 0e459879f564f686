// The passes over loops, and the form of control flow that they share.
#pragma once

#include <optional>

#include "analysis/loops.h"
#include "ir/module.h"
#include "target/target.h"

namespace wk::opt {

// Each loop has one latch, and a preheader that leads nowhere else.
struct LoopForm {
  // Adds the blocks that this takes. Nothing if there is no loop, or the graph is irreducible.
  static std::optional<LoopForm> of(ir::Body& body);

  ir::BlockId preheader(ir::BlockId loop) const { return cfg.predecessors(loop)[0]; }
  ir::BlockId latch(ir::BlockId loop) const { return cfg.predecessors(loop)[1]; }

  ir::Cfg cfg;
  analysis::Loops loops;
};

// Each returns whether it changed the function, after which `form` is out of date.

// while (c) body  ->  if (c) do body while (c).
bool rotate_loops(const ir::Module& module, ir::Function& function, const LoopForm& form);

// Moves loads out of the loops that cannot change what they read. A location that each trip
// writes is kept in a new alloca while its loop runs.
bool hoist_accesses(const ir::Module& module, ir::Function& function, const LoopForm& form);

// Does several trips at a time of the small loops that only read.
bool unroll_partly(const ir::Module& module, ir::Function& function, const LoopForm& form);

// In innermost loops, an address that moves by the same distance in each trip becomes a pointer
// that is stepped along, where that takes fewer instructions. Counters are stepped last, so that
// each needs one register. Keeps the graph.
void step_pointers(const ir::Module& module, ir::Function& function, const LoopForm& form,
                   const Target& target);

}  // namespace wk::opt
