// Branches, calls, waits, barriers, messages and hardware registers.
#include "sim/fault.h"
#include "sim/units.h"
#include "sim/wave.h"

namespace wk::sim {
namespace {

using isa::Op;

uint64_t return_address(const Wave& wave) { return wave.machine.dispatch.code_address + wave.pc; }

void branch_if(bool is_taken, Wave& wave, const Step& step) {
  if (is_taken) wave.pc += 4 * sign_extend(step.instruction.offset, 16);
}

void jump(Wave& wave, const Step& step) {
  const uint64_t address = wave.read(step, 0);
  const uint64_t pc = address - wave.machine.dispatch.code_address;
  if (!wave.machine.code.holds(pc))
    wave_fault("it jumps to {:#x}, where there is no code", address);
  wave.write(step.instruction.dst[0], return_address(wave));
  wave.pc = pc;
}

void wait(Wave& wave, const Step& step) {
  if (wave.read(step, 0) != 0) throw Unsupported("a wait count in a register");
  wave.counters.wait(wait_limits(step.instruction, wave.target.generation()));
}

bool signal_barrier(Wave& wave) {
  if (wave.has_signalled) wave_fault("it signals the barrier twice without a wait between");
  wave.has_signalled = true;
  // Up to gfx9 the waves of one compute unit share a cache that keeps their accesses in order.
  const bool orders_memory =
      wave.target.generation() < Generation::gfx10 && !wave.machine.kernel.splits_groups;
  for (const Footprint& access : wave.recent_accesses) {
    if ((access.reach.lds || !orders_memory) && wave.counters.is_pending(access.ticket)) {
      wave.barrier.leave_unfinished(wave.index, access);
    }
  }
  return wave.barrier.signal(wave.index);
}

void wait_at_barrier(Wave& wave, const Step& /*step*/) {
  if (!wave.has_signalled) wave_fault("deadlock: it waits at a barrier that it has not signalled");
  wave.has_signalled = false;
  wave.state = Wave::State::at_barrier;
}

void signal_named_barrier(Wave& wave, const Step& step) {
  if (static_cast<int32_t>(wave.read(step, 0)) != -1) throw Unsupported("named barriers");
  const bool is_first = signal_barrier(wave);
  if (step.has(isa::Trait::writes_scc)) wave.scc = is_first;
}

void end_program(Wave& wave, const Step& /*step*/) {
  wave.state = Wave::State::done;
  wave.barrier.leave(wave.index);
}

void trap(Wave& wave, const Step& step) {
  constexpr int kDebugTrap = 3;  // Without a debugger, the wave goes on.
  if (step.instruction.offset != kDebugTrap) lane_fault(wave.first_active_lane(), "it trapped");
}

// Time passes by one with each instruction.
void read_clock(Wave& wave, const Step& step) {
  constexpr int kGetRealtime = 0x83;
  if (step.unit == Unit::salu && (step.instruction.offset & 0xff) != kGetRealtime)
    throw Unsupported("this message");
  wave.write(step.instruction.dst[0], wave.machine.clock);
  wave.counters.issue(step);
}

// The bits of a hardware register that s_getreg or s_setreg names.
struct HardwareField {
  enum Id : uint8_t {
    kMode = 1,
    kFlatScratchLow = 20,
    kFlatScratchHigh = 21,
    kCycles = 29,
    kCyclesHigh = 30
  };

  explicit HardwareField(const Step& step)
      : id(step.instruction.offset & 0x3f),
        first(step.instruction.offset >> 6 & 0x1f),
        mask(low_bits((step.instruction.offset >> 11 & 0x1f) + 1) << first) {}

  uint32_t& storage(Wave& wave) const {
    if (id == kMode) return wave.mode.bits;
    if (wave.target.generation() == Generation::gfx10 &&
        (id == kFlatScratchLow || id == kFlatScratchHigh)) {
      return wave.sgprs[isa::kFlatScratch + id - kFlatScratchLow];
    }
    throw Unsupported("this hardware register");
  }

