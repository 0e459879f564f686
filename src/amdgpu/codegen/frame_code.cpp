#include "amdgpu/codegen/frame_code.h"

#include <algorithm>

#include "amdgpu/codegen/memory_ops.h"
#include "amdgpu/isa/constants.h"
#include "amdgpu/isa/immediates.h"
#include "legalize/legalize.h"

namespace wk::amdgpu {

using enum isa::Op;

FrameCode::FrameCode(const Allocation& allocation, Frame& frame, const Target& target,
                     std::vector<Instruction>& out)
    : allocation_(allocation),
      frame_(frame),
      target_(target),
      out_(out),
      spills_offset_(align_up(frame.bytes, 4)),
      saves_offset_(spills_offset_ +
                    4 * allocation.spill_slots[static_cast<size_t>(Bank::vector)]) {
  frame.bytes = saves_offset_;
  if (!frame.is_entry_point) {
    const std::bitset<256> changed =
        allocation.written[Bank::vector] | allocation.written_by_callees[Bank::vector];
    for (unsigned number = 0; number < changed.size() && frame.saves_registers; ++number) {
      if (changed[number] && is_callee_saved(Bank::vector, number)) {
        saved_vgprs_.push_back(number);
      }
    }
    frame.bytes += 4 * (saved_vgprs_.size() + allocation.lane_vgprs.size());
  }
  if (frame.moves_stack_pointer()) frame.bytes = align_up(frame.bytes, legalize::kFrameAlignment);
}

void FrameCode::emit(Op op, Operand result, Operand a, Operand b) {
  out_.push_back({.op = op, .dst = {result}, .src = {a, b}});
}

Operand FrameCode::constant(uint32_t bits) const {
  return isa::inline_constant(bits, isa::OperandType::b32, target_)
      .value_or(Operand::literal(bits));
}

void FrameCode::set_up_scratch() {
  const auto preloaded = [&](Preload value) {
    return Operand::sgpr(preload_register(value, frame_.preloads, target_));
  };
  const Operand wave_offset = preloaded(Preload::scratch_wave_offset);
  const auto add_wave_offset = [&](Operand to, Operand base) {
    emit(s_add_u32, slice(to, 0), slice(base, 0), wave_offset);
    emit(s_addc_u32, slice(to, 1), slice(base, 1), constant(0));
  };
  if (frame_.preloads.has(Preload::scratch_descriptor))
    add_wave_offset(kScratchDescriptor, kScratchDescriptor);
  if (!frame_.preloads.has(Preload::flat_scratch_init)) return;
  const Operand init = preloaded(Preload::flat_scratch_init);
  const Operand flat_scratch = Operand::sgpr(isa::kFlatScratch);
  if (target_.generation() <= Generation::gfx8) {
    emit(s_mov_b32, flat_scratch, slice(init, 1));
    emit(s_add_i32, init, init, wave_offset);
    emit(s_lshr_b32, slice(flat_scratch, 1), init, constant(8));
  } else if (target_.generation() == Generation::gfx9) {
    add_wave_offset(flat_scratch, init);
  } else {
    constexpr unsigned kFlatScratchLow = 20;
    add_wave_offset(init, init);
    for (const unsigned i : {0, 1}) {
      out_.push_back({.op = s_setreg_b32,
                      .offset = isa::hardware_register(kFlatScratchLow + i),
                      .src = {slice(init, i)}});
    }
  }
}

// Leaves SCC as it is.
void FrameCode::access(bool stores, Operand vgprs, Operand base, uint32_t offset) {
  const Addressing family =
      target_.has(Feature::scratch_instructions) ? Addressing::scratch : Addressing::buffer;
  const bool needs_base =
      family == Addressing::scratch && !target_.has(Feature::architected_flat_scratch);
  if (!target_.offset_range(family).contains(offset) || (needs_base && !base)) {
    const Operand far = slice(kSpareSgprs, 0);
    const Operand distance = constant(std::exchange(offset, 0) * stack_scale(target_));
    if (base) {
      const Operand scc = slice(kSpareSgprs, 1);
      emit(s_cselect_b32, scc, constant(1), constant(0));
      emit(s_add_i32, far, base, distance);
      emit(s_cmp_lg_u32, {}, scc, constant(0));
    } else {
      emit(s_mov_b32, far, distance);
    }
    base = far;
  }
  Instruction instruction{
      .op = stores ? store_op(family, 4 * vgprs.dwords) : load_op(family, 4 * vgprs.dwords),
      .offset = static_cast<int32_t>(offset)};
  (stores ? instruction.src[1] : instruction.dst[0]) = vgprs;
  instruction.src[2] = family == Addressing::scratch ? base : kScratchDescriptor;
  if (family == Addressing::buffer) instruction.src[3] = base ? base : constant(0);
  out_.push_back(instruction);
}

void FrameCode::move_lane(bool stores, Operand sgpr, uint32_t slot) {
  const Operand vgpr = Operand::vgpr(allocation_.lane_vgprs[slot / target_.wave_size()]);
  const Operand lane = constant(slot % target_.wave_size());
  out_.push_back(stores
                     ? Instruction{.op = v_writelane_b32, .dst = {vgpr}, .src = {sgpr, lane, vgpr}}
                     : Instruction{.op = v_readlane_b32, .dst = {sgpr}, .src = {vgpr, lane}});
}

void FrameCode::move_slots(bool stores, Operand registers, uint32_t slot) {
  const unsigned widest = is_vgpr(registers) && target_.has(Feature::scratch_instructions) ? 4 : 1;
  for (unsigned done = 0; done < registers.dwords; done += widest) {
    const Operand part = slice(registers, done, std::min(widest, registers.dwords - done));
    if (is_vgpr(registers)) {
      access(stores, part, frame_.is_entry_point ? Operand{} : frame_.base(),
             spills_offset_ + 4 * (slot + done));
    } else {
      move_lane(stores, part, slot + done);
    }
  }
}

// v_writelane reaches inactive lanes too, so the caller's values there are kept as well.
void FrameCode::move_lane_vgprs(bool stores) {
  if (allocation_.lane_vgprs.empty()) return;
  for (int half = 0; half < 2; ++half) {
    uint32_t offset = saves_offset_ + 4 * saved_vgprs_.size();
    for (const uint16_t number : allocation_.lane_vgprs)
      access(stores, Operand::vgpr(number), kStackPointer, std::exchange(offset, offset + 4));
    emit(target_.wave_size() == 32 ? s_not_b32 : s_not_b64, exec_mask(target_), exec_mask(target_));
  }
}

void FrameCode::move_saved_registers(bool stores) {
  uint32_t slot = allocation_.spill_slots[static_cast<size_t>(Bank::scalar)];
  for (const uint16_t number : allocation_.saved_sgprs)
    move_lane(stores, Operand::sgpr(number), slot++);
  for (size_t i = 0; i < saved_vgprs_.size(); ++i)
    access(stores, Operand::vgpr(saved_vgprs_[i]), kStackPointer, saves_offset_ + 4 * i);
}

void FrameCode::prologue() {
  const Operand size = constant(frame_.bytes * stack_scale(target_));
  if (frame_.is_entry_point) {
    if (frame_.preloads.has(Preload::scratch_wave_offset)) set_up_scratch();
    if (frame_.moves_stack_pointer()) emit(s_mov_b32, kStackPointer, size);
    return;
  }
  move_lane_vgprs(true);
  move_saved_registers(true);
  if (!frame_.moves_stack_pointer()) return;
  emit(s_mov_b32, kFramePointer, kStackPointer);
  emit(s_add_i32, kStackPointer, kStackPointer, size);
}

void FrameCode::epilogue() {
  if (frame_.moves_stack_pointer()) emit(s_mov_b32, kStackPointer, kFramePointer);
  move_saved_registers(false);
  move_lane_vgprs(false);
}

}  // namespace wk::amdgpu
