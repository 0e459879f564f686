#include "amdgpu/codegen/dead_code.h"

#include <algorithm>

#include "amdgpu/codegen/memory_ops.h"

namespace wk::amdgpu {
namespace {

using isa::Trait;

// A sweep follows a value once round a loop. After this many, all that may go round are kept.
constexpr unsigned kMaxSweeps = 4;

enum class Use : uint8_t { unseen, defined_unused, used };

class DeadCode {
 public:
  explicit DeadCode(MachineFunction& function)
      : function_(function),
        uses_(function.temps.size()),
        is_needed_(function.instructions.size()) {
    // A loop's phis are known to be needed, which spares a second sweep.
    for (const Edge edge : function.logical_edges) {
      if (edge.to > edge.from) continue;
      for (const Instruction& copy : function.code(function.blocks[edge.to])) {
        if (copy.op != Op::p_copy) break;
        each_temp([&](uint32_t temp) { uses_[temp] = Use::used; })(copy.src[0]);
      }
    }
  }

  // Returns whether it found a use of a definition that it had already passed.
  bool sweep() {
    bool again = false;
    bool scc_is_live = false;
    bool vcc_is_live = false;
    for (size_t i = function_.instructions.size(); i-- > 0;) {
      const Instruction& instruction = function_.instructions[i];
      const isa::Traits traits = info(instruction.op).traits;
      bool needed = traits.has_any(
                        {Trait::has_effects, Trait::stores, Trait::branches, Trait::writes_exec}) ||
                    instruction.flags.has(isa::Flag::ordered) ||
                    (scc_is_live && traits.has(Trait::writes_scc));
      for (const Operand& result : instruction.dst) {
        if (is_temp(result)) {
          each_temp([&](uint32_t temp) {
            needed |= uses_[temp] == Use::used;
            uses_[temp] = std::max(uses_[temp], Use::defined_unused);
          })(result);
        } else if (result) {
          needed |=
              !is_vcc(result) || instruction.op == Op::p_copy || std::exchange(vcc_is_live, false);
        }
      }
      if (!needed) continue;
      is_needed_[i] = 1;
      scc_is_live = traits.has(Trait::reads_scc) || (scc_is_live && !traits.has(Trait::writes_scc));
      vcc_is_live |= is_vcc(instruction.src[2]);
      for_each_source(function_, instruction, each_temp([&](uint32_t temp) {
                        again |= std::exchange(uses_[temp], Use::used) == Use::defined_unused;
                      }));
    }
    return again;
  }

  void keep_everything_copied() {
    for (const Instruction& instruction : function_.instructions) {
      if (instruction.op != Op::p_copy) continue;
      for (const Operand& x : {instruction.dst[0], instruction.src[0]}) {
        each_temp([&](uint32_t temp) { uses_[temp] = Use::used; })(x);
      }
    }
  }

  void compact(const Target& target) {
    const bool has_null = target.generation() >= Generation::gfx10;
    uint32_t kept = 0;
    for (MachineBlock& block : function_.blocks) {
      const uint32_t begin = std::exchange(block.begin, kept);
      for (uint32_t i = begin; i < block.end; ++i) {
        if (is_needed_[i] == 0) continue;
        Instruction& instruction = function_.instructions[kept++] = function_.instructions[i];
        if (instruction.dst[0].dwords > 1 && info(instruction.op).traits.has(Trait::loads))
          narrow_load(instruction, target);
        Operand& carry = instruction.dst[1];
        if (has_null && is_temp(carry) && uses_[carry.value] != Use::used)
          carry = Operand::sgpr(isa::kNull, carry.dwords);
      }
      block.end = kept;
    }
    function_.instructions.resize(kept);
  }

 private:
  // Drops the dwords at a load's end that are not used, and at its start if just one is.
  void narrow_load(Instruction& load, const Target& target) const {
    Operand used = load.dst[0];
    if (!is_temp(used) || load.flags.has(isa::Flag::ordered)) return;
    while (used.dwords > 1 && uses_[used.value + used.dwords - 1] != Use::used) --used.dwords;
    const auto is_used = [](Use use) { return use == Use::used; };
    const int skipped =
        std::none_of(&uses_[used.value], &uses_[used.value + used.dwords - 1], is_used)
            ? used.dwords - 1
            : 0;
    // This is within the reach of every family that has an offset at all.
    constexpr int kSafeOffset = 2032;
    const bool moves =
        skipped != 0 && info(load.op).format != isa::Format::flat && load.offset < kSafeOffset;
    if (moves) used = slice(used, skipped);
    const Op op =
        used.dwords < load.dst[0].dwords ? narrowed(load.op, used.dwords, target) : Op::none;
    if (op == Op::none) return;
    load.op = op;
    load.dst[0] = used;
    load.offset += moves ? 4 * skipped : 0;
  }

  MachineFunction& function_;
  std::vector<Use> uses_;
  std::vector<uint8_t> is_needed_;
};

}  // namespace

void remove_dead_code(MachineFunction& function, const Target& target) {
  DeadCode dead_code(function);
  for (unsigned sweeps = 1; dead_code.sweep(); ++sweeps) {
    if (sweeps == kMaxSweeps) dead_code.keep_everything_copied();
  }
  dead_code.compact(target);
}

}  // namespace wk::amdgpu
