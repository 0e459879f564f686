// The state of one wave.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/barrier.h"
#include "sim/hazard.h"
#include "sim/machine.h"
#include "sim/scratch.h"

namespace wk::sim {

// The MODE register. Each field has two bits for f32, then two for f16 and f64.
struct Mode {
  static constexpr unsigned kDenormalShift = 4;
  static constexpr uint32_t kDx10Clamp = 1 << 8;
  static constexpr uint32_t kIeee = 1 << 9;

  unsigned rounding(Number type) const { return bits >> (type == Number::f32 ? 0 : 2) & 3; }
  bool keeps_denormal_inputs(Number type) const { return (denormals(type) & 1) != 0; }
  bool keeps_denormal_results(Number type) const { return (denormals(type) & 2) != 0; }
  unsigned denormals(Number type) const { return Mode{bits >> kDenormalShift}.rounding(type); }

  uint32_t bits = 0;
};

struct Wave {
  enum class State : uint8_t { running, at_barrier, done };

  Wave(Machine& machine, const Region& lds, Barrier& barrier, unsigned index);
  Wave(const Wave&) = delete;
  Wave& operator=(const Wave&) = delete;

  uint64_t sgpr_pair(unsigned first) const { return join(sgprs[first], sgprs[first + 1]); }
  void set_sgpr_pair(unsigned first, uint64_t value) {
    sgprs[first] = value;
    sgprs[first + 1] = value >> 32;
  }
  uint64_t exec() const { return sgpr_pair(isa::kExec) & all_lanes; }
  uint64_t vcc() const { return sgpr_pair(isa::kVcc) & all_lanes; }
  void set_exec(uint64_t lanes) { write(isa::Operand::sgpr(isa::kExec, size / 32), lanes); }
  unsigned first_active_lane() const { return exec() == 0 ? 0 : std::countr_zero(exec()); }

  // A source that is a scalar register or a constant; an absent one is zero.
  uint64_t read(const Step& step, size_t source) const {
    const isa::Operand& operand = step.instruction.src[source];
    if (!is_scalar(operand)) return step.constants[source];
    if (operand.value == isa::kNull || operand.value >= isa::kSharedBase)
      return read_special(operand);
    return operand.dwords == 1 ? sgprs[operand.value] : sgpr_pair(operand.value);
  }
  void write(const isa::Operand& scalar, uint64_t value) {
    if (!scalar || scalar.value == isa::kNull) return;
    sgprs[scalar.value] = value;
    if (scalar.dwords > 1) sgprs[scalar.value + 1] = value >> 32;
  }
  Row* rows(const isa::Operand& vector) {
    return &vgprs[vector.value + (vector.kind == isa::Operand::Kind::agpr ? first_agpr : 0)];
  }

  // The step with its registers moved up by an index, and checked where they now are.
  Step indexed(const Step& step, uint32_t result_index,
               const std::array<uint32_t, 3>& source_indices);
  // Equal for equal registers.
  size_t digest() const;

  Machine& machine;
  const Target& target;
  const Region& lds;
  Barrier& barrier;
  const unsigned index;  // Within the group.
  const unsigned size;
  const uint64_t all_lanes;
  const unsigned first_agpr;

  State state = State::running;
  uint64_t pc = 0;  // Within the code object.
  bool scc = true;
  bool indexes_vgprs = false;
  bool has_signalled = false;
  uint32_t phase = 0;  // The barriers that it has passed.
  Mode mode;
  std::array<uint32_t, 256> sgprs;
  std::vector<Row> vgprs;
  Scratch scratch;
  uint64_t scratch_address = 0;

  WaitCounters counters;
  Hazards hazards;
  // The last few accesses that another wave, or the scalar cache, could see too early.
  std::vector<Footprint> recent_accesses;
  size_t accesses_recorded = 0;

 private:
  uint64_t read_special(const isa::Operand& operand) const;
};

}  // namespace wk::sim
