// The hazards of gfx6 to gfx9.
//
// Sources: "Manually Inserted Wait States" in AMD's ISA manuals; LLVM's GCNHazardRecognizer.
#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "sim/chip.h"
#include "sim/fault.h"
#include "sim/hazard.h"

namespace wk::sim {
namespace {

using isa::Op;
using isa::Trait;
using enum Chip;

constexpr Chips kCdna3{gfx942, gfx950};
constexpr Chips kGfx9 = kCdna3 | Chips{gfx9, gfx90a};
constexpr Chips kFromGfx8 = kGfx9 | gfx8;
constexpr Chips kAll = kFromGfx8 | Chips{gfx6, gfx7};

bool valu_writes(const Step& step, const isa::Operand& operand) {
  return is_valu(step) && step.writes.overlaps(RegisterSet::of(operand));
}
bool valu_writes_exec(const Step& step) { return is_valu(step) && step.writes_exec(); }
bool salu_writes_m0(const Step& step) {
  return step.unit == Unit::salu && step.writes.scalar[isa::kM0];
}
bool feeds_sgpr(const Step& first, const Step& then) {
  return (first.writes.scalar & then.reads.scalar).any();
}
bool feeds_vgpr(const Step& first, const Step& then) {
  return (first.writes.vector & then.reads.vector).any();
}
bool reads_lane(const Step& step) {
  return step.op() == Op::v_readlane_b32 || step.op() == Op::v_readfirstlane_b32;
}
bool selects_lane(const Step& step) {
  return step.op() == Op::v_readlane_b32 || step.op() == Op::v_writelane_b32;
}
bool reads_zero_flag(const Step& step, isa::SpecialRegister flag) {
  return is_valu(step) &&
         std::ranges::any_of(step.instruction.src, [&](const isa::Operand& source) {
           return is_scalar(source) && source.value == flag;
         });
}
bool sets_register_of(const Step& first, const Step& then) {
  return first.name.starts_with("s_setreg") &&
         (first.instruction.offset & 0x3f) == (then.instruction.offset & 0x3f);
}
bool sets_register_twice(const Step& first, const Step& then) {
  return then.name.starts_with("s_setreg") && sets_register_of(first, then);
}
bool overwrites_store_data(const Step& first, const Step& then) {
  const isa::Operand& data = first.instruction.src[1];
  return first.unit == Unit::vector_memory && data.dwords > 2 && valu_writes(then, data) &&
         (first.format != isa::Format::mubuf || !is_scalar(first.instruction.src[3]));
}
bool writes_part_of_vgpr(const Step& step) {
  const isa::Operand& result = step.instruction.dst[0];
  return is_valu(step) &&
         (result.select != isa::SdwaSelect::dword || result.modifiers.has(isa::Modifier::op_sel));
}

struct Rule {
  Chips chips;
  unsigned wait_states;
  std::string_view sequence;
  bool (*matches)(const Step& first, const Step& then);
};

constexpr auto kRules = std::to_array<Rule>({
    {gfx6, 4, "a scalar load reads an SGPR that a VALU instruction wrote",
     [](const Step& first, const Step& then) {
       return is_valu(first) && then.unit == Unit::scalar_memory && feeds_sgpr(first, then);
     }},
    {gfx6, 4, "s_buffer_load reads an SGPR that a SALU instruction wrote",
     [](const Step& first, const Step& then) {
       return first.unit == Unit::salu && then.name.starts_with("s_buffer_") &&
              feeds_sgpr(first, then);
     }},
    {kFromGfx8, 5, "a vector memory instruction reads an SGPR that a VALU instruction wrote",
     [](const Step& first, const Step& then) {
       return is_valu(first) && then.unit == Unit::vector_memory && feeds_sgpr(first, then);
     }},
    {kAll, 4, "the lane number comes from a VALU instruction",
     [](const Step& first, const Step& then) {
       return selects_lane(then) && valu_writes(first, then.instruction.src[1]);
     }},
    {kAll, 4, "v_div_fmas reads VCC that a VALU instruction wrote",
     [](const Step& first, const Step& then) {
       return then.name.starts_with("v_div_fmas") && valu_writes(first, then.instruction.src[3]);
     }},
    {kAll, 5, "VCCZ or EXECZ is read as data after a VALU instruction changed it",
     [](const Step& first, const Step& then) {
       return (reads_zero_flag(then, isa::kVccz) &&
               valu_writes(first, isa::Operand::sgpr(isa::kVcc, 2))) ||
              (reads_zero_flag(then, isa::kExecz) && valu_writes_exec(first));
     }},
    {kAll, 2, "s_getreg reads what s_setreg wrote",
     [](const Step& first, const Step& then) {
       return then.op() == Op::s_getreg_b32 && sets_register_of(first, then);
     }},
    {{gfx6, gfx7}, 1, "s_setreg writes the same register again", sets_register_twice},
    {kFromGfx8, 2, "s_setreg writes the same register again", sets_register_twice},
    {kAll - kCdna3 - gfx6, 1, "the data of a wide store are overwritten", overwrites_store_data},
    {kCdna3, 2, "the data of a wide store are overwritten", overwrites_store_data},
    {kFromGfx8, 2, "DPP reads a VGPR that a VALU instruction wrote",
     [](const Step& first, const Step& then) {
       return then.is_dpp() && is_valu(first) && feeds_vgpr(first, then);
     }},
    {kFromGfx8, 5, "DPP follows a VALU write of EXEC",
     [](const Step& first, const Step& then) { return then.is_dpp() && valu_writes_exec(first); }},
    {kFromGfx8, 1, "s_sendmsg reads M0 that a SALU instruction wrote",
     [](const Step& first, const Step& then) {
       return salu_writes_m0(first) && then.name.starts_with("s_sendmsg");
     }},
    {kGfx9, 1, "an index in M0 comes from a SALU instruction",
     [](const Step& first, const Step& then) {
       return salu_writes_m0(first) &&
              (then.name.starts_with("s_movrel") || contains(then.name, "_addtid_"));
     }},
    {kCdna3, 1, "a VALU instruction reads a transcendental result",
     [](const Step& first, const Step& then) {
       return first.has(Trait::transcendental) && is_valu(then) &&
              !then.has(Trait::transcendental) && feeds_vgpr(first, then);
     }},
    {kCdna3, 1, "a VALU instruction touches a VGPR that was written in part",
     [](const Step& first, const Step& then) {
       return writes_part_of_vgpr(first) && is_valu(then) &&
              (first.writes.vector & then.touches.vector).any();
     }},
    {kCdna3, 2, "a VALU instruction reads an SGPR that another wrote",
     [](const Step& first, const Step& then) {
       return is_valu(first) && is_valu(then) && feeds_sgpr(first, then);
     }},
    {kCdna3, 1, "a lane is read from a VGPR that a VALU instruction wrote",
     [](const Step& first, const Step& then) {
       return reads_lane(then) && is_valu(first) && feeds_vgpr(first, then);
     }},
    {kCdna3, 4, "a single lane is accessed after a VALU write of EXEC",
     [](const Step& first, const Step& then) {
       return (reads_lane(then) || selects_lane(then)) && valu_writes_exec(first);
     }},
    {gfx950, 4, "lanes are swapped after a VALU write of EXEC",
     [](const Step& first, const Step& then) {
       return then.has(Trait::permutes_lanes) && valu_writes_exec(first);
     }},
    {gfx950, 2, "lanes are swapped in a VGPR that a VALU instruction wrote",
     [](const Step& first, const Step& then) {
       return then.has(Trait::permutes_lanes) && is_valu(first) && feeds_vgpr(first, then);
     }},
});

static_assert(std::ranges::max(kRules, {}, &Rule::wait_states).wait_states <=
              History::kDigestedSlots);

// Applies the rules to the last few instructions.
class WaitStates final : public Hazard {
 public:
  WaitStates(Chip chip, const History& history) : chip_(chip), history_(history) {}

