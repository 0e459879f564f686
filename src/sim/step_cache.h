// A kernel's instructions. Each is decoded and checked when a wave first reaches it.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "amdgpu/object/reader.h"
#include "sim/operand_rules.h"
#include "sim/step.h"

namespace wk::sim {

class StepCache {
 public:
  StepCache(const amdgpu::CodeObject& object, const amdgpu::LoadedKernel& kernel);

  // Addresses are within the code object.
  const Step& at(uint64_t address) {
    return holds(address) && steps_[index_of(address)] ? *steps_[index_of(address)]
                                                       : prepare(address);
  }
  bool holds(uint64_t address) const { return index_of(address) < steps_.size(); }

  // "0x1a04 <sum+0x104>: v_add_f32 v0, v1, v2"
  std::string describe(uint64_t address) const;

 private:
  // Huge if the address is misaligned.
  uint64_t index_of(uint64_t address) const { return std::rotr(address - text_start_, 2); }
  const Step& prepare(uint64_t address);
  std::vector<uint32_t> words_at(uint64_t address) const;

  const amdgpu::CodeObject& object_;
  const Target& target_;
  OperandRules rules_;
  uint64_t text_start_ = 0;
  std::vector<std::unique_ptr<Step>> steps_;  // One place for each word of the text.
};

// Gives the step its executor, or throws Unsupported.
void bind(Step& step, const Target& target);

}  // namespace wk::sim
