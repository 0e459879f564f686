#include "device/vulkan/driver_checks.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "spirv/format/writer.h"

namespace wk::device::vulkan {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spirv::Writer;

constexpr uint32_t kVersionWithStorageBuffers = 0x10300;
constexpr uint32_t kVersionWithFullInterfaces = 0x10400;
// More than a driver peels off a loop, which would hide that the rest were cut.
constexpr uint8_t kGuardIterations = 8;
// The report holds the number of iterations, then a flag.
constexpr size_t kFlagOffset = 8;
constexpr size_t kReportBytes = 16;

// A structure of scalars, 8 bytes apart, that is bound in set 0.
class StorageBuffer {
 public:
  StorageBuffer(Writer& writer, uint32_t version, uint32_t binding, std::vector<Id> members)
      : writer_(writer), members_(std::move(members)) {
    const bool is_old = version < kVersionWithStorageBuffers;
    storage_ = is_old ? spv::StorageClassUniform : spv::StorageClassStorageBuffer;
    const Id block = writer.declare(spv::OpTypeStruct, 0, members_);
    writer.decorate(block, is_old ? spv::DecorationBufferBlock : spv::DecorationBlock);
    for (uint32_t i = 0; i < members_.size(); ++i) {
      writer.add(Section::annotations, spv::OpMemberDecorate,
                 {block, i, spv::DecorationOffset, 8 * i});
    }
    variable_ = writer.declare(spv::OpVariable, writer.pointer_type(storage_, block), {storage_});
    writer.decorate(variable_, spv::DecorationDescriptorSet, {0});
    writer.decorate(variable_, spv::DecorationBinding, {binding});
  }

  Id variable() const { return variable_; }
  Id load(uint32_t member) { return writer_.value(spv::OpLoad, members_[member], {at(member)}); }
  void store(uint32_t member, Id value) { writer_.statement(spv::OpStore, {at(member), value}); }

 private:
  Id at(uint32_t member) {
    return writer_.value(spv::OpAccessChain, writer_.pointer_type(storage_, members_[member]),
                         {variable_, writer_.u32(member)});
  }