  void observe(const Step& step) override {
    for (const Rule& rule : kRules) {
      if (!rule.chips.has(chip_)) continue;
      for (unsigned between = 0; between < rule.wait_states && between < history_.now();
           ++between) {
        const Step& first = history_.earlier(between);
        if (rule.matches(first, step)) {
          conflict(first, "hazard: {}, after {} of the {} wait states needed", rule.sequence,
                   between, rule.wait_states);
        }
      }
    }
  }

 private:
  Chip chip_;
  const History& history_;
};

// After a page fault, XNACK runs a whole series of adjacent memory instructions again.
class ReplayedClause final : public Hazard {
 public:
  explicit ReplayedClause(Unit unit) : unit_(unit) {}

  bool is_woken_by(const Step& step) const override { return step.unit == unit_; }
  void observe(const Step& step) override {
    is_asleep = step.unit != unit_;
    if (is_asleep) {
      length_ = 0;
      return;
    }
    RegisterSet reads = step.reads;
    RegisterSet writes;
    const Step* load = nullptr;
    for (const Step* earlier : std::span(clause_).first(std::min(length_, clause_.size()))) {
      reads |= earlier->reads;
      writes |= earlier->writes;
      if (earlier->instruction.dst[0]) load = earlier;
    }
    clause_[length_++ % clause_.size()] = &step;
    if (load == nullptr) return;
    if (step.has(Trait::stores)) {
      conflict(*load, "hazard: a store directly follows a load that XNACK may replay");
    }
    writes |= step.writes;
    if (reads.overlaps(writes)) {
      conflict(*load, "hazard: a clause that XNACK may replay overwrites a register it reads");
    }
  }

