// Under XNACK, a page fault replays a whole run of neighbouring memory instructions of one kind.
// This ends a run with s_nop wherever replaying it would read a register that it has overwritten,
// or load what it has stored.
#include <utility>

#include "amdgpu/codegen/finish/insertions.h"
#include "amdgpu/codegen/finish/passes.h"
#include "amdgpu/codegen/finish/registers.h"

namespace wk::amdgpu {
namespace {

using namespace isa;

enum class Unit : uint8_t { none, scalar, vector };

Unit unit_of(Format format) {
  return format == Format::smem     ? Unit::scalar
         : is_vector_memory(format) ? Unit::vector
                                    : Unit::none;
}

struct Run {
  RegisterSet reads;
  RegisterSet writes;

  void add(const Instruction& instruction) {
    reads.add(instruction.src);
    writes.add(instruction.dst);
  }

  bool try_to_add(const Instruction& instruction) {
    const bool had_results = !writes.empty();
    add(instruction);
    return !had_results ||
           !(info(instruction.op).traits.has(Trait::stores) || reads.intersects(writes));
  }
};

}  // namespace

// A branch ends a run and a label does not, so layout order is the only path that matters.
void break_replayed_clauses(Code& code) {
  std::vector<Insertion>& insertions = fresh_insertions();
  Unit current = Unit::none;
  Run run;
  for (uint32_t index = 0; index < code.instructions.size(); ++index) {
    const Instruction& instruction = code.instructions[index];
    const Unit unit = unit_of(info(instruction.op).format);
    const bool continues = std::exchange(current, unit) == unit;
    if (unit == Unit::none || (continues && run.try_to_add(instruction))) continue;
    if (continues) insertions.push_back({index, {Op::s_nop}});
    run = {};
    run.add(instruction);
  }
  insert_all(insertions, code);
}

}  // namespace wk::amdgpu
