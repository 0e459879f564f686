#include "spirv/codegen/declarations.h"

#include <algorithm>

#include "support/bits.h"

namespace wk::spirv {

using ir::kI32;

Declarations::Declarations(Writer& writer, unsigned shared_word_bits)
    : writer_(writer), shared_word_bits_(shared_word_bits) {
  writer.require(spv::CapabilityShader);
  writer.require(spv::CapabilityInt64);
  writer.require(spv::CapabilityPhysicalStorageBufferAddresses);
  writer.require(spv::CapabilityVulkanMemoryModel);
  writer.add(Section::memory_model, spv::OpMemoryModel,
             {spv::AddressingModelPhysicalStorageBuffer64, spv::MemoryModelVulkan});
}

Id Declarations::type(ir::Type type) {
  if (type.is_void()) return writer_.type(spv::OpTypeVoid);
  if (type.is_vector()) {
    const Id dword = this->type(kI32);
    return type.lanes() <= 4 ? writer_.type(spv::OpTypeVector, {dword, type.lanes()})
                             : writer_.type(spv::OpTypeArray, {dword, writer_.u32(type.lanes())});
  }
  const bool is_float = type == ir::kF32 || type == ir::kF64;
  const uint32_t width = type.width() == 64 ? 64 : 32;
  Id& id = scalars_[type == ir::kI1 ? 0 : (is_float ? 2 : 0) + width / 32];
  if (id != 0) return id;
  if (type == ir::kF64) writer_.require(spv::CapabilityFloat64);
  return id = type == ir::kI1 ? writer_.type(spv::OpTypeBool)
              : is_float      ? writer_.type(spv::OpTypeFloat, {width})
                              : writer_.integer_type(width);
}

Id Declarations::constant(ir::Type type, uint64_t bits) {
  if (type == ir::kI1) {
    return writer_.intern(bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, this->type(type),
                          {});
  }
  if (type.is_vector()) return writer_.intern(spv::OpConstantNull, this->type(type), {});
  const std::array words{static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
  return writer_.intern(spv::OpConstant, this->type(type),
                        {words.data(), type.width() == 64 ? 2U : 1U});
}

Id Declarations::add_variable(spv::StorageClass storage, Id pointee) {
  return interface_.emplace_back(
      writer_.declare(spv::OpVariable, writer_.pointer_type(storage, pointee), {storage}));
}

Id Declarations::input(spv::BuiltIn built_in, unsigned lanes) {
  for (const auto& [known, variable] : inputs_) {
    if (known == built_in) return variable;
  }
  const Id variable =
      add_variable(spv::StorageClassInput, type(lanes == 1 ? kI32 : ir::Type::vector(kI32, lanes)));
  writer_.decorate(variable, spv::DecorationBuiltIn, {built_in});
  inputs_.emplace_back(built_in, variable);
  return variable;
}

// Drivers keep members in registers more readily than the elements of an array.
Id Declarations::push_constants() {
  if (push_constants_ != 0) return push_constants_;
  const std::vector<Id> members(sizeof(PushConstants) / 4, type(kI32));
  const Id block = writer_.declare(spv::OpTypeStruct, 0, members);
  writer_.decorate(block, spv::DecorationBlock);
  for (uint32_t i = 0; i < members.size(); ++i) {
    writer_.add(Section::annotations, spv::OpMemberDecorate,
                {block, i, spv::DecorationOffset, 4 * i});
  }
  return push_constants_ = add_variable(spv::StorageClassPushConstant, block);
}

Id Declarations::table(Words numbers) {
  std::vector<Id> constants(numbers.size());
  std::ranges::transform(numbers, constants.begin(), [&](uint32_t n) { return writer_.u32(n); });
  const Id array = type(ir::Type::vector(kI32, numbers.size()));
  const Id contents = writer_.intern(spv::OpConstantComposite, array, constants);
  Id& variable = tables_[contents];
  if (variable != 0) return variable;
  return variable = interface_.emplace_back(
             writer_.declare(spv::OpVariable, writer_.pointer_type(spv::StorageClassPrivate, array),
                             {spv::StorageClassPrivate, contents}));
}

// Its length is known only at the end, and so it is declared there.
Id Declarations::words_of(AddressSpace segment) {
  Id& variable = segment == AddressSpace::local ? shared_ : private_;
  if (variable == 0) variable = interface_.emplace_back(writer_.new_id());
  return variable;
}

void Declarations::declare_segment(AddressSpace space, uint32_t bytes) {
  const bool is_shared = space == AddressSpace::local;
  const Id variable = is_shared ? shared_ : private_;
  if (variable == 0) return;
  const uint32_t words = std::max(divide_up(bytes, word_bits(space) / 8), 1U);
  const Id length = setting(is_shared ? Setting::shared_words : Setting::private_words,
                            writer_.declare(spv::OpSpecConstant, type(kI32), {words}));
  const Id array =
      writer_.type(spv::OpTypeArray, {type(ir::Type::integer(word_bits(space))), length});
  const spv::StorageClass storage =
      is_shared ? spv::StorageClassWorkgroup : spv::StorageClassPrivate;
  writer_.add(Section::globals, spv::OpVariable,
              {writer_.pointer_type(storage, array), variable, storage});
}

Id Declarations::setting(Setting setting, Id id) {
  writer_.decorate(id, spv::DecorationSpecId, {static_cast<uint32_t>(setting)});
  return id;
}

Id Declarations::fuses_fma() {
  if (fuses_fma_ != 0) return fuses_fma_;
  return fuses_fma_ = setting(Setting::fuses_fma,
                              writer_.declare(spv::OpSpecConstantFalse, type(ir::kI1), {}));
}

Id Declarations::needs_decoy_exits() {
  if (needs_decoy_exits_ != 0) return needs_decoy_exits_;
  return needs_decoy_exits_ = setting(Setting::needs_decoy_exits,
                                      writer_.declare(spv::OpSpecConstantTrue, type(ir::kI1), {}));
}

Id Declarations::routine(ir::Op op, ir::Type type) {
  for (const Routine& known : routines_) {
    if (known.op == op && known.type == type) return known.function;
  }
  return routines_.emplace_back(Routine{op, type, writer_.new_id()}).function;
}

// Without these, a driver may round toward zero, and assume that nothing is infinite or NaN.
void Declarations::add_float_modes(Id kernel) {
  for (const uint32_t width : {32, 64}) {
    if (scalars_[2 + width / 32] == 0) continue;
    writer_.require(spv::CapabilitySignedZeroInfNanPreserve);
    writer_.require(spv::CapabilityRoundingModeRTE);
    for (const spv::ExecutionMode mode :
         {spv::ExecutionModeSignedZeroInfNanPreserve, spv::ExecutionModeRoundingModeRTE}) {
      writer_.add(Section::execution_modes, spv::OpExecutionMode, {kernel, mode, width});
    }
  }
}

void Declarations::finish(const ModuleRecord& record,
                          std::span<const std::string_view> kernel_names) {
  const auto most = [&](uint32_t KernelRecord::* bytes) {
    return std::ranges::max(record.kernels, {}, bytes).*bytes;
  };
  declare_segment(AddressSpace::local, most(&KernelRecord::shared_bytes));
  declare_segment(AddressSpace::scratch, most(&KernelRecord::private_bytes));

  std::array<Id, 3> sizes{};
  for (uint32_t axis = 0; axis < sizes.size(); ++axis) {
    const uint32_t size = std::max(record.kernels[0].required_group_size[axis], 1U);
    sizes[axis] = setting(static_cast<Setting>(axis),
                          writer_.declare(spv::OpSpecConstant, type(kI32), {size}));
  }
  writer_.decorate(
      writer_.declare(spv::OpSpecConstantComposite, type(ir::Type::vector(kI32, 3)), sizes),
      spv::DecorationBuiltIn, {spv::BuiltInWorkgroupSize});

  for (size_t i = 0; i < record.kernels.size(); ++i) {
    const Id kernel = record.kernels[i].function;
    writer_.add_named(spv::OpEntryPoint, {spv::ExecutionModelGLCompute, kernel}, kernel_names[i],
                      interface_);
    add_float_modes(kernel);
  }
  write_record(record, writer_);
}

}  // namespace wk::spirv
