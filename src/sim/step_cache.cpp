#include "sim/step_cache.h"

#include <algorithm>
#include <cstring>

#include "amdgpu/isa/codec.h"
#include "sim/fault.h"
#include "sim/units.h"

namespace wk::sim {

void bind(Step& step, const Target& target) {
  for (const auto unit :
       {bind_control, bind_scalar, bind_memory, bind_cross_lane, bind_matrix, bind_vector}) {
    step.execute = unit(step, target);
    if (step.execute != nullptr) return;
  }
  throw Unsupported("this instruction");
}

StepCache::StepCache(const amdgpu::CodeObject& object, const amdgpu::LoadedKernel& kernel)
    : object_(object), target_(kernel.target), rules_(kernel) {
  for (const amdgpu::CodeObject::Segment& segment : object.segments) {
    if (segment.is_executable && kernel.entry - segment.address < segment.size) {
      text_start_ = segment.address;
      steps_.resize(segment.size / sizeof(uint32_t));
    }
  }
}

std::vector<uint32_t> StepCache::words_at(uint64_t address) const {
  constexpr uint64_t kLongestInstruction = 5;
  if (!holds(address)) return {};
  std::vector<uint32_t> words(std::min(kLongestInstruction, steps_.size() - index_of(address)));
  std::memcpy(words.data(), &object_.image[address], words.size() * sizeof(uint32_t));
  return words;
}

const Step& StepCache::prepare(uint64_t address) {
  const std::vector<uint32_t> words = words_at(address);
  if (words.empty()) wave_fault("the program counter left the code");
  const isa::Decoded decoded = isa::decode(words, target_);
  if (decoded.dwords == 0) wave_fault("this is no compute instruction of {}", target_.name());

  auto step = std::make_unique<Step>(decoded.instruction, target_);
  step->address = address;
  step->address_hash = address * Step::kMixer >> 32;
  step->bytes = decoded.dwords * sizeof(uint32_t);
  if (decoded.instruction.encoding == isa::Encoding::dual_x) {
    step->dual_y = std::make_unique<Step>(decoded.dual_y, target_);
    bind(*step->dual_y, target_);
    step->find_registers(target_);
  }
  bind(*step, target_);
  const bool is_global = step->unit != Unit::lds && step->format != isa::Format::scratch &&
                         step->memory.kind != MemoryOperation::Kind::none;
  step->communicates = is_global && (step->memory.kind == MemoryOperation::Kind::atomic ||
                                     step->instruction.cache != 0);
  rules_.check(*step);
  return *(steps_[index_of(address)] = std::move(step));
}

std::string StepCache::describe(uint64_t address) const {
  std::string text = fmt::format("{:#x}", address);
  const std::vector<uint32_t> words = words_at(address);
  if (words.empty()) return text;

  const amdgpu::CodeObject::Function* owner = nullptr;
  for (const amdgpu::CodeObject::Function& function : object_.functions) {
    if (function.address <= address && (owner == nullptr || function.address > owner->address)) {
      owner = &function;
    }
  }
  if (owner != nullptr) text += fmt::format(" <{}+{:#x}>", owner->name, address - owner->address);
  text += ": ";
  const isa::Decoded decoded = isa::decode(words, target_);
  if (decoded.dwords == 0) return text + fmt::format(".long {:#010x}", words[0]);
  isa::print(std::array{decoded.instruction, decoded.dual_y}, target_, text);
  return text;
}

}  // namespace wk::sim
