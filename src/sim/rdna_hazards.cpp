// The hazards of gfx10 to gfx12. Most last until a certain kind of instruction ends them.
//
// Sources: LLVM's GCNHazardRecognizer and AMDGPUWaitSGPRHazards.
#include <algorithm>
#include <array>
#include <deque>

#include "sim/chip.h"
#include "sim/fault.h"
#include "sim/hazard.h"

namespace wk::sim {
namespace {

using isa::Op;
using isa::Trait;

// The fields of s_waitcnt_depctr, which gfx12 calls s_wait_alu.
enum Dependency : uint16_t {
  kSaSdst = 0x0001,
  kVaVcc = 0x0002,
  kVmVsrc = 0x001c,
  kVaSdst = 0x0e00,
  kVaVdst = 0xf000,
};

bool waits_for(const Step& step, Dependency field) {
  return step.op() == Op::s_waitcnt_depctr && (step.instruction.offset & field) == 0;
}

bool is_scalar_alu(const Step& step) {
  return step.unit == Unit::salu || step.unit == Unit::control;
}
bool is_vector_access(const Step& step) {
  return step.unit == Unit::vector_memory || step.unit == Unit::lds;
}
bool drains_valu(const Step& step) { return is_vector_access(step) || waits_for(step, kVaVdst); }

// The halves of a register that an operand names, as two bits.
unsigned halves_of(const isa::Operand& operand, isa::OperandType type) {
  if (!isa::is_16_bit(type)) return 3;
  return operand.modifiers.has(isa::Modifier::op_sel) ? 2 : 1;
}

bool feeds_vgpr(const Step& first, const Step& then) {
  if ((first.writes.vector & then.reads.vector).none()) return false;
  if (first.dual_y || then.dual_y) return true;
  const unsigned written = halves_of(first.instruction.dst[0], isa::info(first.op()).dst[0]);
  for (size_t i = 0; i < then.instruction.src.size(); ++i) {
    const isa::Operand& source = then.instruction.src[i];
    if ((first.writes.vector & RegisterSet::of(source).vector).any() &&
        (written & halves_of(source, isa::info(then.op()).src[i])) != 0) {
      return true;
    }
  }
  return false;
}

const ScalarSet kVcc = ScalarSet(3) << isa::kVcc;
const ScalarSet kExec = ScalarSet(3) << isa::kExec;
const ScalarSet kNamedOrVcc = ~ScalarSet() >> (ScalarSet().size() - isa::kTtmp0);

// SGPRs in one state, with the last instruction that put one there.
struct Marked {
  void add(const ScalarSet& more, const Step& step) {
    if (more.none()) return;
    registers |= more;
    last = &step;
  }
  void clear() { registers.reset(); }
  void forbid(const ScalarSet& used, const char* sequence) const {
    if ((registers & used).any()) conflict(*last, "hazard: {}", sequence);
  }

  ScalarSet registers;
  const Step* last = nullptr;
};

class ScalarWriteAfterVectorAccess final : public Hazard {
 public:
  void observe(const Step& step) override {
    if (is_vector_access(step)) {
      being_read_.add(step.reads.scalar | kExec, step);
    } else if (is_valu(step) || waits_for(step, kVmVsrc) ||
               (step.op() == Op::s_waitcnt && step.instruction.offset == 0)) {
      being_read_.clear();
    } else if (being_read_.registers.any()) {
      being_read_.forbid(RegisterSet::of(step.instruction.dst[0]).scalar,
                         "an SGPR is overwritten while a memory instruction may still read it");
    }
  }

 private:
  Marked being_read_;
};

class VectorWriteAfterScalarLoad final : public Hazard {
 public:
  void observe(const Step& step) override {
    if (step.unit == Unit::scalar_memory) {
      being_read_.add(step.reads.scalar, step);
    } else if (is_valu(step)) {
      being_read_.forbid(step.writes.scalar,
                         "a VALU instruction overwrites an SGPR that a scalar load may still read");
    } else if (step.name.starts_with("s_wait")) {
      const WaitLimits limits = wait_limits(step.instruction, Generation::gfx10);
      if (limits[static_cast<size_t>(Counter::local)] == 0U) being_read_.clear();
    } else if (step.unit == Unit::salu) {
      being_read_.clear();
    }
  }

 private:
  Marked being_read_;
};

class ExecWriteAfterScalarRead final : public Hazard {
 public:
  void observe(const Step& step) override {
    if (waits_for(step, kSaSdst)) {
      being_read_.clear();
    } else if (!is_valu(step)) {
      being_read_.add(is_vector_access(step) ? kExec : step.reads.scalar & kExec, step);
    } else if (step.writes.scalar.any()) {
      being_read_.forbid(step.writes.scalar,
                         "a VALU instruction overwrites EXEC while another unit may still read it");
      if (step.op() != Op::v_readlane_b32 && step.op() != Op::v_readfirstlane_b32)
        being_read_.clear();
    }
  }

