#include "amdgpu/codegen/emitter.h"

#include <algorithm>

#include "support/error.h"

namespace wk::amdgpu {
namespace {

using isa::Format;
using isa::OperandType;

// A copy is made again after this many instructions, so that it does not hold a register for long.
constexpr uint32_t kReuseDistance = 160;

// In the key of a recent result, tells what was done to the operands.
constexpr Operand tag(Bank bank) { return Operand::label(static_cast<uint32_t>(bank)); }
constexpr Operand kSumTag = Operand::label(2);

bool is_64_bit_shift(Op op) {
  return op == Op::v_lshlrev_b64 || op == Op::v_lshrrev_b64 || op == Op::v_ashrrev_i64;
}

// The distinct scalar values that a VALU instruction reads.
class ConstantBus {
 public:
  explicit ConstantBus(unsigned limit) : limit_(limit) {}

  bool is_full() const { return count_ == limit_; }
  bool take(Operand x) {
    for (unsigned i = 0; i < count_; ++i) {
      if (same_place(taken_[i], x) && taken_[i].dwords == x.dwords) return true;
      if (is_literal(taken_[i]) && is_literal(x)) return false;
    }
    if (is_full()) return false;
    taken_[count_++] = x;
    return true;
  }

 private:
  std::array<Operand, 2> taken_;
  unsigned count_ = 0;
  unsigned limit_;
};

}  // namespace

template <class Make>
Pair Emitter::reuse(const std::array<Operand, 4>& key, Make make) {
  uint32_t hash = 0;
  for (const Operand x : key) hash = (hash + x.value + static_cast<uint32_t>(x.kind)) * 0x9e3779b1;
  Recent& recent = recent_[hash >> 24];
  if (recent.key != key || recent.position <= reusable_from_ ||
      position() - recent.position > kReuseDistance) {
    recent = {key, make()};
  }
  recent.position = position();
  return recent.result;
}

Instruction& Emitter::append(const Instruction& instruction) {
  const isa::OpInfo& op = info(instruction.op);
  const bool is_opaque = instruction.op == Op::p_call || instruction.op == Op::p_inline_asm;
  if (op.traits.has(isa::Trait::writes_scc) || is_opaque) ++scc_version_;
  if (is_opaque) reusable_from_ = position();
  Instruction& added = function_.instructions.emplace_back(instruction);
  added.origin = location_.offset;
  return added;
}

Operand Emitter::inlined(Operand x, OperandType type) const {
  if (!x) return isa::inline_integer(0, isa::dwords_of(type, target_));
  if (!is_literal(x)) return x;
  if (isa::is_16_bit(type)) x.value &= 0xffff;
  std::optional<Operand> constant = isa::inline_constant(x.value, type, target_);
  if (!constant) return x;
  constant->modifiers = x.modifiers;
  return *constant;
}

Operand Emitter::emit(Instruction instruction) {
  const isa::OpInfo& op = info(instruction.op);
  const bool is_vector = isa::is_valu(op.format);
  for (size_t i = 0; i < instruction.src.size() && op.src[i] != OperandType::none; ++i) {
    instruction.src[i] = inlined(instruction.src[i], op.src[i]);
  }
  if (is_vector) {
    legalize_vector(instruction);
  } else {
    legalize_scalar(instruction);
  }
  for (size_t i = 0; i < op.dst.size() && op.dst[i] != OperandType::none; ++i) {
    if (instruction.dst[i]) continue;
    const bool is_scalar = !is_vector || op.dst[i] == OperandType::lane_mask ||
                           op.traits.has(isa::Trait::scalar_result);
    instruction.dst[i] =
        temps(is_scalar ? Bank::scalar : Bank::vector, isa::dwords_of(op.dst[i], target_));
  }
  return append(instruction).dst[0];
}

void Emitter::legalize_scalar(Instruction& instruction) {
  auto& [a, b, unused_c, unused_d] = instruction.src;
  if (is_vgpr(a)) a = in_sgpr(a);
  if (is_vgpr(b) || (is_literal(a) && is_literal(b) && a.value != b.value)) b = in_sgpr(b);
}

// Commutes towards the 32-bit encoding, the only one with a literal before gfx10.
bool Emitter::takes_literal_first(Instruction& instruction) {
  const isa::OpInfo& op = info(instruction.op);
  const Format format = isa::format_on(instruction.op, target_);
  if (format == Format::vop1) return !has_modifiers(instruction);
  if (format != Format::vop2 && format != Format::vopc) return false;
  if (!is_vgpr(instruction.src[1]) && op.commuted != Op::none && has(op.commuted) &&
      (is_vgpr(instruction.src[0]) || is_literal(instruction.src[1]))) {
    std::swap(instruction.src[0], instruction.src[1]);
    instruction.op = op.commuted;
  }
  const bool carries_in_vcc =
      op.dst[1] == OperandType::none || instruction.dst[1] == vcc_mask(target_);
  if (format != Format::vop2 || !carries_in_vcc || instruction.src[2] ||
      has_modifiers(instruction)) {
    return false;
  }
  if (is_literal(instruction.src[0]) && !target_.has(Feature::vop3_literal)) {
    // What an inline constant means depends on the operand's type, which a copy does not have.
    Operand& second = instruction.src[1];
    if (second.kind == Operand::Kind::inline_constant)
      second = literal(isa::constant_bits(second, op.src[1]));
    second = in_vgpr(second);
  }
  return true;
}

bool Emitter::use_constant_k(Instruction& instruction) {
  auto& [a, b, c, unused] = instruction.src;
  if (!has(Op::v_fmaak_f32) || has_modifiers(instruction)) return false;
  if (is_literal(c) ? is_vgpr(a) && !is_vgpr(b) : is_literal(a)) std::swap(a, b);
  if (is_sgpr(a) || is_literal(a)) return false;
  if (is_literal(c) && is_vgpr(b)) {
    instruction.op = Op::v_fmaak_f32;
  } else if (is_literal(b) && is_vgpr(c)) {
    instruction.op = Op::v_fmamk_f32;
  }
  return instruction.op != Op::v_fma_f32;
}

void Emitter::legalize_vector(Instruction& instruction) {
  const bool any_literal = target_.has(Feature::vop3_literal);
  if (instruction.op == Op::v_fma_f32 && !any_literal && use_constant_k(instruction)) return;
  const bool first_literal = takes_literal_first(instruction);
  const isa::OpInfo& op = info(instruction.op);
  ConstantBus bus(is_64_bit_shift(instruction.op) ? 1 : target_.constant_bus_limit());
  for (size_t i = 2; i < op.src.size(); ++i) {
    if (op.src[i] == OperandType::lane_mask)
      bus.take(instruction.src[i] = in_sgpr(instruction.src[i]));
  }
  // SGPRs go first: a literal costs an instruction either way, if the encoding has no room for it.
  for (const bool literals : {false, true}) {
    for (size_t i = 0; i < 3; ++i) {
      Operand& x = instruction.src[i];
      if (!(literals ? is_literal(x) : is_sgpr(x))) continue;
      const isa::Modifiers modifiers = std::exchange(x.modifiers, {});
      if (literals && !any_literal && (i != 0 || !first_literal) && !bus.is_full()) x = in_sgpr(x);
      const bool is_encodable = !is_literal(x) || any_literal || (i == 0 && first_literal);
      if (!is_encodable || !bus.take(x)) x = in_vgpr(x);
      x.modifiers = modifiers;
    }
  }
}

bool Emitter::fit_constant_bus(Operand a, Operand b, Operand c) const {
  ConstantBus bus(target_.constant_bus_limit());
  return std::ranges::all_of(std::array{a, b, c}, [&](Operand x) {
    x = inlined(x, OperandType::b32);
    return (!is_sgpr(x) && !is_literal(x)) || bus.take(x);
  });
}

void Emitter::copy(Operand to, Operand from) {
  from.modifiers = {};
  Instruction& copy = function_.instructions.emplace_back();
  copy.op = from ? Op::p_copy : Op::p_undefined;
  copy.dst[0] = to;
  copy.src[0] = from;
}

Operand Emitter::in_bank(Bank bank, Operand x) {
  if (bank == Bank::vector ? is_vgpr(x) : is_sgpr(x)) return x;
  return reuse({x, {}, {}, tag(bank)},
               [&] {
                 const Operand result = temps(bank, std::max<unsigned>(x.dwords, 1));
                 copy(result, x);
                 return Pair{result};
               })
      .low;
}

Operand Emitter::tuple(Bank bank, std::span<const Operand> dwords) {
  if (dwords.size() == 1) return in_bank(bank, dwords[0]);
  const Operand first = dwords[0];
  bool is_tuple =
      is_temp(first) && bank_of(first) == bank &&
      function_.temps[first.value].index % tuple_alignment(bank, dwords.size(), target_) == 0;
  for (size_t i = 1; i < dwords.size() && is_tuple; ++i) {
    is_tuple =
        same_place(dwords[i], slice(first, i)) && function_.temps[dwords[i].value].index != 0;
  }
  if (is_tuple) return slice(first, 0, dwords.size());

  const auto gather = [&] {
    const Operand result = temps(bank, dwords.size());
    for (size_t i = 0; i < dwords.size(); ++i) {
      copy(slice(result, i), dwords[i]);
      function_.temps[result.value + i].is_filler = !dwords[i];
    }
    return Pair{result};
  };
  if (dwords.size() > 4) return gather().low;
  // The sizes of the key's operands are free to say what is wanted.
  std::array<Operand, 4> key{};
  std::ranges::copy(dwords, key.begin());
  key[0].dwords = 64 + 2 * dwords.size() + static_cast<unsigned>(bank);
  return reuse(key, gather).low;
}

Operand Emitter::wide(Pair pair, OperandType type) {
  if (is_literal(pair.low) && is_literal(pair.high)) {
    const uint64_t bits = uint64_t{pair.high.value} << 32 | pair.low.value;
    if (std::optional<Operand> constant = isa::inline_constant(bits, type, target_)) {
      constant->dwords = 2;
      return *constant;
    }
  }
  return tuple(pair.is_scalar() ? Bank::scalar : Bank::vector, pair);
}

Operand Emitter::either(Op scalar, Op vector, Operand a, Operand b) {
  return emit(is_vgpr(a) || is_vgpr(b) || !has(scalar) ? vector : scalar, a, b);
}

Operand Emitter::shift(Op scalar, Op reversed_vector, Operand x, Operand amount) {
  if (is_vgpr(x) || is_vgpr(amount)) return emit(reversed_vector, amount, x);
  return emit(scalar, x, amount);
}

Operand Emitter::add_or_subtract(Op scalar, Op vector, Op with_carry, Operand a, Operand b) {
  if (has(vector) || (!is_vgpr(a) && !is_vgpr(b))) return either(scalar, vector, a, b);
  return emit({.op = with_carry, .dst = {Operand{}, vcc_mask(target_)}, .src = {a, b}});
}

Operand Emitter::add(Operand a, Operand b) {
  return add_or_subtract(Op::s_add_i32, Op::v_add_nc_u32, Op::v_add_co_u32, a, b);
}

Operand Emitter::subtract(Operand a, Operand b) {
  return add_or_subtract(Op::s_sub_i32, Op::v_sub_nc_u32, Op::v_sub_co_u32, a, b);
}

Pair Emitter::carry_chain(bool adds, Pair a, Pair b) {
  if (a.is_scalar() && b.is_scalar()) {
    const Pair result = Pair::of(temps(Bank::scalar, 2));
    emit_to(result.low, adds ? Op::s_add_u32 : Op::s_sub_u32, a.low, b.low);
    emit_to(result.high, adds ? Op::s_addc_u32 : Op::s_subb_u32, a.high, b.high);
    return result;
  }
  if (adds && has(Op::v_lshl_add_u64))
    return Pair::of(emit(Op::v_lshl_add_u64, wide(a), literal(0), wide(b)));
  const Pair result = Pair::of(temps(Bank::vector, 2));
  // Before gfx10 only the encoding that carries through VCC takes a literal.
  const bool needs_vcc =
      !target_.has(Feature::vop3_literal) && is_literal(inlined(b.low, OperandType::b32));
  const Operand carry = needs_vcc ? vcc_mask(target_) : new_mask();
  emit({.op = adds ? Op::v_add_co_u32 : Op::v_sub_co_u32,
        .dst = {result.low, carry},
        .src = {a.low, b.low}});
  emit({.op = adds ? Op::v_add_co_ci_u32 : Op::v_sub_co_ci_u32,
        .dst = {result.high, needs_vcc ? carry : Operand{}},
        .src = {a.high, b.high, carry}});
  return result;
}

Operand Emitter::displace(Operand address, uint32_t bytes) {
  if (bytes == 0) return address;
  if (is_literal(address)) return literal(address.value + bytes);
  return reuse({address, literal(bytes), {}, kSumTag},
               [&] { return Pair{add(address, literal(bytes))}; })
      .low;
}

Pair Emitter::displace(Pair address, int64_t bytes) {
  if (bytes == 0) return address;
  const Pair distance = Pair::constant(bytes);
  Operand marked = distance.high;
  marked.dwords = 2;
  return reuse({address.low, address.high, distance.low, marked},
               [&] { return add(address, distance); });
}

}  // namespace wk::amdgpu
