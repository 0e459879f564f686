#include "device/sim_device.h"

#include <algorithm>
#include <cstring>

#include "device/hsa_abi.h"
#include "sim/simulator.h"
#include "support/error.h"

namespace wk::device {
namespace {

using amdgpu::KernelArgument;
using amdgpu::LoadedKernel;

// About the most that every generation can give a work-item. A stack of unknown depth gets it all.
constexpr uint32_t kMaxPrivateBytes = 128 * 1024 - 16;
constexpr uint64_t kCodeAlignment = 1 << 16;
constexpr uint32_t kNullInLds = UINT32_MAX;

bool is_hidden(const KernelArgument& argument) {
  return argument.value_kind.starts_with("hidden_");
}

Parameter parameter_of(const KernelArgument& argument) {
  if (argument.value_kind == "dynamic_shared_pointer") return {ArgumentKind::local};
  if (argument.value_kind == "by_value") return {ArgumentKind::value, argument.size, argument.name};
  return {ArgumentKind::buffer};  // Images, samplers, pipes and queues are pointers too.
}

// Lays out the memory of one launch.
class Loader {
 public:
  Loader(const amdgpu::CodeObject& object, const LoadedKernel& kernel, const Launch& launch)
      : object_(object),
        kernel_(kernel),
        descriptor_(kernel.kernel.descriptor),
        launch_(launch),
        kernarg_(descriptor_.kernarg_bytes, sim::kJunkByte),
        lds_bytes_(uint64_t{descriptor_.lds_bytes} + launch.shared_bytes) {}

  sim::Counts run() {
    sim::Dispatch dispatch{.grid = launch_.grid, .block = launch_.block};
    dispatch.code_address = load_code();
    dispatch.kernarg_address = map_constant("the kernel's arguments", kernarg_);
    dispatch.packet_address = map_constant("the dispatch packet", packet_);
    dispatch.queue_address = map_constant("the queue", queue_);
    pass_explicit_arguments();
    check_limits();
    dispatch.lds_bytes = lds_bytes_;
    dispatch.private_bytes =
        descriptor_.uses_dynamic_stack ? kMaxPrivateBytes : descriptor_.private_bytes;

    const Placement placement{.static_lds_bytes = descriptor_.lds_bytes,
                              .dynamic_lds_bytes = dispatch.lds_bytes - descriptor_.lds_bytes,
                              .private_bytes = dispatch.private_bytes,
                              .shared_aperture = sim::kSharedAperture,
                              .private_aperture = sim::kPrivateAperture,
                              .kernarg_address = dispatch.kernarg_address,
                              .queue_address = dispatch.queue_address};
    packet_ = dispatch_packet(launch_, placement);
    queue_ = queue_descriptor(placement);
    // As with a real runtime, what the metadata does not list stays junk.
    for (const KernelArgument& argument : kernel_.kernel.arguments) {
      if (is_hidden(argument))
        put(argument, hidden_argument(argument.value_kind, launch_, placement).value_or(0));
    }
    return sim::simulate(object_, kernel_, dispatch, memory_);
  }

 private:
  uint64_t load_code() {
    image_ = object_.relocated_image(memory_.next_address(kCodeAlignment));
    uint64_t writable_from = image_.size();
    for (const amdgpu::CodeObject::Segment& segment : object_.segments) {
      if (segment.is_writable) writable_from = std::min(writable_from, segment.address);
    }
    return memory_.map("the code object", image_, writable_from, kCodeAlignment);
  }

  uint64_t map_constant(std::string name, std::span<uint8_t> bytes) {
    return memory_.map(std::move(name), bytes, bytes.size());
  }

  void pass_explicit_arguments() {
    size_t number = 0;
    for (const KernelArgument& slot : kernel_.kernel.arguments) {
      if (is_hidden(slot)) continue;
      const Argument& argument = launch_.arguments[number++];
      if (argument.kind == ArgumentKind::value) {
        std::ranges::copy(argument.bytes, kernarg_.begin() + slot.offset);
      } else if (argument.is_null) {
        put(slot, argument.kind == ArgumentKind::local ? kNullInLds : 0);
      } else if (argument.kind == ArgumentKind::buffer) {
        put(slot, memory_.map(fmt::format("the buffer of argument {}", number), argument.bytes, 0));
      } else {
        constexpr uint32_t kWidestAccess = 16;
        lds_bytes_ = align_up(lds_bytes_, std::max(slot.pointee_align, kWidestAccess));
        put(slot, lds_bytes_);
        lds_bytes_ += argument.local_bytes;
      }
    }
  }

  void check_limits() const {
    const uint32_t max_lds_bytes = kernel_.target.processor().max_lds_bytes;
    if (lds_bytes_ > max_lds_bytes) {
      fail({}, "kernel '{}' needs {} bytes of LDS, but {} has {}", kernel_.name, lds_bytes_,
           kernel_.target.name(), max_lds_bytes);
    }
    if (descriptor_.private_bytes > kMaxPrivateBytes) {
      fail({}, "kernel '{}' needs {} bytes of scratch for each work-item, but the simulator has {}",
           kernel_.name, descriptor_.private_bytes, kMaxPrivateBytes);
    }
  }

  void put(const KernelArgument& slot, uint64_t value) {
    std::memcpy(kernarg_.data() + slot.offset, &value, std::min<size_t>(slot.size, sizeof(value)));
  }

  const amdgpu::CodeObject& object_;
  const LoadedKernel& kernel_;
  const amdgpu::KernelDescriptor& descriptor_;
  const Launch& launch_;
  sim::GlobalMemory memory_;
  std::vector<uint8_t> image_;
  std::vector<uint8_t> kernarg_;
  std::array<uint8_t, 64> packet_{};
  std::array<uint8_t, 256> queue_{};
  uint64_t lds_bytes_;
};

class SimDevice final : public Device {
 public:
  explicit SimDevice(amdgpu::CodeObject object) : object_(std::move(object)) {}

  std::vector<std::string> kernel_names() const override {
    std::vector<std::string> names(object_.kernels.size());
    std::ranges::transform(object_.kernels, names.begin(), &LoadedKernel::name);
    return names;
  }

  Signature signature(std::string_view name) const override {
    const amdgpu::Kernel& kernel = find(name).kernel;
    Signature signature{.max_group_size = kernel.max_group_size,
                        .required_group_size = kernel.required_group_size};
    for (const KernelArgument& argument : kernel.arguments) {
      if (!is_hidden(argument)) signature.parameters.push_back(parameter_of(argument));
    }
    return signature;
  }

  Stats launch(const Launch& launch) override {
    const sim::Counts counts = Loader(object_, find(launch.kernel), launch).run();
    return {counts.groups, counts.waves, counts.wave_instructions};
  }

 private:
  const LoadedKernel& find(std::string_view name) const {
    return *std::ranges::find(object_.kernels, name, &LoadedKernel::name);
  }

  amdgpu::CodeObject object_;
};

}  // namespace

std::unique_ptr<Device> make_sim_device(amdgpu::CodeObject object) {
  return std::make_unique<SimDevice>(std::move(object));
}

}  // namespace wk::device