 private:
  Marked being_read_;
};

class BranchBetweenLdsAndMemory final : public Hazard {
 public:
  bool is_woken_by(const Step& step) const override {
    return is_vector_access(step) || step.has(Trait::branches) || step.op() == Op::s_waitcnt_vscnt;
  }
  void observe(const Step& step) override {
    if (step.unit == Unit::control && step.has(Trait::branches)) has_branched_ = true;
    if (step.op() == Op::s_waitcnt_vscnt && step.instruction.offset == 0) last_ = nullptr;
    if (!is_vector_access(step) || step.format == isa::Format::flat) return;
    if (last_ != nullptr && has_branched_ && last_->unit != step.unit) {
      conflict(*last_,
               "hazard: a branch parts an LDS access and a memory access, with no wait on vscnt");
    }
    last_ = &step;
    has_branched_ = false;
  }

 private:
  const Step* last_ = nullptr;
  bool has_branched_ = false;
};

class PermlaneAfterCmpx final : public Hazard {
 public:
  bool is_woken_by(const Step& step) const override {
    return is_valu(step) && step.has(Trait::writes_exec);
  }
  void observe(const Step& step) override {
    if (!is_valu(step) || step.op() == Op::v_nop) return;
    if (compare_ != nullptr && step.has(Trait::permutes_lanes)) {
      conflict(*compare_, "hazard: v_permlane follows v_cmpx with no VALU instruction between");
    }
    compare_ = step.has(Trait::writes_exec) ? &step : nullptr;
    is_asleep = compare_ == nullptr;
  }

 private:
  const Step* compare_ = nullptr;
};

class DenormModeAfterFloatAtomic final : public Hazard {
 public:
  bool is_woken_by(const Step& step) const override {
    return step.unit == Unit::vector_memory && step.memory.is_float_atomic();
  }
  void observe(const Step& step) override {
    if (is_woken_by(step)) {
      atomic_ = &step;
      missing_states_ = 3;
    } else if (missing_states_ > 0) {
      if (step.op() == Op::s_denorm_mode) {
        conflict(*atomic_, "hazard: s_denorm_mode follows a floating-point atomic too closely");
      }
      const bool settles = is_valu(step) || step.name.starts_with("s_wait");
      missing_states_ -= settles ? missing_states_ : std::min(missing_states_, wait_states(step));
    }
    is_asleep = missing_states_ == 0;
  }

 private:
  const Step* atomic_ = nullptr;
  unsigned missing_states_ = 0;
};

class TranscendentalUse final : public Hazard {
 public:
  bool is_woken_by(const Step& step) const override { return step.has(Trait::transcendental); }
  void observe(const Step& step) override {
    if (!is_valu(step)) {
      if (drains_valu(step)) running_ = {};
      return;
    }
    ++now_;
    for (const auto& [producer, issued] : running_) {
      if (producer != nullptr && now_ - issued <= kMostValusBetween + 1 &&
          feeds_vgpr(*producer, step)) {
        conflict(*producer, "hazard: a transcendental result is read without a wait on va_vdst");
      }
    }
    if (step.has(Trait::transcendental)) running_ = {running_[1], {&step, now_}};
    is_asleep = running_[1].producer == nullptr || now_ - running_[1].issued > kMostValusBetween;
    if (is_asleep) running_ = {};
  }

 private:
  static constexpr uint64_t kMostValusBetween = 5;

  struct Running {
    const Step* producer = nullptr;
    uint64_t issued = 0;
  };

  std::array<Running, 2> running_;
  uint64_t now_ = 0;  // In VALU instructions.
};

// A wave64 instruction forwards wrongly from two recent results with a change of EXEC between.
class PartialForwarding final : public Hazard {
 public:
  void observe(const Step& step) override {
    if (drains_valu(step)) recent_.clear();
    if (step.unit == Unit::salu && step.writes_exec() && !recent_.empty()) {
      recent_.front().precedes_exec_write = true;
    }
    if (!is_valu(step)) return;
    check(step);
    recent_.push_front({&step});
    if (recent_.size() > kMostAfter + kMostBetween + 2) recent_.pop_back();
  }

 private:
  static constexpr size_t kMostAfter = 4;
  static constexpr size_t kMostBetween = 2;

  struct Producer {
    const Step* step;
    bool precedes_exec_write = false;
  };

  void check(const Step& step) const {
    if (std::ranges::none_of(recent_, &Producer::precedes_exec_write)) return;
    VectorSet sources = step.reads.vector;
    const auto supplies = [&](const Producer& producer) {
      return (producer.step->writes.vector & sources).any() && feeds_vgpr(*producer.step, step);
    };
    const size_t newer = std::ranges::find_if(recent_, supplies) - recent_.begin();
    if (newer > kMostAfter) return;
    bool has_exec_changed = false;
    for (size_t i = newer; i < std::min(recent_.size(), newer + kMostBetween + 2); ++i) {
      has_exec_changed |= i > newer && recent_[i].precedes_exec_write;
      if (has_exec_changed && supplies(recent_[i])) {
        conflict(*recent_[i].step,
                 "hazard: two sources were written on either side of a change of EXEC, with no "
                 "wait on va_vdst");
      }
      sources &= ~recent_[i].step->writes.vector;
    }
  }

