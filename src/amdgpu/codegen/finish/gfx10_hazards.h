// The hazards that only gfx10 has. See interlocks.h for their members.
#pragma once

#include "amdgpu/codegen/finish/interlocks.h"

namespace wk::amdgpu {

// gfx10.1: one unit overwrites a scalar register that another has yet to read.
class ScalarOverwriteHazard {
 public:
  void check(const isa::Instruction& instruction, Cure& cure) const {
    if (!is_valu(instruction)) {
      const bool overwrites =
          vector_access_reads_.has_any(instruction.dst) ||
          (writes_exec(instruction) && vector_access_reads_.has_any(kExecSlots));
      if (overwrites) cure.dependencies |= isa::kMemoryReadsSources;
      return;
    }
    cure.needs_salu |= scalar_load_reads_.has_any(instruction.dst);
    if (other_unit_reads_exec_ && writes_exec(instruction))
      cure.dependencies |= isa::kSaluWritesSgpr;
  }

  void settle(Cure& cure) const {
    if (!vector_access_reads_.empty()) cure.dependencies |= isa::kMemoryReadsSources;
    if (other_unit_reads_exec_) cure.dependencies |= isa::kSaluWritesSgpr;
  }

  void note(const isa::Instruction& instruction) {
    using isa::Format;
    const isa::OpInfo& op = isa::info(instruction.op);
    if (is_valu(instruction)) {
      vector_access_reads_ = {};
      const bool writes_sgpr =
          slots_of(instruction.dst[0]).is_scalar() || slots_of(instruction.dst[1]).is_scalar();
      // LLVM does not count the result of reading a lane.
      const bool reads_lane = instruction.op == isa::Op::v_readlane_b32 ||
                              instruction.op == isa::Op::v_readfirstlane_b32;
      if (writes_sgpr && !reads_lane) other_unit_reads_exec_ = false;
    } else if (is_vector_access(instruction)) {
      vector_access_reads_.add(instruction.src);
      vector_access_reads_.add(kExecSlots);
      if (op.traits.has(isa::Trait::reads_m0)) vector_access_reads_.add(kM0Slots);
      other_unit_reads_exec_ = true;
    } else if (op.format == Format::smem) {
      scalar_load_reads_.add(instruction.src);
    } else {
      note_salu(instruction, op);
    }
  }

  void merge(const ScalarOverwriteHazard& other) {
    vector_access_reads_ |= other.vector_access_reads_;
    scalar_load_reads_ |= other.scalar_load_reads_;
    other_unit_reads_exec_ |= other.other_unit_reads_exec_;
  }
  bool operator==(const ScalarOverwriteHazard&) const = default;

 private:
  void note_salu(const isa::Instruction& instruction, const isa::OpInfo& op) {
    using isa::Op;
    const bool is_waitcnt = instruction.op == Op::s_waitcnt;
    if (waits_for(instruction, isa::kMemoryReadsSources) || (is_waitcnt && instruction.offset == 0))
      vector_access_reads_ = {};
    const bool computes =
        op.format != isa::Format::sopp && (op.format != isa::Format::sopk || instruction.dst[0]);
    if (computes ||
        (is_waitcnt && isa::unpack_waitcnt(instruction.offset, Generation::gfx10).lgkm == 0))
      scalar_load_reads_ = {};
    if (waits_for(instruction, isa::kSaluWritesSgpr)) other_unit_reads_exec_ = false;
    other_unit_reads_exec_ |=
        op.traits.has(isa::Trait::writes_exec) || any_overlaps(instruction.src, kExecSlots) ||
        instruction.op == Op::s_cbranch_execz || instruction.op == Op::s_cbranch_execnz;
  }

  SgprSet vector_access_reads_;
  SgprSet scalar_load_reads_;
  bool other_unit_reads_exec_ = false;
};

// gfx10.1: DS, a branch and then vector memory, or the other way round.
class BranchBetweenAccessesHazard {
 public:
  void check(const isa::Instruction& instruction, Cure& cure) const {
    const Units unit = unit_of(instruction);
    cure.needs_stores_done |= !unit.empty() && !(before_branch_ - unit).empty();
  }
  void settle(Cure& cure) const { cure.needs_stores_done |= !latest_.empty(); }

  void note(const isa::Instruction& instruction) {
    const Units unit = unit_of(instruction);
    const bool drains = instruction.op == isa::Op::s_waitcnt_vscnt && instruction.offset == 0;
    if (!unit.empty() || drains) {
      latest_ = unit;
      before_branch_ = {};
    } else if (isa::info(instruction.op).traits.has(isa::Trait::branches)) {
      before_branch_ = latest_;
    }
  }

  void merge(const BranchBetweenAccessesHazard& other) {
    latest_ |= other.latest_;
    before_branch_ |= other.before_branch_;
  }
  bool operator==(const BranchBetweenAccessesHazard&) const = default;

 private:
  enum class Unit : uint8_t { local, vector };
  using Units = EnumSet<Unit, uint8_t>;

  static Units unit_of(const isa::Instruction& instruction) {
    const isa::Format format = isa::info(instruction.op).format;
    if (format == isa::Format::ds) return Unit::local;
    return isa::is_vector_memory(format) && format != isa::Format::flat ? Units(Unit::vector)
                                                                        : Units();
  }

  Units latest_;
  Units before_branch_;
};

// s_denorm_mode soon after a floating-point atomic. Any atomic is taken for one.
class DenormalModeHazard {
 public:
  void check(const isa::Instruction& instruction, Cure& cure) const {
    if (instruction.op == isa::Op::s_denorm_mode) settle(cure);
  }
  void settle(Cure& cure) const { cure.wait_states = std::max(cure.wait_states, states_left_); }

  void note(const isa::Instruction& instruction) {
    constexpr uint8_t kStates = 3;
    const isa::OpInfo& op = isa::info(instruction.op);
    if (isa::is_vector_memory(op.format) &&
        op.traits.has_all({isa::Trait::loads, isa::Trait::stores})) {
      states_left_ = kStates;
    } else if (states_left_ > 0) {
      const bool ends = is_valu(instruction) || instruction.op == isa::Op::s_waitcnt;
      const int states = instruction.op == isa::Op::s_nop ? instruction.offset + 1 : 1;
      states_left_ = ends ? 0 : std::max(states_left_ - states, 0);
    }
  }

  void merge(const DenormalModeHazard& other) {
    states_left_ = std::max(states_left_, other.states_left_);
  }
  bool operator==(const DenormalModeHazard&) const = default;

 private:
  uint8_t states_left_ = 0;
};

}  // namespace wk::amdgpu
