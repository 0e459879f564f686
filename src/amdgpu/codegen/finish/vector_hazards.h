// Hazards between VALU instructions, from gfx10 on. See interlocks.h for their members.
#pragma once

#include "amdgpu/codegen/finish/interlocks.h"

namespace wk::amdgpu {

// A lane permutation straight after v_cmpx, or a WMMA that multiplies the result of the one before.
class AdjacentValuHazard {
 public:
  void check(const isa::Instruction& instruction, Cure& cure) const {
    const isa::Traits traits = isa::info(instruction.op).traits;
    cure.needs_real_valu |= follows_cmpx_ && traits.has(isa::Trait::permutes_lanes);
    if (!follows_wmma_ || !traits.has(isa::Trait::matrix)) return;
    const unsigned factors =
        traits.has(isa::Trait::accumulates) ? 3 : 2;  // The sparse ones have indices.
    for (unsigned i = 0; i < factors; ++i)
      cure.needs_valu |= wmma_result_.has_any(slots_of(instruction.src[i]));
  }
  void settle(Cure& cure) const {
    cure.needs_real_valu |= follows_cmpx_;
    cure.needs_valu |= follows_wmma_;
  }

  void note(const isa::Instruction& instruction) {
    const isa::OpInfo& op = isa::info(instruction.op);
    if (!isa::is_valu(op.format)) return;
    if (instruction.op != isa::Op::v_nop)
      follows_cmpx_ = op.format == isa::Format::vopc && writes_exec(instruction);
    if (follows_wmma_) wmma_result_ = {};
    follows_wmma_ = op.traits.has(isa::Trait::matrix);
    if (follows_wmma_) wmma_result_.add(instruction.dst);
  }

  void merge(const AdjacentValuHazard& other) {
    wmma_result_ |= other.wmma_result_;
    follows_wmma_ |= other.follows_wmma_;
    follows_cmpx_ |= other.follows_cmpx_;
  }
  bool operator==(const AdjacentValuHazard&) const = default;

 private:
  VgprSet wmma_result_;
  bool follows_wmma_ = false;
  bool follows_cmpx_ = false;
};

// VGPRs that matter until a number of VALU instructions have passed.
struct RecentVgprs {
  VgprSet registers;
  uint8_t valus_left = 0;

  bool is_read_by(const isa::Instruction& instruction) const {
    return valus_left > 0 && registers.has_any(instruction.src);
  }
  // A VOPD passes as one, so its first half does not count.
  void pass(const isa::Instruction& valu) {
    if (valus_left == 0 || valu.encoding == isa::Encoding::dual_x) return;
    if (--valus_left == 0) registers = {};
  }
  void merge(const RecentVgprs& other) {
    registers |= other.registers;
    valus_left = std::max(valus_left, other.valus_left);
  }
  bool operator==(const RecentVgprs&) const = default;
};

// Memory instructions wait for every VGPR write before they read their own sources.
inline bool waits_for_vgpr_writes(const isa::Instruction& instruction) {
  return is_vector_access(instruction) || waits_for(instruction, isa::kValuWritesVgpr);
}

// gfx11.0: a transcendental's result, with at most five VALUs and one transcendental in between.
class TranscendentalUseHazard {
 public:
  void check(const isa::Instruction& instruction, Cure& cure) const {
    if (is_live() && is_valu(instruction) &&
        (last_.is_read_by(instruction) || before_last_.is_read_by(instruction)))
      settle(cure);
  }
  void settle(Cure& cure) const {
    if (is_live()) cure.dependencies |= isa::kValuWritesVgpr;
  }

  void note(const isa::Instruction& instruction) {
    constexpr uint8_t kValus = 6;
    if (is_live() && is_valu(instruction)) {
      last_.pass(instruction);
      before_last_.pass(instruction);
    } else if (is_live() && waits_for_vgpr_writes(instruction)) {
      *this = {};
    }
    if (!isa::info(instruction.op).traits.has(isa::Trait::transcendental)) return;
    before_last_ = last_;
    last_ = {.valus_left = kValus};
    last_.registers.add(instruction.dst);
  }

  void merge(const TranscendentalUseHazard& other) {
    last_.merge(other.last_);
    before_last_.merge(other.before_last_);
  }
  bool operator==(const TranscendentalUseHazard&) const = default;

 private:
  bool is_live() const { return last_.valus_left > 0; }

  RecentVgprs last_;
  RecentVgprs before_last_;
};

// gfx11 in wave64: a VALU reads one VGPR written just before an SALU write of EXEC, and one written
// just after it. At most two VALUs are between those writes, and at most four after the second.
class PartialForwardingHazard {
 public:
  void check(const isa::Instruction& instruction, Cure& cure) const {
    if (is_valu(instruction) && before_.is_read_by(instruction) && after_.is_read_by(instruction)) {
      cure.dependencies |= isa::kValuWritesVgpr;
    }
  }
  void settle(Cure& cure) const {
    if (before_.valus_left > 0 || !latest_[0].empty()) cure.dependencies |= isa::kValuWritesVgpr;
  }

