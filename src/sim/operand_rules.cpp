#include "sim/operand_rules.h"

#include <algorithm>
#include <vector>

#include "sim/fault.h"

namespace wk::sim {
namespace {

using isa::Format;
using isa::Op;
using isa::Operand;

char file_letter(const Operand& operand) {
  if (is_scalar(operand)) return 's';
  return operand.kind == Operand::Kind::vgpr ? 'v' : 'a';
}

bool is_named_register(const Operand& operand) {
  return is_vector(operand) || (is_scalar(operand) && operand.value < isa::kVcc);
}

bool is_wide_shift(Op op) {
  return op == Op::v_lshlrev_b64 || op == Op::v_lshrrev_b64 || op == Op::v_ashrrev_i64;
}

// That spoils only the high word of the result, so code that needs just the low one may do it.
bool overwrites_only_high_addend(const isa::Instruction& instruction) {
  const RegisterSet result = RegisterSet::of(instruction.dst[0]);
  const auto& [a, b, addend, unused] = instruction.src;
  return is_vector(addend) && instruction.dst[0].value == addend.value + 1 &&
         !result.overlaps(RegisterSet::of(a)) && !result.overlaps(RegisterSet::of(b));
}

Addressing addressing_of(Format format) {
  switch (format) {
    case Format::smem: return Addressing::scalar;
    case Format::mubuf: return Addressing::buffer;
    case Format::flat: return Addressing::flat;
    case Format::global: return Addressing::global;
    default: return Addressing::scratch;
  }
}

}  // namespace

void check_declared(const Operand& operand, const amdgpu::LoadedKernel& kernel) {
  const amdgpu::KernelDescriptor& descriptor = kernel.kernel.descriptor;
  unsigned declared = descriptor.sgprs;
  if (operand.kind == Operand::Kind::vgpr) declared = descriptor.vgprs;
  if (operand.kind == Operand::Kind::agpr) declared = descriptor.agprs;
  const uint64_t end = uint64_t{operand.value} + operand.dwords;
  if (end > declared) {
    wave_fault("{}{} is beyond the {} registers that the kernel declares", file_letter(operand),
               end - 1, declared);
  }
}

bool has_mad64_overlap(const Step& step, const Target& target) {
  return target.has(Feature::mad64_overlap_bug) &&
         (step.op() == Op::v_mad_u64_u32 || step.op() == Op::v_mad_i64_i32) &&
         (step.reads.vector & step.writes.vector).any();
}

void OperandRules::check(const Step& step) {
  for (const Step* half : {&step, static_cast<const Step*>(step.dual_y.get())}) {
    if (half == nullptr) continue;
    for (const Operand& operand : half->instruction.dst) check_register(operand);
    for (const Operand& operand : half->instruction.src) check_register(operand);
  }
  check_hidden_tail();
  if (step.unit == Unit::valu) check_constant_bus(step);
  if (step.dual_y) check_dual_issue(step);
  if (step.unit == Unit::scalar_memory || step.unit == Unit::vector_memory) check_offset(step);
  check_errata(step);
}

void OperandRules::check_register(const Operand& operand) {
  unsigned alignment = 1;
  if (is_scalar(operand)) {
    uses_vcc_ |= operand.value == isa::kVcc || operand.value == isa::kVccHi;
    uses_flat_scratch_ |=
        operand.value == isa::kFlatScratch || operand.value == isa::kFlatScratchHi;
    if (operand.value < isa::kVcc)
      named_sgprs_ = std::max(named_sgprs_, operand.value + operand.dwords);
    if (operand.value != isa::kNull && operand.value < isa::kSharedBase) {
      alignment = operand.dwords > 2 ? 4 : operand.dwords;
    }
  } else if (is_vector(operand) && operand.dwords > 1 &&
             target_.has(Feature::aligned_vgpr_tuples)) {
    alignment = 2;
  }
  if (is_named_register(operand)) check_declared(operand, kernel_);
  if (operand.value % alignment != 0) {
    wave_fault("a tuple of {} registers must start on a multiple of {}, not on {}{}",
               operand.dwords, alignment, file_letter(operand), operand.value);
  }
}

// Up to gfx9, VCC and its kin are the last registers of the wave's allocation.
void OperandRules::check_hidden_tail() const {
  if (target_.generation() >= Generation::gfx10) return;
  const unsigned tail = target_.hidden_sgprs(uses_vcc_, uses_flat_scratch_);
  if (named_sgprs_ + tail > kernel_.sgprs_with_tail) {
    wave_fault("s{} and {} hidden SGPRs are beyond the {} registers that the kernel declares",
               named_sgprs_ - 1, tail, kernel_.sgprs_with_tail);
  }
}

void OperandRules::check_constant_bus(const Step& step) const {
  std::vector<Operand> scalars;
  const auto add = [&](const Operand& source) {
    const bool is_literal = source.kind == Operand::Kind::literal;
    if (!is_literal && (!is_scalar(source) || source.value == isa::kNull)) return;
    const Operand value = Operand::make(source.kind, source.value, is_literal ? 1 : source.dwords);
    if (std::ranges::find(scalars, value) == scalars.end()) scalars.push_back(value);
  };
  std::ranges::for_each(step.instruction.src, add);
  if (step.dual_y) std::ranges::for_each(step.dual_y->instruction.src, add);
  const Operand m0 = Operand::sgpr(isa::kM0);
  if (step.has(isa::Trait::reads_m0)) add(m0);
  // The lane number has a path of its own from M0.
  if (step.op() == Op::v_writelane_b32) std::erase(scalars, m0);

  const unsigned limit = is_wide_shift(step.op()) ? 1 : target_.constant_bus_limit();
  if (scalars.size() > limit) {
    wave_fault("it reads {} scalar values, but the constant bus carries {}", scalars.size(), limit);
  }
  const bool is_vop3 = step.instruction.encoding == isa::Encoding::vop3 ||
                       step.format == Format::vop3 || step.format == Format::vop3p;
  if (is_vop3 && !target_.has(Feature::vop3_literal) &&
      std::ranges::count(scalars, Operand::Kind::literal, &Operand::kind) != 0) {
    wave_fault("VOP3 takes no literal on {}", target_.name());
  }
}

void OperandRules::check_dual_issue(const Step& step) const {
  if (target_.wave_size() != 32) wave_fault("VOPD needs a wave of 32 lanes");
  const isa::Instruction& x = step.instruction;
  const isa::Instruction& y = step.dual_y->instruction;
  // The second of two moves reads through the third port.
  if (chip_ == Chip::gfx12 && x.op == Op::v_mov_b32 && y.op == Op::v_mov_b32) return;
  constexpr std::array<unsigned, 3> kBanks{4, 4, 2};
  for (size_t i = 0; i < kBanks.size(); ++i) {
    if (is_vector(x.src[i]) && is_vector(y.src[i]) &&
        x.src[i].value % kBanks[i] == y.src[i].value % kBanks[i]) {
      wave_fault("both halves of a VOPD read source {} from the same register bank", i);
    }
  }
}

void OperandRules::check_offset(const Step& step) const {
  const int32_t offset = step.instruction.offset;
  OffsetRange range = target_.offset_range(addressing_of(step.format));
  if (step.name.starts_with("s_buffer_")) range.min = 0;
  if (offset != 0 && !range.contains(offset)) {
    wave_fault("the offset {} is outside {} to {}, which works on {}", offset, range.min, range.max,
               target_.name());
  }
  if (chip_ == Chip::gfx10_1 && step.format == Format::scratch && offset < 0 && offset % 4 != 0) {
    wave_fault("a negative scratch offset must be a multiple of 4 on {}", target_.name());
  }
}

void OperandRules::check_errata(const Step& step) const {
  const isa::Instruction& instruction = step.instruction;
  const Op op = step.op();
  if (has_mad64_overlap(step, target_) && !overwrites_only_high_addend(instruction)) {
    wave_fault("the result may not overlap a source on {}", target_.name());
  }
  const amdgpu::KernelDescriptor& descriptor = kernel_.kernel.descriptor;
  if (chip_ == Chip::gfx90a && is_wide_shift(op) && is_vector(instruction.src[0]) &&
      instruction.src[0].value + 1 == descriptor.vgprs && descriptor.agprs == 0) {
    wave_fault("a 64-bit shift may not take its amount from the last VGPR on {}", target_.name());
  }
  if (chip_ == Chip::gfx942 && (op == Op::v_cvt_f32_fp8 || op == Op::v_cvt_f32_bf8) &&
      instruction.encoding != isa::Encoding::sdwa) {
    wave_fault("this conversion is reliable only with SDWA on {}", target_.name());
  }
  if (chip_ == Chip::gfx10_1 && step.unit == Unit::control && step.has(isa::Trait::branches) &&
      instruction.offset == 0x3f) {
    wave_fault("a branch over 0x3f words fails on {}", target_.name());
  }
}

}  // namespace wk::sim
