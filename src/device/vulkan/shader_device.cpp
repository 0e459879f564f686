#include <algorithm>

#include "device/vulkan/devices.h"
#include "device/vulkan/driver_checks.h"
#include "spirv/import/interface.h"

namespace wk::device::vulkan {
namespace {

// Vulkan has only the strong compare-exchange, which is also a weak one.
spirv::Binary without_weak_exchanges(const spirv::Binary& module) {
  constexpr ptrdiff_t kWordsBeforeOperands = 3;
  std::vector<uint32_t> words(module.words().begin(), module.words().end());
  for (const spirv::Instruction& instruction : module.instructions()) {
    if (instruction.opcode != spv::OpAtomicCompareExchangeWeak) continue;
    words[instruction.operands.data() - module.words().data() - kWordsBeforeOperands] -=
        spv::OpAtomicCompareExchangeWeak - spv::OpAtomicCompareExchange;
  }
  return spirv::Binary(std::move(words));
}

class ShaderDevice final : public Device {
 public:
  explicit ShaderDevice(const spirv::Binary& module)
      : module_(without_weak_exchanges(module)),
        interface_(spirv::read_interface(spirv::Globals(module))) {
    gpu_.abilities.check_features(module_);
  }

  std::vector<std::string> kernel_names() const override {
    std::vector<std::string> names(interface_.entry_points.size());
    std::ranges::transform(interface_.entry_points, names.begin(), &spirv::EntryPoint::name);
    return names;
  }

  Signature signature(std::string_view name) const override {
    Signature signature{
        .parameters = std::vector(interface_.buffers.size(), Parameter{ArgumentKind::buffer}),
        .max_group_size = gpu_.abilities.limits().maxComputeWorkGroupInvocations,
        .required_group_size = find(name).group_size};
    if (interface_.push_constant_bytes != 0) {
      signature.parameters.push_back({ArgumentKind::value, interface_.push_constant_bytes,
                                      std::string(spirv::kPushConstantsName)});
    }
    return signature;
  }

  Stats launch(const Launch& launch) override {
    gpu_.abilities.check_group_size(launch.block);
    const Extent groups = count_groups(launch);
    std::vector<Binding> bindings;
    for (const spirv::BufferBinding& buffer : interface_.buffers) {
      const std::span<uint8_t> bytes = launch.arguments[bindings.size()].bytes;
      bindings.push_back({buffer.set, buffer.binding,
                          buffer.is_uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                            : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                          stream_.allocate(bytes.size()), bytes.size()});
      stream_.upload(bindings.back().address, bytes);
    }
    LoopGuard guard(stream_, bindings);
    Layout layout(stream_, bindings);
    const Pipeline pipeline =
        layout.add_pipeline(guard.protect(module_, find(launch.kernel).function), launch.kernel);
    stream_.start_clock();
    stream_.dispatch(
        pipeline, groups,
        interface_.push_constant_bytes != 0 ? launch.arguments.back().bytes : std::span<uint8_t>());
    const Stats stats{.groups = launch.groups(), .nanoseconds = stream_.stop_clock()};
    for (size_t i = 0; i < interface_.buffers.size(); ++i)
      stream_.download(launch.arguments[i].bytes, bindings[i].address);
    guard.ask();
    stream_.finish();
    for (const Binding& binding : bindings) stream_.release(binding.address);
    guard.check();
    return stats;
  }

 private:
  const spirv::EntryPoint& find(std::string_view name) const {
    return *std::ranges::find(interface_.entry_points, name, &spirv::EntryPoint::name);
  }

  Extent count_groups(const Launch& launch) const {
    Extent groups;
    for (size_t axis = 0; axis < groups.size(); ++axis) {
      if (launch.grid[axis] % launch.block[axis] != 0 || launch.offset[axis] != 0) {
        misuse("on Vulkan a shader runs whole groups of {},{},{} work-items, with no offset",
               launch.block[0], launch.block[1], launch.block[2]);
      }
      groups[axis] = launch.grid[axis] / launch.block[axis];
      if (const uint32_t most = gpu_.abilities.limits().maxComputeWorkGroupCount[axis];
          groups[axis] > most) {
        fail({}, "the grid has {} groups along one axis, but the Vulkan device '{}' allows {}",
             groups[axis], gpu_.abilities.name(), most);
      }
    }
    return groups;
  }

  spirv::Binary module_;
  spirv::Interface interface_;
  Gpu gpu_{0};
  Stream stream_{gpu_};
};

}  // namespace

std::unique_ptr<Device> make_shader_device(const spirv::Binary& module) {
  return std::make_unique<ShaderDevice>(module);
}

}  // namespace wk::device::vulkan
