// The features that a module needs. Source: the Vulkan specification's appendix "Vulkan Environment
// for SPIR-V".
#include <algorithm>
#include <string>

#include "device/vulkan/gpu.h"
#include "spirv/format/operations.h"

namespace wk::device::vulkan {
namespace {

using spirv::Instruction;

struct Need {
  std::string_view name;
  bool is_met = true;
};

#define WK_NEED(structure, feature) Need{#feature, has.structure.feature != 0}

Need subgroup_need(const Abilities& has, std::string_view name, VkSubgroupFeatureFlags bit) {
  return {name, (has.properties11.subgroupSupportedOperations & bit) != 0};
}

Need need_of_capability(const Abilities& has, uint32_t capability) {
#define WK_FEATURE(name, structure, feature) \
  case spv::Capability##name: return WK_NEED(structure, feature);
#define WK_SUBGROUP(name, bit)               \
  case spv::CapabilityGroupNonUniform##name: \
    return subgroup_need(has, "VK_SUBGROUP_FEATURE_" #bit, VK_SUBGROUP_FEATURE_##bit);
  switch (capability) {
    WK_FEATURE(Float64, features.features, shaderFloat64)
    WK_FEATURE(Int64, features.features, shaderInt64)
    WK_FEATURE(Int16, features.features, shaderInt16)
    WK_FEATURE(Int8, features12, shaderInt8)
    WK_FEATURE(Float16, features12, shaderFloat16)
    WK_FEATURE(StorageBuffer16BitAccess, features11, storageBuffer16BitAccess)
    WK_FEATURE(UniformAndStorageBuffer16BitAccess, features11, uniformAndStorageBuffer16BitAccess)
    WK_FEATURE(StoragePushConstant16, features11, storagePushConstant16)
    WK_FEATURE(StorageBuffer8BitAccess, features12, storageBuffer8BitAccess)
    WK_FEATURE(UniformAndStorageBuffer8BitAccess, features12, uniformAndStorageBuffer8BitAccess)
    WK_FEATURE(StoragePushConstant8, features12, storagePushConstant8)
    WK_FEATURE(VariablePointers, features11, variablePointers)
    WK_FEATURE(VariablePointersStorageBuffer, features11, variablePointersStorageBuffer)
    WK_FEATURE(PhysicalStorageBufferAddresses, features12, bufferDeviceAddress)
    WK_FEATURE(VulkanMemoryModel, features12, vulkanMemoryModel)
    WK_FEATURE(VulkanMemoryModelDeviceScope, features12, vulkanMemoryModelDeviceScope)
    WK_FEATURE(DotProduct, features13, shaderIntegerDotProduct)
    WK_FEATURE(WorkgroupMemoryExplicitLayoutKHR, shared_layout, workgroupMemoryExplicitLayout)
    WK_SUBGROUP(, BASIC_BIT)
    WK_SUBGROUP(Vote, VOTE_BIT)
    WK_SUBGROUP(Arithmetic, ARITHMETIC_BIT)
    WK_SUBGROUP(Ballot, BALLOT_BIT)
    WK_SUBGROUP(Shuffle, SHUFFLE_BIT)
    WK_SUBGROUP(ShuffleRelative, SHUFFLE_RELATIVE_BIT)
    WK_SUBGROUP(Clustered, CLUSTERED_BIT)
    WK_SUBGROUP(Quad, QUAD_BIT)
    // These need nothing, or their instructions and modes say what they need.
    case spv::CapabilityMatrix:
    case spv::CapabilityShader:
    case spv::CapabilityInt64Atomics:
    case spv::CapabilityAtomicFloat16AddEXT:
    case spv::CapabilityAtomicFloat32AddEXT:
    case spv::CapabilityAtomicFloat64AddEXT:
    case spv::CapabilityAtomicFloat16MinMaxEXT:
    case spv::CapabilityAtomicFloat32MinMaxEXT:
    case spv::CapabilityAtomicFloat64MinMaxEXT:
    case spv::CapabilityDenormPreserve:
    case spv::CapabilityDenormFlushToZero:
    case spv::CapabilitySignedZeroInfNanPreserve:
    case spv::CapabilityRoundingModeRTE:
    case spv::CapabilityRoundingModeRTZ:
    case spv::CapabilityDotProductInputAll:
    case spv::CapabilityDotProductInput4x8Bit:
    case spv::CapabilityDotProductInput4x8BitPacked:
    case spv::CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR:
    case spv::CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR: return {};
    default: return {find_enumerant(spirv::Kind::Capability, capability)->name, false};
  }
#undef WK_FEATURE
#undef WK_SUBGROUP
}

Need by_width(uint32_t width, Need half, Need single, Need wide) {
  return width == 16 ? half : width == 32 ? single : wide;
}

Need need_of_mode(const Abilities& has, uint32_t mode, uint32_t width) {
#define WK_MODE(name)                                                    \
  case spv::ExecutionMode##name:                                         \
    return by_width(width, WK_NEED(properties12, shader##name##Float16), \
                    WK_NEED(properties12, shader##name##Float32),        \
                    WK_NEED(properties12, shader##name##Float64));
  switch (mode) {
    WK_MODE(DenormPreserve)
    WK_MODE(DenormFlushToZero)
    WK_MODE(SignedZeroInfNanPreserve)
    WK_MODE(RoundingModeRTE)
    WK_MODE(RoundingModeRTZ)
    case spv::ExecutionModeLocalSizeId: return WK_NEED(features13, maintenance4);
    default: return {};
  }
#undef WK_MODE
}

Need need_of_atomic(const Abilities& has, const spirv::Binary& module, const Instruction& atomic) {
  const Instruction& pointer = module.type_of(atomic[0]);
  const Instruction& pointee = module[pointer[1]];
#define WK_ATOMIC(structure, name)                                                   \
  (pointer[0] == spv::StorageClassWorkgroup ? WK_NEED(structure, shaderShared##name) \
                                            : WK_NEED(structure, shaderBuffer##name))
  if (pointee.opcode == spv::OpTypeInt) {
    if (pointee[0] == 64) return WK_ATOMIC(features12, Int64Atomics);
    return {"atomics on narrow integers", pointee[0] == 32};
  }
  switch (atomic.opcode) {
    case spv::OpAtomicFAddEXT:
      return by_width(pointee[0], WK_ATOMIC(float_atomics2, Float16AtomicAdd),
                      WK_ATOMIC(float_atomics, Float32AtomicAdd),
                      WK_ATOMIC(float_atomics, Float64AtomicAdd));
    case spv::OpAtomicFMinEXT:
    case spv::OpAtomicFMaxEXT:
      return by_width(pointee[0], WK_ATOMIC(float_atomics2, Float16AtomicMinMax),
                      WK_ATOMIC(float_atomics2, Float32AtomicMinMax),
                      WK_ATOMIC(float_atomics2, Float64AtomicMinMax));
    default:
      return by_width(pointee[0], WK_ATOMIC(float_atomics2, Float16Atomics),
                      WK_ATOMIC(float_atomics, Float32Atomics),
                      WK_ATOMIC(float_atomics, Float64Atomics));
  }
#undef WK_ATOMIC
}

#undef WK_NEED

}  // namespace

bool Abilities::can_require_subgroup_size(uint32_t lanes) const {
  return features13.subgroupSizeControl != 0 && lanes >= properties13.minSubgroupSize &&
         lanes <= properties13.maxSubgroupSize &&
         (properties13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
}

void Abilities::check_group_size(const std::array<uint32_t, 3>& size) const {
  const uint32_t* most = limits().maxComputeWorkGroupSize;
  if (size[0] <= most[0] && size[1] <= most[1] && size[2] <= most[2]) return;
  fail({}, "a group on the Vulkan device '{}' is at most {},{},{} work-items", name(), most[0],
       most[1], most[2]);
}

void Abilities::check_features(const spirv::Binary& module) const {
  std::vector<std::string_view> missing;
  const auto add = [&](Need need) {
    if (!need.is_met && std::ranges::count(missing, need.name) == 0) missing.push_back(need.name);
  };
  add({"Vulkan 1.3", module.version() < 0x10600 || is_at_least(VK_API_VERSION_1_3)});
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.opcode == spv::OpCapability) {
      add(need_of_capability(*this, instruction[0]));
    } else if (instruction.opcode == spv::OpExecutionMode ||
               instruction.opcode == spv::OpExecutionModeId) {
      add(need_of_mode(*this, instruction[1], instruction[2]));
    } else if (spirv::atomic_class(instruction.opcode)) {
      add(need_of_atomic(*this, module, instruction));
    }
  }
  if (missing.empty()) return;
  std::string list;
  for (const std::string_view feature : missing) (list += list.empty() ? "" : ", ") += feature;
  fail({}, "the module needs {}, which the Vulkan device '{}' does not have", list, name());
}

}  // namespace wk::device::vulkan
