#include "amdgpu/codegen/lower.h"

#include "amdgpu/codegen/accumulators.h"
#include "amdgpu/codegen/frame_code.h"
#include "amdgpu/codegen/inline_assembly.h"
#include "amdgpu/isa/codec.h"
#include "amdgpu/isa/constants.h"

namespace wk::amdgpu {
namespace {

using enum isa::Op;
using isa::OperandType;

uint32_t reversed(uint32_t bits) {
  bits = __builtin_bswap32(bits);
  bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
  bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
  return (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
}

class Lowering {
 public:
  Lowering(MachineFunction& function, const Allocation& allocation, Frame& frame,
           const Target& target)
      : function_(function),
        allocation_(allocation),
        frame_(frame),
        target_(target),
        frame_code_(allocation, frame, target, code_.instructions) {}

  Code run() && {
    code_.long_jump_sgprs = kSpareSgprs.value;
    code_.instructions.reserve(function_.instructions.size() + 16);
    for (const MachineBlock& block : function_.blocks) {
      code_.block_starts.push_back(code_.instructions.size());
      if (&block == function_.blocks.data()) frame_code_.prologue();
      for (Instruction& instruction : function_.code(block)) {
        const auto name_register = [&](Operand& x) { x = allocation_.physical_of(x); };
        for_each_result(function_, instruction, name_register);
        for_each_source(function_, instruction, name_register);
        lower(instruction);
      }
    }
    return std::move(code_);
  }

 private:
  void emit(Op op, Operand result, Operand a = {}, Operand b = {}) {
    code_.instructions.push_back({.op = op, .dst = {result}, .src = {a, b}});
  }

  void lower(Instruction& instruction) {
    switch (instruction.op) {
      case p_undefined: return;
      case p_copy: return copy(instruction.dst[0], instruction.src[0]);
      case p_spill: return frame_code_.spill(instruction.src[0], instruction.offset);
      case p_reload: return frame_code_.reload(instruction.dst[0], instruction.offset);
      case p_symbol_address: return load_address(instruction.dst[0], instruction.offset);
      case p_call: return emit(s_swappc_b64, kReturnAddress, instruction.src[0]);
      case p_inline_asm:
        return expand_inline_assembly(function_.inline_assembly[instruction.offset], target_,
                                      code_.instructions);
      case p_return:
        // A shader runs on into the code that a driver appends.
        if (frame_.is_entry_point) return;
        copy(kReturnAddress, instruction.src[0]);
        frame_code_.epilogue();
        return emit(s_setpc_b64, {}, kReturnAddress);
      default:
        if (needs_agprs(instruction.op, target_)) return multiply_in_agprs(instruction, code_);
        if (isa::is_valu(info(instruction.op).format)) shorten(instruction);
        code_.instructions.push_back(instruction);
    }
  }

  void shorten(Instruction& instruction) const {
    if (instruction.encoding == isa::Encoding::dpp16) {
      instruction.src[3] = {};
      return;
    }
    if ((instruction.op == v_fma_f32 || instruction.op == v_fma_f64) &&
        !has_modifiers(instruction)) {
      Instruction short_form = instruction;
      auto& [a, b, c, unused] = short_form.src;
      const bool accumulates = same_place(instruction.dst[0], c);
      if (accumulates || is_literal(c) ? !is_vgpr(b) : is_literal(a)) std::swap(a, b);
      short_form.op = instruction.op == v_fma_f64   ? (accumulates ? v_fmac_f64 : none)
                      : accumulates                 ? v_fmac_f32
                      : is_literal(a)               ? none
                      : is_literal(c) && is_vgpr(b) ? v_fmaak_f32
                      : is_literal(b) && is_vgpr(c) ? v_fmamk_f32
                                                    : none;
      if (short_form.op != none && isa::is_available(short_form.op, target_) &&
          isa::fits_native_encoding(short_form, target_)) {
        instruction = short_form;
        return;
      }
    }
    if (!isa::fits_native_encoding(instruction, target_))
      instruction.encoding = isa::Encoding::vop3;
  }

  void load_address(Operand to, uint32_t symbol) {
    emit(s_getpc_b64, to);
    int64_t distance = 4;  // From the address that s_getpc_b64 gives to the first literal.
    if (target_.generation() >= Generation::gfx12) {
      emit(s_sext_i32_i16, slice(to, 1), slice(to, 1));
      distance += 4;
    }
    for (const unsigned i : {0, 1}) {
      emit(i == 0 ? s_add_u32 : s_addc_u32, slice(to, i), slice(to, i),
           Operand::make(Operand::Kind::symbol, code_.references.size()));
      code_.references.push_back({i == 0 ? Reference::Kind::rel32_lo : Reference::Kind::rel32_hi,
                                  symbol, distance + int64_t{8} * i});
    }
  }

  void copy(Operand to, Operand from) {
    if (same_place(to, from)) return;
    const bool is_register = is_sgpr(from) || is_vgpr(from);
    const bool downward =
        to.kind == from.kind && to.value > from.value && to.value < from.value + to.dwords;
    for (unsigned step = 0; step < to.dwords; ++step) {
      const unsigned i = downward ? to.dwords - 1 - step : step;
      // A constant of two dwords is a lane mask.
      move(slice(to, i), slice(from, is_register ? i : 0));
    }
  }

  // Turns the move of the register before into one of 64 bits, where that does both.
  bool widen_last_move(Operand to, Operand from) {
    const Op wide = is_vgpr(to) ? v_mov_b64 : s_mov_b64;
    if (to.value % 2 == 0 || code_.instructions.size() == code_.block_starts.back() ||
        !isa::is_available(wide, target_))
      return false;
    Instruction& last = code_.instructions.back();
    if (last.op != (is_vgpr(to) ? v_mov_b32 : s_mov_b32) ||
        last.encoding != isa::Encoding::native || slice(last.dst[0], 1) != to)
      return false;
    std::optional<Operand> both;
    if (from.kind == Operand::Kind::inline_constant && last.src[0].kind == from.kind) {
      const auto bits = [](Operand x) {
        return isa::constant_bits(x, OperandType::b32) & low_bits(32);
      };
      both = isa::inline_constant(bits(from) << 32 | bits(last.src[0]), OperandType::b64, target_);
    } else if ((is_sgpr(from) || is_vgpr(from)) && from.value % 2 == 1 &&
               slice(last.src[0], 1) == from) {
      both = last.src[0];
    }
    if (!both) return false;
    last = {.op = wide, .dst = {slice(last.dst[0], 0, 2)}, .src = {slice(*both, 0, 2)}};
    return true;
  }

  // None of these changes SCC.
  void move(Operand to, Operand from) {
    const auto inline_form = [&](uint32_t bits) {
      return isa::inline_constant(bits, OperandType::b32, target_);
    };
    if (is_literal(from)) from = inline_form(from.value).value_or(from);
    if (widen_last_move(to, from)) return;
    if (is_vgpr(to)) return emit(v_mov_b32, to, from);
    if (is_vgpr(from)) return emit(v_readfirstlane_b32, to, from);
    if (is_literal(from)) {
      if (const auto number = static_cast<int32_t>(from.value); fits_signed(number, 16)) {
        return code_.instructions.push_back({.op = s_movk_i32, .offset = number, .dst = {to}});
      }
      if (const std::optional<Operand> mirrored = inline_form(reversed(from.value)))
        return emit(s_brev_b32, to, *mirrored);
    }
    emit(s_mov_b32, to, from);
  }

  MachineFunction& function_;
  const Allocation& allocation_;
  const Frame& frame_;
  const Target& target_;
  Code code_;
  FrameCode frame_code_;
};

}  // namespace

Code lower(MachineFunction& function, const Allocation& allocation, Frame& frame,
           const Target& target) {
  return Lowering(function, allocation, frame, target).run();
}

}  // namespace wk::amdgpu