  std::deque<Producer> recent_;  // Newest first.
};

// A VALU instruction may keep a copy of an SGPR that it has read. Once the SGPR is rewritten, the
// next reader can get that copy unless it waits for the write.
class StaleSgprCopy : public Hazard {
 protected:
  void apply_waits(const Step& step) {
    if (waits_for(step, kSaSdst)) salu_wrote_.clear();
    if (waits_for(step, kVaSdst)) valu_wrote_.registers &= kVcc;
    if (waits_for(step, kVaVcc)) valu_wrote_.registers &= ~kVcc;
  }

  void check_reads(const Step& step) {
    const ScalarSet& reads = step.reads.scalar;
    // A scalar read stalls until VALU writes of its kind of register are done.
    if (!is_valu(step) && (reads & kVcc).any()) valu_wrote_.registers &= ~kVcc;
    if (!is_valu(step) && (reads & kNamedOrVcc & ~kVcc).any()) valu_wrote_.registers &= kVcc;
    salu_wrote_.forbid(reads,
                       "an SGPR that a VALU instruction has read is rewritten, then read without a "
                       "wait on sa_sdst");
    valu_wrote_.forbid(reads,
                       "an SGPR that a VALU instruction has read is rewritten, then read without a "
                       "wait on va_sdst or va_vcc");
  }

  void record_writes(const Step& step, const ScalarSet& copied) {
    // A return address has landed by the time that the jump has.
    if (step.op() == Op::s_swappc_b64 || step.op() == Op::s_call_b64) return;
    (is_valu(step) ? valu_wrote_ : salu_wrote_)
        .add(step.writes.scalar & copied & kNamedOrVcc, step);
  }

  Marked salu_wrote_;
  Marked valu_wrote_;
};

// On gfx11 in wave64, only lane masks are copied.
class RewrittenLaneMask final : public StaleSgprCopy {
 public:
  void observe(const Step& step) override {
    apply_waits(step);
    if (is_valu(step) || is_scalar_alu(step)) {
      check_reads(step);
      record_writes(step, masks_);
    }
    masks_ &= ~step.writes.scalar;
    for (size_t i = 0; i < step.instruction.src.size(); ++i) {
      if (isa::info(step.op()).src[i] == isa::OperandType::lane_mask) {
        masks_ |= RegisterSet::of(step.instruction.src[i]).scalar;
      }
    }
    // LLVM does not follow this hazard into a call, or out of one.
    if (step.op() == Op::s_swappc_b64 || step.op() == Op::s_setpc_b64) masks_.reset();
  }

 private:
  ScalarSet masks_;
};

// On gfx12, any pair of SGPRs is, for the rest of the wave's life.
class RewrittenSgprPair final : public StaleSgprCopy {
 public:
  void observe(const Step& step) override {
    if (step.unit == Unit::scalar_memory || step.format == isa::Format::mubuf) {
      salu_wrote_.clear();
      valu_wrote_.clear();
    }
    if (!is_valu(step) && !is_scalar_alu(step)) return;
    apply_waits(step);
    if (step.touches.scalar.none()) return;
    check_reads(step);
    if (is_valu(step)) {
      const ScalarSet pairs = (step.reads.scalar | step.reads.scalar >> 1) & even_;
      copied_ |= pairs | pairs << 1;
    }
    // VCC has a single state, which the last write decides.
    if ((step.writes.scalar & kVcc).any())
      (is_valu(step) ? salu_wrote_ : valu_wrote_).registers &= ~kVcc;
    record_writes(step, copied_);
  }

 private:
  static constexpr uint64_t kEvenBits = 0x5555555555555555;

  const ScalarSet even_ = ScalarSet(kEvenBits) << 64 | ScalarSet(kEvenBits);
  ScalarSet copied_;
};

}  // namespace

void add_rdna_hazards(const Target& target, Hazards& hazards) {
  using enum Chip;
  const Chip chip = chip_of(target);
  const auto add = [&]<class Kind>(Chips chips, Kind hazard) {
    if (chips.has(chip)) hazards.add(std::make_unique<Kind>(std::move(hazard)));
  };
  add(gfx10_1, ScalarWriteAfterVectorAccess());
  add(gfx10_1, VectorWriteAfterScalarLoad());
  add(gfx10_1, ExecWriteAfterScalarRead());
  add(gfx10_1, BranchBetweenLdsAndMemory());
  add({gfx10_1, gfx10_3}, DenormModeAfterFloatAtomic());
  add({gfx10_1, gfx11_0, gfx11_5, gfx12}, PermlaneAfterCmpx());
  add(gfx11_0, TranscendentalUse());
  add(gfx12, RewrittenSgprPair());
  if (target.wave_size() == 64) {
    add({gfx11_0, gfx11_5}, PartialForwarding());
    add({gfx11_0, gfx11_5}, RewrittenLaneMask());
  }
}

}  // namespace wk::sim
