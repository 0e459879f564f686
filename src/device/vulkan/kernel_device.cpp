#include <algorithm>
#include <cstring>

#include "device/hsa_abi.h"
#include "device/vulkan/devices.h"
#include "device/vulkan/driver_checks.h"
#include "support/bits.h"

namespace wk::device::vulkan {
namespace {

using spirv::Instruction;
using spirv::KernelRecord;
using spirv::Setting;

constexpr uint32_t kLocalAlignment = 16;
constexpr uint32_t kNullInLds = UINT32_MAX;

// Some of a launch's groups along one axis, which all have one size.
struct Run {
  uint32_t first;
  uint32_t count;
};

// The whole groups, in runs that a dispatch can take, or else the partial one.
std::vector<Run> runs_of(const Launch& launch, unsigned axis, bool partial, uint32_t longest) {
  const uint32_t whole = launch.grid[axis] / launch.block[axis];
  std::vector<Run> runs;
  if (partial && launch.grid[axis] % launch.block[axis] != 0) runs.push_back({whole, 1});
  for (uint32_t first = 0; !partial && first < whole; first += runs.back().count) {
    runs.push_back({first, std::min(whole - first, longest)});
  }
  return runs;
}

// Vulkan lets a driver flush denormals unless it is asked to keep them, which not all can do.
spirv::Binary keeping_denormals(const spirv::Binary& module, const Abilities& abilities) {
  const VkPhysicalDeviceVulkan12Properties& has = abilities.properties12;
  spirv::Writer writer(module, [](const Instruction&) { return true; });
  for (const Instruction& mode : module.instructions()) {
    if (mode.opcode != spv::OpExecutionMode || mode[1] != spv::ExecutionModeRoundingModeRTE)
      continue;
    if ((mode[2] == 32 ? has.shaderDenormPreserveFloat32 : has.shaderDenormPreserveFloat64) == 0)
      continue;
    writer.require(spv::CapabilityDenormPreserve);
    writer.add(spirv::Section::execution_modes, spv::OpExecutionMode,
               {mode[0], spv::ExecutionModeDenormPreserve, mode[2]});
  }
  return writer.finish(module.version());
}

class KernelDevice final : public Device {
 public:
  KernelDevice(const spirv::Binary& module, spirv::ModuleRecord record)
      : module_(keeping_denormals(module, gpu_.abilities)), record_(std::move(record)) {
    gpu_.abilities.check_features(module_);
    for (const Instruction& instruction : module_.instructions()) {
      if (instruction.opcode == spv::OpEntryPoint) entry_points_.push_back(&instruction);
      if (instruction.opcode == spv::OpDecorate && instruction[1] == spv::DecorationSpecId &&
          instruction[2] < settings_.size()) {
        settings_[instruction[2]] = instruction[0];
      }
    }
    if (!std::ranges::equal(
            entry_points_, record_.kernels, {},
            [](const Instruction* entry) { return (*entry)[1]; }, &KernelRecord::function)) {
      fail({}, "the module's records do not describe its entry points");
    }
    if (id_of(Setting::fuses_fma) != 0) set(Setting::fuses_fma, fuses_fma(gpu_) ? 1 : 0);
  }

  std::vector<std::string> kernel_names() const override {
    std::vector<std::string> names(entry_points_.size());
    std::ranges::transform(entry_points_, names.begin(),
                           [](const Instruction* entry) { return entry->string(2); });
    return names;
  }

  Signature signature(std::string_view name) const override {
    const KernelRecord& kernel = find(name);
    Signature signature{
        .max_group_size =
            std::min(kernel.max_group_size, gpu_.abilities.limits().maxComputeWorkGroupInvocations),
        .required_group_size = kernel.required_group_size};
    for (const KernelRecord::Parameter& parameter : kernel.parameters) {
      signature.parameters.push_back({static_cast<ArgumentKind>(parameter.kind), parameter.size});
    }
    return signature;
  }

  Stats launch(const Launch& launch) override {
    const KernelRecord& kernel = find(launch.kernel);
    check_group_size(gpu_.abilities, launch.block);
    Job job(gpu_);
    const LoopGuard guard(gpu_, job);
    const Buffer segment =
        job.add_buffer(kernel.hidden_arguments_offset + spirv::kTrapFlagOffset + 4);
    const std::span<uint8_t> hidden = segment.bytes.subspan(kernel.hidden_arguments_offset);
    const uint32_t shared_bytes = pass_arguments(job, kernel, launch, segment.bytes);
    const Placement placement{.static_lds_bytes = kernel.shared_bytes,
                              .dynamic_lds_bytes = shared_bytes - kernel.shared_bytes,
                              .private_bytes = kernel.private_bytes,
                              .shared_aperture = spirv::kSharedAperture,
                              .private_aperture = spirv::kPrivateAperture,
                              .kernarg_address = segment.address};
    std::ranges::copy(hidden_argument_block(launch, placement), hidden.begin());
    std::ranges::copy(dispatch_packet(launch, placement), &hidden[spirv::kDispatchPacketOffset]);
    spirv::PushConstants pushed{segment.address, segment.address + kernel.hidden_arguments_offset,
                                load_variables(job)};
    std::memcpy(pushed.first_arguments.data(), segment.bytes.data(), sizeof pushed.first_arguments);

    set(Setting::shared_words, std::max(divide_up(shared_bytes, record_.shared_word_bytes), 1U));
    set(Setting::private_words, std::max(kernel.private_bytes / 4, 1U));
    Stats stats;
    // Vulkan has no partial groups, so each shape of group gets a pipeline of its own.
    for (unsigned partial_axes = 0; partial_axes < 8; ++partial_axes) {
      stats.groups += add_dispatches(job, guard, launch, partial_axes, pushed);
    }
    stats.nanoseconds = job.run();
    guard.check();
    if (hidden[spirv::kTrapFlagOffset] != 0) fault("kernel '{}' ran into a trap", launch.kernel);
    return stats;
  }

