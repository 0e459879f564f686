// Sequences of instructions that a chip runs wrongly unless software keeps them apart.
#pragma once

#include <memory>
#include <vector>

#include "sim/step.h"
#include "sim/wait_counters.h"

namespace wk::sim {

// Sees each instruction of one wave before it runs, and faults on one that comes too soon.
class Hazard {
 public:
  virtual ~Hazard() = default;
  virtual void observe(const Step& step) = 0;
};

using Hazards = std::vector<std::unique_ptr<Hazard>>;

// Each adds those of its family that the target has.
void add_gcn_hazards(const Target& target, const WaitCounters& counters, Hazards& hazards);
void add_matrix_hazards(const Target& target, Hazards& hazards);
void add_rdna_hazards(const Target& target, Hazards& hazards);

// How many instruction slots a step fills.
inline unsigned wait_states(const Step& step) {
  return step.op() == isa::Op::s_nop ? (step.instruction.offset & 0xf) + 1 : 1;
}

}  // namespace wk::sim