  unsigned id;
  unsigned first;
  uint32_t mask;
};

void get_hardware_register(Wave& wave, const Step& step) {
  const HardwareField field(step);
  const uint64_t clock = wave.machine.clock;
  uint32_t bits = field.id == HardwareField::kCycles ? clock : clock >> 32;
  if (field.id != HardwareField::kCycles && field.id != HardwareField::kCyclesHigh)
    bits = field.storage(wave);
  wave.write(step.instruction.dst[0], (bits & field.mask) >> field.first);
}

void replace_bits(uint32_t& word, uint32_t mask, uint32_t bits) {
  word = (word & ~mask) | (bits & mask);
}

void set_hardware_register(Wave& wave, const Step& step) {
  const HardwareField field(step);
  replace_bits(field.storage(wave), field.mask, wave.read(step, 0) << field.first);
}

template <unsigned kShift>
void set_mode_field(Wave& wave, const Step& step) {
  replace_bits(wave.mode.bits, 0xf << kShift, step.instruction.offset << kShift);
}

// M0 holds the index in its low byte, and from bit 12 which operands take it.
void set_vgpr_indexing(Wave& wave, const Step& step) {
  const Op op = step.op();
  uint32_t& m0 = wave.sgprs[isa::kM0];
  if (step.instruction.src[0]) replace_bits(m0, 0xff, wave.read(step, 0));
  if (op == Op::s_set_gpr_idx_on || op == Op::s_set_gpr_idx_mode)
    replace_bits(m0, 0xf000, step.instruction.offset << 12);
  if (op == Op::s_set_gpr_idx_on || op == Op::s_set_gpr_idx_off)
    wave.indexes_vgprs = op == Op::s_set_gpr_idx_on;
}

}  // namespace

Executor bind_control(Step& step, const Target& /*target*/) {
  using enum Op;
  if (step.name.starts_with("s_wait")) return wait;
  if (step.name.starts_with("s_set_gpr_idx_")) return set_vgpr_indexing;
  switch (step.op()) {
    case s_branch: return [](Wave& wave, const Step& step) { branch_if(true, wave, step); };
    case s_cbranch_scc0:
      return [](Wave& wave, const Step& step) { branch_if(!wave.scc, wave, step); };
    case s_cbranch_scc1:
      return [](Wave& wave, const Step& step) { branch_if(wave.scc, wave, step); };
    case s_cbranch_vccz:
      return [](Wave& wave, const Step& step) { branch_if(wave.vcc() == 0, wave, step); };
    case s_cbranch_vccnz:
      return [](Wave& wave, const Step& step) { branch_if(wave.vcc() != 0, wave, step); };
    case s_cbranch_execz:
      return [](Wave& wave, const Step& step) { branch_if(wave.exec() == 0, wave, step); };
    case s_cbranch_execnz:
      return [](Wave& wave, const Step& step) { branch_if(wave.exec() != 0, wave, step); };
    case s_getpc_b64:
    case s_call_b64:
      return [](Wave& wave, const Step& step) {
        wave.write(step.instruction.dst[0], return_address(wave));
        branch_if(step.op() == s_call_b64, wave, step);
      };
    case s_setpc_b64:
    case s_swappc_b64: return jump;
    case s_endpgm: return end_program;
    case s_trap: return trap;
    case s_sethalt:
    case s_sendmsghalt:
      return [](Wave& /*wave*/, const Step& /*step*/) { wave_fault("it halted"); };
    case s_code_end:
    case v_illegal:
      return [](Wave& /*wave*/, const Step& /*step*/) {
        wave_fault("this instruction must never run");
      };

    case s_barrier:
      return [](Wave& wave, const Step& step) {
        signal_barrier(wave);
        wait_at_barrier(wave, step);
      };
    case s_barrier_signal:
    case s_barrier_signal_isfirst: return signal_named_barrier;
    case s_barrier_wait: return wait_at_barrier;

    case s_sendmsg: return [](Wave& wave, const Step& step) { wave.counters.issue(step); };
    case s_memtime:
    case s_memrealtime:
    case s_sendmsg_rtn_b32:
    case s_sendmsg_rtn_b64: return read_clock;
    case s_getreg_b32: return get_hardware_register;
    case s_setreg_b32:
    case s_setreg_imm32_b32: return set_hardware_register;
    case s_round_mode: return set_mode_field<0>;
    case s_denorm_mode: return set_mode_field<Mode::kDenormalShift>;

    // These change only speed, or talk to a debugger that is not there.
    case s_nop:
    case v_nop:
    case s_clause:
    case s_delay_alu:
    case s_sleep:
    case s_sleep_var:
    case s_wakeup:
    case s_setprio:
    case s_version:
    case s_icache_inv:
    case s_set_inst_prefetch_distance:
    case s_incperflevel:
    case s_decperflevel:
    case s_ttracedata:
    case s_ttracedata_imm:
    case s_cbranch_cdbgsys:
    case s_cbranch_cdbguser:
    case s_cbranch_cdbgsys_or_user:
    case s_cbranch_cdbgsys_and_user:
    case v_pipeflush:
    case v_clrexcp: return ignore;
    default: return nullptr;
  }
}

}  // namespace wk::sim
