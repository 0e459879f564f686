#include "device/engine.h"

#include <algorithm>
#include <cstring>

#include "support/bits.h"
#include "support/error.h"

namespace wk::device {
namespace {

constexpr uint32_t kNullInLds = UINT32_MAX;
constexpr uint32_t kWidestLdsAccess = 16;

// The buffers of one launch.
class Loans {
 public:
  explicit Loans(Engine& engine) : engine_(engine) {}
  Loans(const Loans&) = delete;
  ~Loans() {
    for (const auto& [bytes, address] : loans_) engine_.end_loan(address);
  }

  Address add(std::span<uint8_t> bytes, const std::string& name) {
    return loans_.emplace_back(bytes, engine_.lend(bytes, name)).second;
  }
  void collect() const {
    for (const auto& [bytes, address] : loans_) engine_.collect(bytes, address);
  }

 private:
  Engine& engine_;
  std::vector<std::pair<std::span<uint8_t>, Address>> loans_;
};

class EngineDevice final : public Device {
 public:
  explicit EngineDevice(std::unique_ptr<Engine> engine) : engine_(std::move(engine)) {}

  std::vector<std::string> kernel_names() const override {
    std::vector<std::string> names(engine_->kernels().size());
    std::ranges::transform(engine_->kernels(), names.begin(), &KernelInfo::name);
    return names;
  }

  Signature signature(std::string_view name) const override {
    return engine_->kernels()[find(name)].signature;
  }

  Stats launch(const Launch& launch) override {
    const uint32_t number = find(launch.kernel);
    const KernelInfo& kernel = engine_->kernels()[number];
    std::vector<uint8_t> bytes(kernel.argument_bytes());
    Loans loans(*engine_);
    uint64_t lds_bytes = kernel.static_lds_bytes;
    if (!kernel.reserves_unsized_lds) lds_bytes += launch.shared_bytes;

    for (size_t i = 0; i < kernel.slots.size(); ++i) {
      const Argument& argument = launch.arguments[i];
      const KernelInfo::Slot& slot = kernel.slots[i];
      if (argument.kind == ArgumentKind::value) {
        std::ranges::copy(argument.bytes, bytes.begin() + slot.offset);
        continue;
      }
      uint64_t address = argument.kind == ArgumentKind::local ? kNullInLds : 0;
      if (!argument.is_null && argument.kind == ArgumentKind::local) {
        address = align_up(lds_bytes, std::max(slot.pointee_alignment, kWidestLdsAccess));
        lds_bytes = address + argument.local_bytes;
      } else if (!argument.is_null) {
        address = loans.add(argument.bytes, fmt::format("the buffer of argument {}", i + 1));
      }
      std::memcpy(bytes.data() + slot.offset, &address,
                  std::min<size_t>(slot.size, sizeof address));
    }
    if (lds_bytes > UINT32_MAX)
      fail({}, "kernel '{}' needs {} bytes of LDS, which no device has", kernel.name, lds_bytes);

    Grid grid = static_cast<const Grid&>(launch);
    grid.shared_bytes = lds_bytes - kernel.static_lds_bytes;
    const Stats stats = engine_->run(number, grid, bytes);
    loans.collect();
    return stats;
  }

 private:
  uint32_t find(std::string_view name) const {
    const std::span<const KernelInfo> kernels = engine_->kernels();
    return std::ranges::find(kernels, name, &KernelInfo::name) - kernels.begin();
  }

  std::unique_ptr<Engine> engine_;
};

}  // namespace

uint32_t KernelInfo::argument_bytes() const {
  uint32_t end = 0;
  for (const Slot& slot : slots) end = std::max(end, slot.offset + slot.size);
  return end;
}

uint32_t Engine::load(std::span<const uint8_t> module) {
  const uint32_t number = kernels_.size();
  add_module(module);
  if (kernels_.size() != number + 1)
    fail({}, "the module has {} kernels, where one is expected", kernels_.size() - number);
  const KernelInfo& kernel = kernels_.back();
  const auto [x, y, z] = kernel.signature.required_group_size;
  if (x == 0 || y != 1 || z != 1)
    fail({}, "kernel '{}' does not require a group of one dimension", kernel.name);
  if (x > kernel.signature.max_group_size) {
    fail({}, "kernel '{}' needs groups of {} work-items, but '{}' allows {}", kernel.name, x,
         name(), kernel.signature.max_group_size);
  }
  return number;
}

void Engine::launch(uint32_t kernel, uint32_t groups, std::span<const uint8_t> arguments) {
  const KernelInfo& info = kernels_.at(kernel);
  const uint32_t size = info.signature.required_group_size[0];
  const uint32_t bytes = info.argument_bytes();
  if (arguments.size() < bytes)
    bug("kernel '{}' takes {} bytes of arguments, not {}", info.name, bytes, arguments.size());
  if (uint64_t{groups} * size > UINT32_MAX)
    fail({}, "a launch of kernel '{}' has 2^32 work-items or more", info.name);
  if (groups == 0) return;
  enqueue(kernel, {.grid = {groups * size, 1, 1}, .block = {size, 1, 1}}, arguments.first(bytes));
}

Address Engine::lend(std::span<uint8_t> bytes, const std::string& /*name*/) {
  const Address address = allocate(bytes.size());
  upload(address, bytes);
  return address;
}

std::unique_ptr<Device> make_device(std::unique_ptr<Engine> engine) {
  return std::make_unique<EngineDevice>(std::move(engine));
}

}  // namespace wk::device
