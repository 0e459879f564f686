// Cross-lane operations, barriers, and the other intrinsics that stand for one instruction.
#include "amdgpu/codegen/finish.h"
#include "amdgpu/codegen/selector.h"
#include "amdgpu/isa/immediates.h"

namespace wk::amdgpu {

using enum isa::Op;
using IrOp = ir::Op;

Operand Selector::select_ballot(Value v) {
  const Value condition = input(v, 0);
  if (is_clean(condition)) return mask(condition);
  if (body_.is_constant(condition, 1)) return receive(out_.exec());
  return out_.emit(out_.mask_op(s_and_b32, s_and_b64), mask(condition), out_.exec());
}

// The lanes that these do not write keep the first operand, so it is copied to the result first.
Operand Selector::select_lane_permute(Value v) {
  const IrOp op = body_.op(v);
  Instruction instruction;
  Operand old = source(v, 0);
  if (op == IrOp::writelane) {
    old = source(v, 2);
    instruction = {.op = v_writelane_b32, .src = {out_.in_sgpr(source(v, 0)), source(v, 1)}};
    Operand& lane = instruction.src[1];
    if (is_literal(lane)) {
      lane = isa::inline_integer(static_cast<int>(lane.value % target_.wave_size()));
    } else if (target_.constant_bus_limit() > 1) {
      lane = out_.in_sgpr(lane);
    } else {
      // Only M0 can give the lane without using the bus.
      out_.copy(Operand::sgpr(isa::kM0), lane);
      lane = Operand::sgpr(isa::kM0);
    }
  } else if (op == IrOp::update_dpp) {
    if (!target_.has(Feature::dpp)) require(none, v);
    const uint32_t control = immediate(v, 2) & 0x1ff;
    const bool is_wave_wide =
        (control >= 0x130 && control <= 0x13f) || control == 0x142 || control == 0x143;
    const bool is_row_share =
        control >= (target_.has(Feature::aligned_vgpr_tuples) ? 0x160 : 0x150);
    if (target_.generation() >= Generation::gfx10 ? is_wave_wide : is_row_share) {
      fail(body_.location(v), "{} has no DPP control {:#x}", target_.name(), control);
    }
    instruction = {
        .op = v_mov_b32, .encoding = isa::Encoding::dpp16, .src = {out_.in_vgpr(source(v, 1))}};
    instruction.offset = static_cast<int32_t>(control | (immediate(v, 3) & 15) << isa::kDppRowMask |
                                              (immediate(v, 4) & 15) << isa::kDppBankMask |
                                              immediate(v, 5) << isa::kDppBoundCtrl);
  } else {
    instruction = {.op = op == IrOp::permlane16 ? v_permlane16_b32 : v_permlanex16_b32,
                   .src = {out_.in_vgpr(source(v, 1)), out_.in_sgpr(source(v, 2)),
                           out_.in_sgpr(source(v, 3))}};
    require(instruction.op, v);
    for (const unsigned i : {0, 1})
      instruction.src[i].modifiers.set(isa::Modifier::op_sel, immediate(v, 4 + i) != 0);
  }
  instruction.dst[0] = instruction.src[op == IrOp::writelane ? 2 : 3] = out_.temps(Bank::vector);
  out_.copy(instruction.dst[0], old);
  out_.append(instruction);
  if (instruction.src[1] == Operand::sgpr(isa::kM0)) initialize_m0();
  return instruction.dst[0];
}

Operand Selector::select_cross_lane(Value v) {
  const Operand x = source(v, 0);
  switch (body_.op(v)) {
    case IrOp::readfirstlane: return is_vgpr(x) ? out_.emit(v_readfirstlane_b32, x) : x;
    case IrOp::readlane: {
      const Operand lane = source(v, 1);
      if (!is_vgpr(x)) return x;
      return out_.emit(
          v_readlane_b32, x,
          is_literal(lane) ? literal(lane.value % target_.wave_size()) : out_.in_sgpr(lane));
    }
    case IrOp::mov_dpp8:
      if (target_.generation() < Generation::gfx10) require(none, v);
      return out_
          .append({.op = v_mov_b32,
                   .encoding = isa::Encoding::dpp8,
                   .offset = static_cast<int32_t>(immediate(v, 1) & low_bits(24)),
                   .dst = {out_.temps(Bank::vector)},
                   .src = {out_.in_vgpr(x)}})
          .dst[0];
    case IrOp::permlane64:
      require(v_permlane64_b32, v);
      return out_.emit(v_permlane64_b32, out_.in_vgpr(x));
    default: break;
  }
  Instruction instruction{.op = ds_swizzle_b32, .dst = {out_.temps(Bank::vector)}};
  if (body_.op(v) == IrOp::ds_swizzle) {
    instruction.offset = static_cast<int32_t>(immediate(v, 1) & 0xffff);
    instruction.src[0] = out_.in_vgpr(x);
  } else {
    instruction.op = body_.op(v) == IrOp::ds_bpermute ? ds_bpermute_b32 : ds_permute_b32;
    require(instruction.op, v);
    instruction.src = {out_.in_vgpr(x), out_.in_vgpr(source(v, 1))};
  }
  return out_.append(instruction).dst[0];
}

Pair Selector::select_intrinsic(Value v) {
  const auto with_immediate = [&](Op op, uint32_t bits, Operand source = {}) {
    require(op, v);
    const bool has_result = info(op).dst[0] != isa::OperandType::none;
    return Pair{out_.append({.op = op,
                             .offset = static_cast<int32_t>(bits & 0xffff),
                             .dst = {has_result ? out_.temps(Bank::scalar) : Operand{}},
                             .src = {source}})
                    .dst[0]};
  };
  const IrOp op = body_.op(v);
  switch (op) {
    case IrOp::ballot: return Pair::of(select_ballot(v));
    case IrOp::writelane:
    case IrOp::update_dpp:
    case IrOp::permlane16:
    case IrOp::permlanex16: return {select_lane_permute(v)};
    case IrOp::readfirstlane:
    case IrOp::readlane:
    case IrOp::permlane64:
    case IrOp::mov_dpp8:
    case IrOp::ds_swizzle:
    case IrOp::ds_bpermute:
    case IrOp::ds_permute: return {select_cross_lane(v)};
    case IrOp::aperture: {
      const bool is_local = static_cast<AddressSpace>(body_.imm(v)) == AddressSpace::local;
      return {slice(
          out_.emit(s_mov_b64, Operand::sgpr(is_local ? isa::kSharedBase : isa::kPrivateBase, 2)),
          1)};
    }
    case IrOp::barrier:
    case IrOp::wave_barrier: {
      // A group of one wave is always together.
      const bool joins_waves = op == IrOp::barrier && !group_is_one_wave();
      // LLVM leaves this wait to a fence, but code that omits the fence still means to share its
      // LDS.
      out_.append(
          {.op = p_wait, .offset = joins_waves ? PendingSet(Pending::local_accesses).bits() : 0});
      if (joins_waves) out_.append({.op = p_barrier});
      return {};
    }
    case IrOp::barrier_signal:
      require(s_barrier_signal, v);
      if (immediate(v, 0) != UINT32_MAX) require(none, v);
      return {out_.emit(s_barrier_signal, literal(-1))};
    case IrOp::barrier_wait: return with_immediate(s_barrier_wait, immediate(v, 0));
    case IrOp::s_sleep: return with_immediate(s_sleep, immediate(v, 0));
    case IrOp::s_setprio: return with_immediate(s_setprio, immediate(v, 0));
    case IrOp::s_waitcnt: return with_immediate(s_waitcnt, immediate(v, 0));
    case IrOp::s_getreg: return with_immediate(s_getreg_b32, immediate(v, 0));
    case IrOp::s_setreg:
      return with_immediate(s_setreg_b32, immediate(v, 0), out_.in_sgpr(source(v, 1)));
    case IrOp::s_sendmsg:
    case IrOp::s_sendmsghalt:
      out_.copy(Operand::sgpr(isa::kM0), source(v, 1));
      with_immediate(op == IrOp::s_sendmsg ? s_sendmsg : s_sendmsghalt, immediate(v, 0));
      initialize_m0();
      return {};
    case IrOp::trap:
      // Up to gfx8 the handler takes the queue's address.
      if (!body_.operands(v).empty())
        out_.copy(Operand::sgpr(0, 2), out_.tuple(Bank::scalar, pair(input(v, 0))));
      with_immediate(s_trap, 2);
      if (target_.has(Feature::ignored_trap_bug)) {
        // What the handler would do: interrupt the host with the queue's doorbell, and halt.
        constexpr uint32_t kGetDoorbell = 0x80, kDoorbellMask = 0x3ff, kWaveAbort = 0x400;
        constexpr uint32_t kInterrupt = 1, kFatalHalt = 5;
        const Operand doorbell = with_immediate(s_sendmsg_rtn_b32, kGetDoorbell).low;
        const Operand id = out_.emit(s_and_b32, doorbell, literal(kDoorbellMask));
        out_.copy(Operand::sgpr(isa::kM0), out_.emit(s_or_b32, id, literal(kWaveAbort)));
        with_immediate(s_sendmsg, kInterrupt);
        with_immediate(s_sethalt, kFatalHalt);
      }
      return {};
    case IrOp::debugtrap: return with_immediate(s_trap, 3);
    case IrOp::endpgm: return with_immediate(s_endpgm, 0);
    case IrOp::readcyclecounter: {
      if (out_.has(s_memtime))
        return Pair::of(
            out_.append({.op = s_memtime, .dst = {out_.temps(Bank::scalar, 2)}}).dst[0]);
      constexpr unsigned kShaderCycles = 29;
      const unsigned width = target_.generation() >= Generation::gfx12 ? 32 : 20;
      return {with_immediate(s_getreg_b32, isa::hardware_register(kShaderCycles, 0, width)).low,
              literal(0)};
    }
    default: require(none, v); return {};
  }
}

}  // namespace wk::amdgpu