  Writer& writer_;
  std::vector<Id> members_;
  spv::StorageClass storage_;
  Id variable_;
};

// For each width it computes x * x + y, into x.
std::vector<uint32_t> fma_probe() {
  Writer writer;
  writer.require(spv::CapabilityShader);
  writer.require(spv::CapabilityFloat64);
  writer.add(Section::memory_model, spv::OpMemoryModel,
             {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  const Id f32 = writer.type(spv::OpTypeFloat, {32});
  const Id f64 = writer.type(spv::OpTypeFloat, {64});
  StorageBuffer numbers(writer, kVersionWithStorageBuffers, 0, {f32, f32, f64, f64});
  const Id main = writer.new_id();
  writer.add_named(spv::OpEntryPoint, {spv::ExecutionModelGLCompute, main}, "main");
  writer.add(Section::execution_modes, spv::OpExecutionMode,
             {main, spv::ExecutionModeLocalSize, 1, 1, 1});
  writer.begin_function(main, writer.type(spv::OpTypeVoid), {}, {});
  for (const uint32_t first : {0, 2}) {
    const Id x = numbers.load(first);
    const Id result =
        writer.glsl(GLSLstd450Fma, first == 0 ? f32 : f64, {x, x, numbers.load(first + 1)});
    writer.decorate(result, spv::DecorationNoContraction);
    numbers.store(first, result);
  }
  writer.statement(spv::OpReturn);
  writer.end_function();
  return writer.words(kVersionWithStorageBuffers);
}

// (1 + e)^2 - (1 + 2e) is zero unless the product stays exact.
template <class Float>
struct FmaTrial {
  static constexpr Float kEpsilon = std::numeric_limits<Float>::epsilon();
  alignas(8) Float x = 1 + kEpsilon;
  alignas(8) Float y = -(1 + 2 * kEpsilon);

  bool was_fused() const { return x == kEpsilon * kEpsilon; }
};

bool names_entry_point(const Instruction& instruction) {
  const Section section = spirv::section_of(instruction.opcode);
  return section == Section::entry_points || section == Section::execution_modes;
}

void write_guarded_entry(Writer& writer, Id function, Id entry, StorageBuffer& report) {
  const Id nothing = writer.type(spv::OpTypeVoid);
  const Id word = writer.integer_type(32);
  const Id flag = writer.type(spv::OpTypeBool);
  const Id loop = writer.new_id();
  const Id after = writer.new_id();
  const Id was_cut = writer.new_id();
  const Id end = writer.new_id();
  writer.begin_function(function, nothing, {}, {});
  writer.value(spv::OpFunctionCall, nothing, {entry});
  const Id wanted = report.load(0);
  const Id counter = writer.variable(word);
  writer.statement(spv::OpStore, {counter, writer.u32(0)});
  writer.statement(spv::OpBranch, {loop});

  writer.label(loop);
  const Id done =
      writer.value(spv::OpIAdd, word, {writer.value(spv::OpLoad, word, {counter}), writer.u32(1)});
  writer.statement(spv::OpStore, {counter, done});
  const Id again = writer.value(spv::OpULessThan, flag, {done, wanted});
  writer.statement(spv::OpLoopMerge, {after, loop, spv::LoopControlDontUnrollMask});
  writer.statement(spv::OpBranchConditional, {again, loop, after});

  writer.label(after);
  const Id differs = writer.value(spv::OpINotEqual, flag, {done, wanted});
  writer.statement(spv::OpSelectionMerge, {end, spv::SelectionControlMaskNone});
  writer.statement(spv::OpBranchConditional, {differs, was_cut, end});
  writer.label(was_cut);
  report.store(1, writer.u32(1));
  writer.statement(spv::OpBranch, {end});
  writer.label(end);
  writer.statement(spv::OpReturn);
  writer.end_function();
}

}  // namespace

bool fuses_fma(Stream& stream) {
  struct {
    FmaTrial<float> single;
    FmaTrial<double> wide;
  } trials;
  const std::span bytes(reinterpret_cast<uint8_t*>(&trials), sizeof trials);
  const Address address = stream.allocate(bytes.size());
  stream.upload(address, bytes);
  Layout layout(stream, {{0, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, address, bytes.size()}});
  stream.dispatch(layout.add_pipeline(fma_probe(), "main"), {1, 1, 1}, {});
  stream.download(bytes, address);
  stream.finish();
  stream.release(address);
  return trials.single.was_fused() && trials.wide.was_fused();
}

LoopGuard::LoopGuard(Stream& stream, std::vector<Binding>& bindings) : stream_(stream) {
  if (!stream.gpu().abilities.is_lavapipe()) return;
  for (const Binding& taken : bindings) {
    if (taken.set == 0) binding_ = std::max(binding_, taken.binding + 1);
  }
  report_ = stream.allocate(kReportBytes);
  reset();
  bindings.push_back({0, binding_, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, report_, kReportBytes});
}

void LoopGuard::reset() {
  was_cut_ = 0;
  stream_.upload(report_, std::array<uint8_t, kReportBytes>{kGuardIterations});
}

std::vector<uint32_t> LoopGuard::protect(const spirv::Binary& module, Id entry) const {
  if (report_ == 0 ||
      std::ranges::count(module.instructions(), spv::OpLoopMerge, &Instruction::opcode) == 0) {
    return {module.words().begin(), module.words().end()};
  }
  Writer writer(module,
                [](const Instruction& instruction) { return !names_entry_point(instruction); });
  const Id word = writer.integer_type(32);
  StorageBuffer report(writer, module.version(), binding_, {word, word});
  const Id guarded = writer.new_id();
  for (const Instruction& instruction : module.instructions()) {
    const bool declares = instruction.opcode == spv::OpEntryPoint;
    const size_t function = declares ? 1 : 0;
    if (!names_entry_point(instruction) || instruction[function] != entry) continue;
    std::vector<uint32_t> operands(instruction.operands.begin(), instruction.operands.end());
    operands[function] = guarded;
    if (declares && module.version() >= kVersionWithFullInterfaces)
      operands.push_back(report.variable());
    writer.add(spirv::section_of(instruction.opcode), instruction.opcode, operands);
  }
  write_guarded_entry(writer, guarded, entry, report);
  return writer.words(module.version());
}

void LoopGuard::ask() {
  if (report_ != 0) stream_.download({&was_cut_, 1}, report_ + kFlagOffset);
}

void LoopGuard::check() {
  if (was_cut_ == 0) return;
  reset();
  fail(
      {},
      "the driver of '{}' ended the kernel's loops after 65,535 iterations, so there is no result; "
      "use a newer Mesa, a GPU or the device sim",
      stream_.gpu().abilities.name());
}

}  // namespace wk::device::vulkan