 private:
  const KernelRecord& find(std::string_view name) const {
    const auto entry = std::ranges::find(entry_points_, name,
                                         [](const Instruction* known) { return known->string(2); });
    return record_.kernels[entry - entry_points_.begin()];
  }

  spirv::Id id_of(Setting setting) const { return settings_[static_cast<size_t>(setting)]; }
  void set(Setting setting, uint32_t value) {
    if (id_of(setting) != 0) module_.set_constant(id_of(setting), value);
  }

  // Gives the bytes of shared memory that the launch needs.
  uint32_t pass_arguments(Job& job, const KernelRecord& kernel, const Launch& launch,
                          std::span<uint8_t> segment) const {
    uint64_t shared_bytes = kernel.shared_bytes;
    for (size_t i = 0; i < kernel.parameters.size(); ++i) {
      const Argument& argument = launch.arguments[i];
      const std::span<uint8_t> field =
          segment.subspan(kernel.parameters[i].offset, kernel.parameters[i].size);
      if (argument.kind == ArgumentKind::value) {
        std::ranges::copy(argument.bytes, field.begin());
        continue;
      }
      uint64_t address = argument.kind == ArgumentKind::local ? kNullInLds : 0;
      if (!argument.is_null && argument.kind == ArgumentKind::local) {
        address = align_up(shared_bytes, kLocalAlignment);
        shared_bytes = address + argument.local_bytes;
      } else if (!argument.is_null) {
        address = job.mirror(argument.bytes).address;
      }
      std::memcpy(field.data(), &address, std::min(field.size(), sizeof address));
    }
    if (const uint32_t most = gpu_.abilities.limits().maxComputeSharedMemorySize;
        shared_bytes > most) {
      fail({}, "kernel '{}' needs {} bytes of shared memory, but the Vulkan device '{}' has {}",
           launch.kernel, shared_bytes, gpu_.abilities.name(), most);
    }
    return shared_bytes;
  }

  uint64_t load_variables(Job& job) const {
    if (record_.variable_bytes == 0) return 0;
    const Buffer buffer = job.add_buffer(record_.variable_bytes);
    std::ranges::copy(record_.initial_words, reinterpret_cast<uint32_t*>(buffer.bytes.data()));
    for (const uint32_t offset : record_.relocations) {
      uint64_t address = 0;
      std::memcpy(&address, &buffer.bytes[offset], sizeof address);
      address += buffer.address;
      std::memcpy(&buffer.bytes[offset], &address, sizeof address);
    }
    return buffer.address;
  }

  // Those of the groups that are partial on exactly these axes. Gives how many there are.
  uint64_t add_dispatches(Job& job, const LoopGuard& guard, const Launch& launch,
                          unsigned partial_axes, spirv::PushConstants pushed) {
    std::array<std::vector<Run>, 3> runs;
    for (unsigned axis = 0; axis < runs.size(); ++axis) {
      const bool partial = (partial_axes >> axis & 1) != 0;
      runs[axis] =
          runs_of(launch, axis, partial, gpu_.abilities.limits().maxComputeWorkGroupCount[axis]);
      if (runs[axis].empty()) return 0;
      set(static_cast<Setting>(axis),
          partial ? launch.grid[axis] % launch.block[axis] : launch.block[axis]);
    }
    const KernelRecord& kernel = find(launch.kernel);
    VkPipeline pipeline =
        job.add_pipeline(guard.protect(module_, kernel.function), launch.kernel, kernel.wave_size);
    uint64_t groups = 0;
    for (const Run z : runs[2]) {
      for (const Run y : runs[1]) {
        for (const Run x : runs[0]) {
          pushed.first_group = {x.first, y.first, z.first};
          job.add_dispatch(pipeline, {x.count, y.count, z.count},
                           {reinterpret_cast<const uint8_t*>(&pushed), sizeof pushed});
          groups += uint64_t{x.count} * y.count * z.count;
        }
      }
    }
    return groups;
  }

  Gpu gpu_;
  spirv::Binary module_;
  spirv::ModuleRecord record_;
  std::vector<const Instruction*> entry_points_;  // One for each of the record's kernels.
  std::array<spirv::Id, static_cast<size_t>(Setting::fuses_fma) + 1> settings_{};
};

}  // namespace

std::unique_ptr<Device> make_kernel_device(const spirv::Binary& module,
                                           spirv::ModuleRecord record) {
  return std::make_unique<KernelDevice>(module, std::move(record));
}

}  // namespace wk::device::vulkan
