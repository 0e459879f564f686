#include "device/sim_device.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <unordered_map>

#include "device/amd_kernel.h"
#include "device/hsa_abi.h"
#include "device/progress_line.h"
#include "sim/simulator.h"
#include "support/error.h"

namespace wk::device {
namespace {

using amdgpu::LoadedKernel;

// About the most that every generation can give a work-item. A stack of unknown depth gets it all.
constexpr uint32_t kMaxPrivateBytes = 128 * 1024 - 16;
constexpr uint64_t kCodeAlignment = 1 << 16;

uint32_t private_bytes_of(const LoadedKernel& kernel) {
  const amdgpu::KernelDescriptor& descriptor = kernel.kernel.descriptor;
  if (descriptor.private_bytes > kMaxPrivateBytes) {
    fail({}, "kernel '{}' needs {} bytes of scratch for each work-item, but the simulator has {}",
         kernel.name, descriptor.private_bytes, kMaxPrivateBytes);
  }
  return descriptor.uses_dynamic_stack ? kMaxPrivateBytes : descriptor.private_bytes;
}

// Memory that kernels can read while this lasts.
class Constants {
 public:
  Constants(sim::GlobalMemory& memory, std::string name, std::span<uint8_t> bytes)
      : memory_(memory), address_(memory.map(std::move(name), bytes, bytes.size())) {}
  Constants(const Constants&) = delete;
  ~Constants() { memory_.unmap(address_); }

  Address address() const { return address_; }

 private:
  sim::GlobalMemory& memory_;
  Address address_;
};

class SimEngine final : public Engine {
 public:
  SimEngine(std::string_view processor, bool allows_races) : processor_(processor) {
    const char* setting = std::getenv("WAVEKILN_ALLOW_RACES");
    allows_races_ = allows_races || (setting != nullptr && setting == std::string_view("1"));
  }

  std::string name() const override { return "the simulator of " + processor_; }
  std::string target() const override { return processor_; }
  bool is_software() const override { return true; }

  Address allocate(uint64_t bytes) override {
    // The junk touches every page, so the system would end the process rather than refuse.
    static const uint64_t capacity = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
    try {
      if (bytes > capacity - used_bytes_) throw std::bad_alloc();
      std::vector<uint8_t> contents(bytes, sim::kJunkByte);
      const Address address = memory_.map("an allocation", contents, 0);
      allocations_.emplace(address, std::move(contents));
      used_bytes_ += bytes;
      return address;
    } catch (const std::bad_alloc&) {
      fail({}, "the simulator is out of memory: {} bytes were asked for, with {} in use", bytes,
           used_bytes_);
    }
  }

  void release(Address allocation) override {
    const auto entry = allocations_.extract(allocation);
    if (entry.empty()) bug("{:#x} is released, but it is no allocation", allocation);
    used_bytes_ -= entry.mapped().size();
    memory_.unmap(allocation);
  }

  void upload(Address to, std::span<const uint8_t> from) override {
    std::ranges::copy(from, bytes_at(to, from.size()).begin());
  }
  void download(std::span<uint8_t> to, Address from) override {
    std::ranges::copy(bytes_at(from, to.size()), to.begin());
  }
  void copy(Address to, Address from, uint64_t bytes) override {
    upload(to, bytes_at(from, bytes));
  }

  Address lend(std::span<uint8_t> bytes, const std::string& name) override {
    return memory_.map(name, bytes, 0);
  }
  void collect(std::span<uint8_t> /*bytes*/, Address /*loan*/) override {}
  void end_loan(Address loan) override { memory_.unmap(loan); }

  void add_module(std::span<const uint8_t> module) override {
    add(read_module(module, processor_));
  }

  void add(amdgpu::CodeObject object) {
    Module& module = modules_.emplace_back(Module{std::move(object)});
    module.image = module.object.image;
    uint64_t writable_from = module.image.size();
    for (const amdgpu::CodeObject::Segment& segment : module.object.segments) {
      if (segment.is_writable) writable_from = std::min(writable_from, segment.address);
    }
    const Address address =
        memory_.map("the code object", module.image, writable_from, kCodeAlignment);
    std::ranges::copy(module.object.relocated_image(address), module.image.begin());
    for (const LoadedKernel& kernel : module.object.kernels) {
      kernels_.push_back(describe(kernel));
      entries_.push_back({kernel, address, sim::Simulator(module.object, kernel)});
    }
  }

