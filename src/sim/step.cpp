#include "sim/step.h"

#include "amdgpu/isa/constants.h"

namespace wk::sim {
namespace {

using isa::Format;
using isa::Op;
using isa::Operand;

constexpr std::string_view kNames[] = {
#define WK_OPCODE(name, ...) #name,
#include "amdgpu/isa/opcodes.def"
#undef WK_OPCODE
};

Unit unit_of(Format format) {
  switch (format) {
    case Format::sop1:
    case Format::sop2:
    case Format::sopk:
    case Format::sopc: return Unit::salu;
    case Format::sopp: return Unit::control;
    case Format::smem: return Unit::scalar_memory;
    case Format::ds: return Unit::lds;
    case Format::flat:
    case Format::global:
    case Format::scratch:
    case Format::mubuf: return Unit::vector_memory;
    default: return Unit::valu;
  }
}

}  // namespace

RegisterSet RegisterSet::of(const Operand& operand) {
  RegisterSet set;
  for (unsigned number = operand.value; number < operand.value + operand.dwords; ++number) {
    if (is_scalar(operand) && operand.value != isa::kNull && number < set.scalar.size()) {
      set.scalar.set(number);
    } else if (is_vector(operand) && number < kFirstAgpr) {
      set.vector.set(number + (operand.kind == Operand::Kind::agpr ? kFirstAgpr : 0));
    }
  }
  return set;
}

Step::Step(const isa::Instruction& instruction, const Target& target)
    : unit(unit_of(isa::info(instruction.op).format)),
      format(isa::format_on(instruction.op, target)),
      traits(isa::info(instruction.op).traits),
      name(kNames[static_cast<size_t>(instruction.op)]),
      instruction(instruction) {
  for (size_t i = 0; i < constants.size(); ++i) {
    const Operand& source = instruction.src[i];
    if (source.kind == Operand::Kind::inline_constant || source.kind == Operand::Kind::literal) {
      constants[i] = isa::constant_bits(source, isa::info(op()).src[i]);
    }
  }
  find_registers(target);
}

bool Step::is_dpp() const {
  using enum isa::Encoding;
  const isa::Encoding encoding = instruction.encoding;
  return encoding == dpp16 || encoding == dpp8 || encoding == vop3_dpp16 || encoding == vop3_dpp8;
}

void Step::find_registers(const Target& target) {
  const auto mask = [&](unsigned first) {
    return RegisterSet::of(Operand::sgpr(first, target.lane_mask_dwords()));
  };
  reads = writes = {};
  for (const Operand& result : instruction.dst) writes |= RegisterSet::of(result);
  // A load merges the half that it keeps only when its data return.
  const bool keeps_half = has(isa::Trait::loads) && has(isa::Trait::accumulates);
  for (size_t i = 0; i < (keeps_half ? 3 : 4); ++i) reads |= RegisterSet::of(instruction.src[i]);

  if (has(isa::Trait::reads_m0)) reads.scalar.set(isa::kM0);
  if (has(isa::Trait::writes_exec)) {
    writes |= mask(isa::kExec);
    if (unit == Unit::salu) reads |= mask(isa::kExec);
  }
  if (op() == Op::s_cbranch_vccz || op() == Op::s_cbranch_vccnz) reads |= mask(isa::kVcc);
  if (op() == Op::s_cbranch_execz || op() == Op::s_cbranch_execnz) reads |= mask(isa::kExec);
  if (dual_y) {
    reads |= dual_y->reads;
    writes |= dual_y->writes;
  }
  touches = reads;
  touches |= writes;
}

}  // namespace wk::sim
