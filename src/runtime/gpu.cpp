#include "runtime/gpu.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "runtime/host_threads.h"
#include "support/bits.h"
#include "support/error.h"

namespace wk::runtime {
namespace {

using launch::Argument;
using launch::Region;
using launch::StridedCopy;

// Beyond these, a thread takes several iterations. Each group's results cross to the host.
constexpr uint64_t kMaxGroups = 65535;
constexpr uint64_t kMaxReducingGroups = 2048;
constexpr uint64_t kTemporaryBytes = 256 << 20;  // For all threads.

std::string_view processor_of(std::string_view target) {
  return target.substr(0, target.find(':'));
}

template <class T>
std::span<uint8_t> bytes_of(T& value) {
  return {reinterpret_cast<uint8_t*>(&value), sizeof value};
}

// Asking Vulkan loads every driver, and a software one takes a tenth of a second. These are the
// kernel's devices for DRM, NVIDIA and Windows' Linux.
bool has_gpu_driver() {
  return std::ranges::any_of(std::array{"/dev/dri", "/dev/nvidiactl", "/dev/dxg"},
                             [](const char* path) { return access(path, F_OK) == 0; });
}

std::unique_ptr<device::Accelerator> open_named(std::string_view name, unsigned rank,
                                                std::span<const std::string> targets) {
  if (name == "hip") return device::open_hip(rank);
  if (name == "vulkan") return device::open_vulkan(rank);
  const auto amd = std::ranges::find_if(targets, [](auto& target) { return target != "vulkan"; });
  if (name.starts_with("sim:")) return device::open_simulator(name.substr(4));
  return device::open_simulator(amd != targets.end() ? *amd : "gfx1100");
}

}  // namespace

std::unique_ptr<Gpu> Gpu::open(const Settings& settings, std::span<const std::string> targets,
                               Memory& memory) {
  const auto open_kind = [&](std::string_view name) {
    std::unique_ptr<device::Accelerator> device = open_named(name, settings.local_rank, targets);
    if (std::ranges::count(targets, processor_of(device->target()), processor_of) == 0) {
      fail({}, "this program has no code for {0}; add that to --offload",
           processor_of(device->target()));
    }
    return std::make_unique<Gpu>(std::string(processor_of(name)), std::move(device), memory);
  };
  if (!settings.device.empty()) return open_kind(settings.device);
  for (const std::string_view name : {"hip", "vulkan"}) {
    if (name == "vulkan" && !has_gpu_driver()) break;
    try {
      std::unique_ptr<Gpu> gpu = open_kind(name);
      if (!gpu->device_->is_software()) return gpu;
    } catch (const Error&) {
      continue;  // Naming the device shows the reason.
    }
  }
  return nullptr;
}

Gpu::Gpu(std::string kind, std::unique_ptr<device::Accelerator> device, Memory& memory)
    : kind_(std::move(kind)), device_(std::move(device)), memory_(memory) {
  memory.attach(*device_);
}

Gpu::Loaded& Gpu::load(const launch::Plan& plan) {
  if (const auto found = loaded_.find(&plan); found != loaded_.end()) return found->second;
  const std::string target = device_->target();
  const auto module = std::ranges::find(plan.modules, processor_of(target), [](const auto& entry) {
    return processor_of(entry.first);
  });
  if (module == plan.modules.end()) fail({}, "this loop has no code for {}", target);
  const std::string& bytes = module->second;
  return loaded_[&plan] = {
             device_->load({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()})};
}

device::Address Gpu::fit(Scratch& scratch, uint64_t bytes) {
  if (bytes <= scratch.bytes) return scratch.address;
  if (scratch.address != 0) device_->release(std::exchange(scratch, {}).address);
  scratch = {device_->allocate(bytes), bytes};
  return scratch.address;
}

void Gpu::provide(const Binding& binding) {
  std::vector<Range> ranges;
  std::vector<Range> transient;
  binding.for_each_mapped([&](const Region& region, const Binding::Instance& instance) {
    (region.is_transient ? transient : ranges).push_back(instance.range);
  });
  memory_.provide(ranges, transient);
}

void Gpu::update_table(const Binding& binding, Loaded& loaded) {
  std::vector<launch::TableEntry> entries = binding.table();
  if (entries == loaded.entries) return;
  loaded.entries = std::move(entries);
  const std::span bytes(reinterpret_cast<const uint8_t*>(loaded.entries.data()),
                        std::span(loaded.entries).size_bytes());
  device_->upload(fit(loaded.table, bytes.size()), bytes);
}

std::optional<launch::Status> Gpu::run(const launch::Kernel& kernel, const Binding& binding,
                                       void* block, int64_t iterations) {
  const launch::Plan& plan = binding.plan();
  Loaded& loaded = load(plan);
  const std::vector<uint64_t> temporaries = binding.temporary_bytes();
  const uint64_t group_bytes =
      plan.group_size * std::reduce(temporaries.begin(), temporaries.end());
  const uint64_t groups = std::min({divide_up<uint64_t>(iterations, plan.group_size),
                                    kernel.result_bytes != 0 ? kMaxReducingGroups : kMaxGroups,
                                    kTemporaryBytes / (group_bytes + 1) + 1});
  fit(temporaries_, groups * group_bytes);
  launch::Status status{};
  if (status_.address == 0) device_->upload(fit(status_, sizeof status), bytes_of(status));
  std::vector<uint8_t> results(groups * kernel.result_bytes);
  fit(results_, results.size());
  provide(binding);

  std::vector<uint8_t> arguments;
  for (const Argument& argument : plan.arguments) {
    arguments.resize(align_up<size_t>(arguments.size(), argument.size()) + argument.size());
    uint8_t* const field = &arguments[arguments.size() - argument.size()];
    const auto put = [field](uint64_t word) { std::memcpy(field, &word, sizeof word); };
    switch (argument.kind) {
      case Argument::Kind::value: binding.read(argument, field); break;
      case Argument::Kind::address: put(binding.address_of(argument.region)); break;
      case Argument::Kind::count: put(iterations); break;
      case Argument::Kind::threads: put(groups * plan.group_size); break;
      case Argument::Kind::results: put(results_.address); break;
      case Argument::Kind::status: put(status_.address); break;
      case Argument::Kind::table:
        update_table(binding, loaded);
        put(loaded.table.address);
        break;
      case Argument::Kind::temporary:
        put(temporaries_.address +
            groups * plan.group_size *
                std::reduce(temporaries.begin(), temporaries.begin() + argument.region));
        break;
      case Argument::Kind::temporary_bytes: put(temporaries[argument.region]); break;
      case Argument::Kind::table_mask: put(loaded.entries.size() - 1); break;
    }
  }
  device_->launch(loaded.kernel, groups, arguments);

  binding.for_each_mapped([&](const Region& region, const Binding::Instance& instance) {
    if (region.is_written) memory_.mark_written(instance.range);
  });
  binding.for_each_mapped([&](const Region& region, const Binding::Instance& instance) {
    if (region.is_transient) memory_.withdraw(instance.range);
  });
  if (!plan.stops.empty()) device_->download(bytes_of(status), status_.address);
  if (status.stop != 0) return status;
  if (!results.empty()) device_->download(results, results_.address);
  merge_results(kernel, block, results.data(), groups);
  return std::nullopt;
}

void Gpu::copy(const launch::Plan& copier, StridedCopy copy) {
  const uint64_t groups = std::min(divide_up<uint64_t>(copy.words, copier.group_size), kMaxGroups);
  copy.threads = groups * copier.group_size;
  device_->launch(load(copier).kernel, groups, bytes_of(copy));
}

bool Gpu::assign(const launch::Plan& copier, const Descriptor& to, const Descriptor& from) {
  constexpr int64_t kWord = StridedCopy::kWordBytes;
  const Range target = to.data();
  const Range source = from.data();
  if (target.empty() || source.empty() || to.type != from.type ||
      to.element_bytes != from.element_bytes || (from.rank != 0 && from.rank != to.rank) ||
      (to.base | from.base | to.element_bytes) % kWord != 0 ||
      (!memory_.is_on_device(target) && !memory_.is_newer_on_device(source))) {
    return false;
  }
  // An element's words are the first dimension. One that goes on from the last is joined to it.
  StridedCopy plan{.words = to.element_bytes / kWord};
  std::ranges::fill(plan.dimensions, StridedCopy::Dimension{1, 0, 0});
  StridedCopy::Dimension* last = plan.dimensions;
  *last = {plan.words, kWord, kWord};
  for (size_t i = 0; i < to.rank; ++i) {
    const Descriptor::Dimension& written = to.dimensions()[i];
    const Descriptor::Dimension read =
        from.rank != 0 ? from.dimensions()[i] : Descriptor::Dimension{1, written.extent, 0};
    if (read.extent != written.extent || (written.stride | read.stride) % kWord != 0) return false;
    plan.words *= written.extent;
    const auto extent = static_cast<int64_t>(last->extent);
    if (written.extent == 1 ||
        (written.stride == last->to_stride * extent && read.stride == last->from_stride * extent)) {
      last->extent *= written.extent;
    } else if (++last == std::end(plan.dimensions)) {
      return false;
    } else {
      *last = {static_cast<uint64_t>(written.extent), written.stride, read.stride};
    }
  }
  const uint64_t bytes = plan.words * kWord;
  const bool is_flat = last == plan.dimensions && !source.overlaps(target);
  if (!is_flat && plan.words > UINT32_MAX) return false;

  memory_.provide_for_copy(source, target, bytes == target.size());
  plan.to = memory_.address_of(to.base);
  plan.from = memory_.address_of(from.base);
  if (is_flat) {
    device_->copy(plan.to, plan.from, bytes);
  } else if (!source.overlaps(target)) {
    copy(copier, plan);
  } else {
    StridedCopy gather = plan;
    gather.to = plan.from = device_->allocate(bytes);
    int64_t stride = kWord;
    for (size_t i = 0; i < StridedCopy::kRank; ++i) {
      gather.dimensions[i].to_stride = plan.dimensions[i].from_stride = stride;
      stride *= static_cast<int64_t>(plan.dimensions[i].extent);
    }
    copy(copier, gather);
    copy(copier, plan);
    device_->release(plan.from);
  }
  memory_.mark_written(target);
  return true;
}

}  // namespace wk::runtime