  void enqueue(uint32_t kernel, const Grid& grid, std::span<const uint8_t> arguments) override {
    run(kernel, grid, arguments);
  }
  void finish() override {}

  Stats run(uint32_t number, const Grid& grid, std::span<const uint8_t> arguments) override {
    Entry& entry = entries_[number];
    const amdgpu::Kernel& kernel = entry.kernel.kernel;
    std::vector<uint8_t> kernarg(kernel.descriptor.kernarg_bytes, sim::kJunkByte);
    std::array<uint8_t, 64> packet{};
    std::array<uint8_t, 256> queue{};
    const Constants mapped_kernarg(memory_, "the kernel's arguments", kernarg);
    const Constants mapped_packet(memory_, "the dispatch packet", packet);
    const Constants mapped_queue(memory_, "the queue", queue);
    ProgressLine progress;
    const sim::Dispatch dispatch{
        .grid = grid.grid,
        .block = grid.block,
        .lds_bytes = lds_bytes_of(entry.kernel, grid),
        .private_bytes = private_bytes_of(entry.kernel),
        .code_address = entry.code_address,
        .kernarg_address = mapped_kernarg.address(),
        .packet_address = mapped_packet.address(),
        .queue_address = mapped_queue.address(),
        .allows_races = allows_races_,
        .on_progress = [&](const sim::Counts& done) {
          progress.show([&] {
            return fmt::format("simulating '{}': {} of {} groups, {} million instructions",
                               entry.kernel.name, done.groups, grid.groups(),
                               done.wave_instructions / 1'000'000);
          });
        }};
    const Placement placement{.static_lds_bytes = kernel.descriptor.lds_bytes,
                              .dynamic_lds_bytes = grid.shared_bytes,
                              .private_bytes = dispatch.private_bytes,
                              .shared_aperture = sim::kSharedAperture,
                              .private_aperture = sim::kPrivateAperture,
                              .kernarg_address = dispatch.kernarg_address,
                              .queue_address = dispatch.queue_address};
    packet = dispatch_packet(grid, placement);
    queue = queue_descriptor(placement);
    // As with a real runtime, what the metadata does not list stays junk.
    for (const amdgpu::KernelArgument& slot : kernel.arguments) {
      uint8_t* field = kernarg.data() + slot.offset;
      if (is_hidden(slot)) {
        const uint64_t value = hidden_argument(slot.value_kind, grid, placement).value_or(0);
        std::memcpy(field, &value, std::min<size_t>(slot.size, sizeof value));
      } else {
        std::ranges::copy(arguments.subspan(slot.offset, slot.size), field);
      }
    }
    const sim::Counts counts = entry.simulator.run(dispatch, memory_);
    return {counts.groups, counts.waves, counts.wave_instructions};
  }

 private:
  struct Module {
    amdgpu::CodeObject object;
    std::vector<uint8_t> image;
  };
  struct Entry {
    const LoadedKernel& kernel;
    Address code_address;
    sim::Simulator simulator;
  };

  std::span<uint8_t> bytes_at(Address address, uint64_t size) const {
    if (size == 0) return {};
    const sim::Region* region = memory_.region_near(address);
    const uint64_t offset = region != nullptr ? address - region->address : 0;
    if (region == nullptr || offset > region->bytes.size() || size > region->bytes.size() - offset)
      fault("a transfer of {} bytes at {:#x} does not lie within an allocation", size, address);
    return region->bytes.subspan(offset, size);
  }

  std::string processor_;
  bool allows_races_;
  sim::GlobalMemory memory_;
  std::unordered_map<Address, std::vector<uint8_t>> allocations_;
  uint64_t used_bytes_ = 0;
  std::deque<Module> modules_;
  std::deque<Entry> entries_;  // One for each kernel.
};

}  // namespace

std::unique_ptr<Engine> open_simulator_engine(std::string_view target) {
  return std::make_unique<SimEngine>(Target::parse(target).name(), false);
}

std::unique_ptr<Accelerator> open_simulator(std::string_view target) {
  return open_simulator_engine(target);
}

std::unique_ptr<Device> make_sim_device(amdgpu::CodeObject object, bool allows_races) {
  auto engine = std::make_unique<SimEngine>(
      object.kernels.empty() ? "" : object.kernels[0].target.name(), allows_races);
  engine->add(std::move(object));
  return make_device(std::move(engine));
}

}  // namespace wk::device
