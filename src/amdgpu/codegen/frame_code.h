// The instructions that set up a function's frame, reach its spill slots, and take it down.
#pragma once

#include "amdgpu/codegen/allocate.h"

namespace wk::amdgpu {

class FrameCode {
 public:
  // Adds the spills and the saves to `frame.bytes`.
  FrameCode(const Allocation& allocation, Frame& frame, const Target& target,
            std::vector<Instruction>& out);

  void prologue();
  void epilogue();
  void spill(Operand from, uint32_t slot) { move_slots(true, from, slot); }
  void reload(Operand to, uint32_t slot) { move_slots(false, to, slot); }

 private:
  void emit(Op op, Operand result, Operand a = {}, Operand b = {});
  Operand constant(uint32_t bits) const;
  void set_up_scratch();
  void move_slots(bool stores, Operand registers, uint32_t slot);
  void move_lane(bool stores, Operand sgpr, uint32_t slot);
  void access(bool stores, Operand vgprs, Operand base, uint32_t offset);
  void move_lane_vgprs(bool stores);
  void move_saved_registers(bool stores);

  const Allocation& allocation_;
  const Frame& frame_;
  const Target& target_;
  std::vector<Instruction>& out_;
  std::vector<uint16_t> saved_vgprs_;
  uint32_t spills_offset_;
  uint32_t saves_offset_;
};

}  // namespace wk::amdgpu
