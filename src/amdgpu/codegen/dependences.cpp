#include "amdgpu/codegen/dependences.h"

#include "amdgpu/codegen/abi.h"

namespace wk::amdgpu {
namespace {

using isa::Format;
using isa::Trait;

bool is_physical(Operand x) {
  return x.kind == Operand::Kind::sgpr || x.kind == Operand::Kind::vgpr;
}

// One bit for each of Dependences::memories_.
unsigned memories_of(const Instruction& instruction) {
  if (instruction.flags.has(isa::Flag::ordered)) return 0b111;
  switch (info(instruction.op).format) {
    case Format::ds: return 0b001;
    case Format::scratch: return 0b010;
    case Format::mubuf: return instruction.src[2] == kScratchDescriptor ? 0b010 : 0b100;
    case Format::flat: return instruction.flags.has(isa::Flag::global_only) ? 0b100 : 0b111;
    default: return 0b100;
  }
}

}  // namespace

bool is_scheduling_barrier(const Instruction& instruction) {
  return info(instruction.op)
             .traits.has_any({Trait::has_effects, Trait::branches, Trait::writes_exec}) ||
         (is_physical(instruction.dst[0]) && !is_vcc(instruction.dst[0])) ||
         (instruction.op == Op::p_copy && is_physical(instruction.src[0]));
}

void Dependences::order_memory(const Instruction& instruction) {
  const bool writes =
      info(instruction.op).traits.has(Trait::stores) || instruction.flags.has(isa::Flag::ordered);
  if (!writes && instruction.flags.has(isa::Flag::invariant) &&
      info(instruction.op).format != Format::smem)
    return;
  const unsigned touched = memories_of(instruction);
  for (size_t i = 0; i < memories_.size(); ++i) {
    if ((touched >> i & 1) == 0) continue;
    Memory& memory = memories_[i];
    if (writes || !instruction.flags.has(isa::Flag::invariant)) depend(memory.store, false);
    if (writes) {
      for (const Stamp load : memory.loads) depend(load, false);
      memory.loads.clear();
      memory.store = current_;
    } else {
      memory.loads.push_back(current_);
    }
  }
}

void Dependences::build(std::span<const Instruction> code) {
  base_ = current_;
  starts_.reserve(code.size() + 1);
  list_.reserve(2 * code.size());
  starts_.assign(1, 0);
  list_.clear();
  for (Memory& memory : memories_) memory.loads.clear();
  for (const Instruction& instruction : code) {
    ++current_;
    for (const Operand& source : instruction.src) {
      if (is_vcc(source)) depend(std::exchange(latest_vcc_, current_), true);
      Stamp previous = 0;
      each_temp([&](uint32_t temp) {
        if (std::exchange(previous, latest_[temp]) != latest_[temp]) depend(previous, true);
        if (liveness_.is_redefined(temp)) latest_[temp] = current_;
      })(source);
    }
    for (const Operand& result : instruction.dst) {
      if (is_vcc(result)) depend(std::exchange(latest_vcc_, current_), false);
      each_temp([&](uint32_t temp) { depend(std::exchange(latest_[temp], current_), false); })(
          result);
    }
    const isa::Traits traits = info(instruction.op).traits;
    if (traits.has_any({Trait::reads_scc, Trait::writes_scc}))
      depend(std::exchange(latest_scc_, current_), false);
    if (traits.has_any({Trait::loads, Trait::stores})) order_memory(instruction);
    starts_.push_back(list_.size());
  }
}

}  // namespace wk::amdgpu
