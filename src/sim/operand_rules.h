// What an instruction may not do wherever it stands, although its encoding can say it.
#pragma once

#include "amdgpu/object/reader.h"
#include "sim/chip.h"
#include "sim/step.h"

namespace wk::sim {

// Faults unless the kernel's descriptor covers the operand's registers.
void check_declared(const isa::Operand& operand, const amdgpu::LoadedKernel& kernel);

// Whether a 64-bit multiply-add writes a register that the chip has yet to read.
bool has_mad64_overlap(const Step& step, const Target& target);

class OperandRules {
 public:
  explicit OperandRules(const amdgpu::LoadedKernel& kernel)
      : kernel_(kernel), target_(kernel.target), chip_(chip_of(kernel.target)) {}

  void check(const Step& step);

 private:
  void check_register(const isa::Operand& operand);
  void check_hidden_tail() const;
  void check_constant_bus(const Step& step) const;
  void check_dual_issue(const Step& step) const;
  void check_offset(const Step& step) const;
  void check_errata(const Step& step) const;

  const amdgpu::LoadedKernel& kernel_;
  const Target& target_;
  Chip chip_;

  // Over all the instructions so far.
  unsigned named_sgprs_ = 0;
  bool uses_vcc_ = false;
  bool uses_flat_scratch_ = false;
};

}  // namespace wk::sim
