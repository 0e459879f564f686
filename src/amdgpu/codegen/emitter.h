// Appends instructions, and moves their operands to where the encoding can take them.
//
// Callers pass any mix of temporaries and literals; an absent operand stands for an undefined
// value. The emitter picks inline constants, commutes, and keeps to the limits on literals and on
// the constant bus. It reuses the copies that this takes while they are near.
#pragma once

#include "amdgpu/codegen/machine.h"
#include "amdgpu/isa/constants.h"

namespace wk::amdgpu {

// The dwords of a value of up to 64 bits.
struct Pair {
  Operand low;
  Operand high;

  static Pair of(Operand tuple) {
    return {slice(tuple, 0), tuple.dwords > 1 ? slice(tuple, 1) : Operand{}};
  }
  static Pair constant(uint64_t bits) {
    return {Operand::literal(static_cast<uint32_t>(bits)), Operand::literal(bits >> 32)};
  }
  bool is_scalar() const { return !is_vgpr(low) && !is_vgpr(high); }
};

constexpr Operand literal(uint32_t bits) { return Operand::literal(bits); }

class Emitter {
 public:
  Emitter(MachineFunction& function, const Target& target) : function_(function), target_(target) {}

  bool has(Op op) const { return isa::is_available(op, target_); }
  uint32_t position() const { return function_.instructions.size(); }
  Instruction& at(uint32_t position) { return function_.instructions[position]; }
  Instruction& last() { return function_.instructions.back(); }
  // Counts the writes of SCC, so that a caller can tell whether it still holds a result.
  uint32_t scc_version() const { return scc_version_; }

  // Copies made from `position` on are usable in the blocks that follow, until the next call.
  void reuse_copies_from(uint32_t position) { reusable_from_ = position; }

  Operand temps(Bank bank, unsigned dwords = 1) { return function_.add_temps(bank, dwords); }
  Operand new_mask() { return temps(Bank::scalar, target_.lane_mask_dwords()); }
  Operand exec() const { return exec_mask(target_); }
  Operand mask_constant(bool value) const {
    return isa::inline_integer(value ? -1 : 0, target_.lane_mask_dwords());
  }
  Op mask_op(Op wave32, Op wave64) const { return target_.wave_size() == 32 ? wave32 : wave64; }

  void set_location(Location location) { location_ = location; }
  // As it is, at the current location.
  Instruction& append(const Instruction& instruction);
  // An ALU instruction. Absent results get new temporaries. Returns dst[0].
  Operand emit(Instruction instruction);
  Operand emit(Op op, Operand a = {}, Operand b = {}, Operand c = {}) {
    return emit({.op = op, .src = {a, b, c}});
  }
  Operand emit_to(Operand result, Op op, Operand a = {}, Operand b = {}, Operand c = {}) {
    return emit({.op = op, .dst = {result}, .src = {a, b, c}});
  }
  // Whether a three-operand VALU instruction could read these without a further copy to a VGPR.
  bool fit_constant_bus(Operand a, Operand b, Operand c) const;

  // A VGPR that is copied to an SGPR must be uniform.
  void copy(Operand to, Operand from);
  // A copy of an accumulator. Coalescing sees that further copies hold one value only if their
  // source is written once.
  Operand settled(Operand accumulator) {
    const Operand result = temps(bank_of(accumulator), accumulator.dwords);
    copy(result, accumulator);
    return result;
  }
  Operand in_bank(Bank bank, Operand x);
  Operand in_vgpr(Operand x) { return in_bank(Bank::vector, x); }
  Operand in_sgpr(Operand x) { return in_bank(Bank::scalar, x); }
  Operand tuple(Bank bank, std::span<const Operand> dwords);
  Operand tuple(Bank bank, Pair pair) { return tuple(bank, std::array{pair.low, pair.high}); }
  // A 64-bit ALU source: an inline constant, or a pair in the bank that it is already in.
  Operand wide(Pair pair, isa::OperandType type = isa::OperandType::b64);

  // These pick the scalar form where the operands allow it.
  Operand add(Operand a, Operand b);
  Operand subtract(Operand a, Operand b);
  Pair add(Pair a, Pair b) { return carry_chain(true, a, b); }
  Pair subtract(Pair a, Pair b) { return carry_chain(false, a, b); }
  Operand either(Op scalar, Op vector, Operand a, Operand b = {});
  Operand shift(Op scalar, Op reversed_vector, Operand x, Operand amount);
  // Reuses a recent equal sum, as neighbouring accesses need.
  Operand displace(Operand address, uint32_t bytes);
  Pair displace(Pair address, int64_t bytes);

 private:
  struct Recent {
    std::array<Operand, 4> key;
    Pair result;
    uint32_t position = 0;
  };

  template <class Make>
  Pair reuse(const std::array<Operand, 4>& key, Make make);
  Operand inlined(Operand x, isa::OperandType type) const;
  void legalize_scalar(Instruction& instruction);
  void legalize_vector(Instruction& instruction);
  bool takes_literal_first(Instruction& instruction);
  bool use_constant_k(Instruction& instruction);
  Operand add_or_subtract(Op scalar, Op vector, Op with_carry, Operand a, Operand b);
  Pair carry_chain(bool adds, Pair a, Pair b);

  MachineFunction& function_;
  const Target& target_;
  std::array<Recent, 256> recent_{};
  uint32_t reusable_from_ = 0;
  uint32_t scc_version_ = 0;
  Location location_;
};

}  // namespace wk::amdgpu