  void note(const isa::Instruction& instruction) {
    if (is_valu(instruction)) {
      const bool may_be_second = before_.valus_left > kValusAfter;
      before_.pass(instruction);
      after_.pass(instruction);
      before_.registers.remove(slots_of(instruction.dst[0]));
      latest_ = {VgprSet(), latest_[0], latest_[1]};
      latest_[0].add(instruction.dst);
      if (may_be_second) after_.merge({latest_[0], kValusAfter});
    } else if (waits_for_vgpr_writes(instruction)) {
      *this = {};
    } else if (writes_exec(instruction)) {
      for (const VgprSet& written : latest_) before_.merge({written, kValusBetween + kValusAfter});
    }
  }

  void merge(const PartialForwardingHazard& other) {
    for (size_t i = 0; i < latest_.size(); ++i) latest_[i] |= other.latest_[i];
    before_.merge(other.before_);
    after_.merge(other.after_);
  }
  bool operator==(const PartialForwardingHazard&) const = default;

 private:
  // With the VALU that ends each stretch.
  static constexpr uint8_t kValusBetween = 3;
  static constexpr uint8_t kValusAfter = 5;

  std::array<VgprSet, kValusBetween> latest_;  // What the last few VALUs wrote.
  RecentVgprs before_;
  RecentVgprs after_;
};

// A VALU's read of an SGPR may leave a copy that outlives the next write, unless that is waited
// for. On gfx12 any read does, of the whole pair and for good. On gfx11 in wave64 only a lane
// mask's does.
template <Generation kGeneration>
class StaleSgprHazard {
 public:
  void assume_other_function_ran() { copied_.fill(); }

  void check(const isa::Instruction& instruction, Cure& cure) const {
    if (!has_writes_) return;
    const bool is_alu = is_valu(instruction) || isa::is_salu(isa::info(instruction.op).format);
    if (kGeneration == Generation::gfx12 && !is_alu) return;
    const auto check_read = [&](Slots slots) {
      if (!slots.is_scalar()) return;
      if (salu_writes_.has_any(slots)) cure.dependencies |= isa::kSaluWritesSgpr;
      if ((is_valu(instruction) || kGeneration == Generation::gfx11) &&
          valu_writes_.has_any(slots)) {
        cure.dependencies |= slots.overlaps(kVccSlots) ? isa::kValuWritesVcc : isa::kValuWritesSgpr;
      }
    };
    for_each_register(instruction.src, check_read);
    if (branches_on_vcc(instruction.op)) check_read(kVccSlots);
  }

  void settle(Cure& cure) const {
    if (!salu_writes_.empty()) cure.dependencies |= isa::kSaluWritesSgpr;
    if (valu_writes_.has_any(kVccSlots)) cure.dependencies |= isa::kValuWritesVcc;
    if (valu_writes_.has_any(kNamedSlots)) cure.dependencies |= isa::kValuWritesSgpr;
  }

  void note(const isa::Instruction& instruction) {
    const isa::OpInfo& op = isa::info(instruction.op);
    if (isa::is_valu(op.format)) {
      note_valu_reads(instruction, op);
      note_writes(instruction, valu_writes_);
    } else if (instruction.op == isa::Op::s_waitcnt_depctr) {
      if (waits_for(instruction, isa::kSaluWritesSgpr)) salu_writes_ = {};
      if (waits_for(instruction, isa::kValuWritesVcc)) valu_writes_.remove(kVccSlots);
      if (waits_for(instruction, isa::kValuWritesSgpr)) valu_writes_.keep(kVccSlots);
      has_writes_ = !salu_writes_.empty() || !valu_writes_.empty();
    } else if (isa::is_salu(op.format)) {
      note_writes(instruction, salu_writes_);
    } else if (kGeneration == Generation::gfx12 &&
               (op.format == isa::Format::smem || op.format == isa::Format::mubuf)) {
      salu_writes_ = valu_writes_ = {};  // These wait for all SGPR writes by themselves.
      has_writes_ = false;
    }
  }

  void merge(const StaleSgprHazard& other) {
    copied_ |= other.copied_;
    salu_writes_ |= other.salu_writes_;
    valu_writes_ |= other.valu_writes_;
    has_writes_ |= other.has_writes_;
  }
  bool operator==(const StaleSgprHazard&) const = default;

 private:
  static constexpr Slots kNamedSlots = scalar_slots(0, isa::kVcc);

  void note_valu_reads(const isa::Instruction& instruction, const isa::OpInfo& op) {
    for (size_t i = 0; i < instruction.src.size(); ++i) {
      if (instruction.src[i].kind != isa::Operand::Kind::sgpr) continue;
      if (kGeneration == Generation::gfx11 && op.src[i] != isa::OperandType::lane_mask) continue;
      const Slots slots = slots_of(instruction.src[i]);
      copied_.add(Slots{slots.first & ~1U, align_up(slots.end, 2)});
    }
  }

  void note_writes(const isa::Instruction& instruction, SgprSet& writes) {
    for (const isa::Operand& result : instruction.dst) {
      if (result.kind != isa::Operand::Kind::sgpr || result.value > isa::kVccHi ||
          !copied_.has_any(slots_of(result)))
        continue;
      writes.add(slots_of(result));
      has_writes_ = true;
    }
  }

  SgprSet copied_;
  SgprSet salu_writes_;
  SgprSet valu_writes_;
  bool has_writes_ = false;
};

}  // namespace wk::amdgpu