 private:
  Unit unit_;
  std::array<const Step*, 5> clause_{};  // As far back as LLVM looks.
  size_t length_ = 0;
};

// VCCZ follows only writes of the whole of VCC. On gfx6 and gfx7 a scalar load may spoil it too.
class StaleVccz final : public Hazard {
 public:
  StaleVccz(const WaitCounters& counters, bool loads_spoil)
      : counters_(counters), loads_spoil_(loads_spoil) {}

  bool is_woken_by(const Step& step) const override {
    return step.writes.scalar[isa::kVcc] || step.writes.scalar[isa::kVccHi] ||
           step.unit == Unit::scalar_memory || step.name.starts_with("s_cbranch_vcc");
  }
  void observe(const Step& step) override {
    const bool low = step.writes.scalar[isa::kVcc];
    const bool high = step.writes.scalar[isa::kVccHi];
    if (loads_spoil_ && step.unit == Unit::scalar_memory) {
      spoiler_ = &step;
    } else if (low != high) {
      spoiler_ = &step;
    } else if (low && !(loads_spoil_ && counters_.has_pending_scalar_load())) {
      spoiler_ = nullptr;
    } else if (spoiler_ != nullptr && step.name.starts_with("s_cbranch_vcc")) {
      conflict(*spoiler_, "hazard: VCCZ is stale until all of VCC is written again");
    }
  }

 private:
  const WaitCounters& counters_;
  bool loads_spoil_;
  const Step* spoiler_ = nullptr;
};

}  // namespace

void add_gcn_hazards(const Target& target, const WaitCounters& counters, Hazards& hazards) {
  // gfx10.1 has inherited this one.
  if (target.has(Feature::xnack))
    hazards.add(std::make_unique<ReplayedClause>(Unit::scalar_memory));
  if (target.generation() >= Generation::gfx10) return;
  if (target.has(Feature::xnack))
    hazards.add(std::make_unique<ReplayedClause>(Unit::vector_memory));
  hazards.set_stateless(std::make_unique<WaitStates>(chip_of(target), hazards.history()));
  hazards.add(std::make_unique<StaleVccz>(counters, target.generation() <= Generation::gfx7));
}

}  // namespace wk::sim
