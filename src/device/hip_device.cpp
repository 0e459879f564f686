// All work goes to HIP's default stream, which keeps it in order.
#include "device/hip_device.h"

#include <elf.h>

#include <algorithm>
#include <bit>
#include <deque>

#include "device/amd_kernel.h"
#include "device/hip/library.h"
#include "device/pool.h"
#include "support/error.h"

namespace wk::device {
namespace {

using hip::Direction;
using hip::Handle;
using hip::Status;

constexpr uint8_t kAbiVersionOfV5 = 3;
// For a kernel whose stack has no known depth. HIP's default is 1 KiB.
constexpr size_t kStackBytes = 8 << 10;

struct Choice {
  int number;
  hip::Properties properties;
};

Choice choose_device(const hip::Library& hip, unsigned rank) {
  int count = 0;
  const Status status = hip.GetDeviceCount(&count);
  if (status == Status::no_device || (status == Status::success && count == 0))
    fail({}, "HIP finds no AMD GPU; check the access to /dev/kfd, or use the device vulkan or sim");
  hip.check(status, "count the devices");
  std::vector<Choice> choices;
  std::string unknown;
  for (int number = 0; number < count; ++number) {
    hip::Properties properties = hip.properties_of(number);
    if (std::ranges::count(processors(), properties.processor, &Processor::name) == 0) {
      unknown = properties.processor;
    } else {
      choices.push_back({number, std::move(properties)});
    }
  }
  if (choices.empty()) fail({}, "HIP's GPU is a {}, which Wavekiln does not know", unknown);
  const auto is_integrated = [](const Choice& choice) { return choice.properties.is_integrated; };
  if (!std::ranges::all_of(choices, is_integrated)) std::erase_if(choices, is_integrated);
  return choices[rank % choices.size()];
}

void* pointer_to(Address address) { return std::bit_cast<void*>(address); }

// HIP shuts down as the program exits, which may be before an engine ends.
bool has_shut_down = false;

class HipEngine final : public Engine, private Pool::Source {
 public:
  explicit HipEngine(unsigned rank) : device_(choose_device(library_, rank)) {
    // Handlers run in reverse order, so this one comes before HIP's own.
    [[maybe_unused]] static const int registered = std::atexit([] { has_shut_down = true; });
  }

  ~HipEngine() override {
    if (has_shut_down || library_.SetDevice(device_.number) != Status::success) return;
    library_.DeviceSynchronize();
    for (const Address block : blocks_) library_.Free(pointer_to(block));
    for (const Module& module : modules_) {
      if (module.handle != nullptr) library_.ModuleUnload(module.handle);
    }
    for (Handle event : events_) {
      if (event != nullptr) library_.EventDestroy(event);
    }
  }

  std::string name() const override { return device_.properties.name; }
  std::string target() const override { return device_.properties.processor; }
  bool is_software() const override { return false; }

  Address allocate(uint64_t bytes) override {
    return pool_.allocate(bytes, device_.properties.name);
  }
  void release(Address allocation) override { pool_.release(allocation); }
  void upload(Address to, std::span<const uint8_t> from) override {
    transfer(pointer_to(to), from.data(), from.size(), Direction::to_device);
  }
  void download(std::span<uint8_t> to, Address from) override {
    finish();
    transfer(to.data(), pointer_to(from), to.size(), Direction::to_host);
  }
  void copy(Address to, Address from, uint64_t bytes) override {
    transfer(pointer_to(to), pointer_to(from), bytes, Direction::within_device);
  }
  void finish() override { library_.check(hip().DeviceSynchronize(), "run the kernel"); }

  void add_module(std::span<const uint8_t> bytes) override {
    Module& module =
        modules_.emplace_back(Module{read_module(bytes, target()), {bytes.begin(), bytes.end()}});
    // Older releases refuse version 6, which adds only the generic processors to version 5.
    uint8_t& version = module.image[EI_ABIVERSION];
    version = std::min(version, kAbiVersionOfV5);
    library_.check(hip().ModuleLoadData(&module.handle, module.image.data()),
                   "load the code object");
    for (const amdgpu::LoadedKernel& kernel : module.object.kernels) {
      Handle function = nullptr;
      library_.check(hip().ModuleGetFunction(&function, module.handle, kernel.name.c_str()),
                     "find the kernel");
      kernels_.push_back(describe(kernel));
      entries_.push_back({&kernel, function});
    }
  }

  void enqueue(uint32_t kernel, const Grid& grid, std::span<const uint8_t> arguments) override {
    const auto [loaded, function] = entries_[kernel];
    check_launch(kernel, grid);
    if (loaded->kernel.descriptor.uses_dynamic_stack && library_.DeviceSetLimit != nullptr)
      library_.check(hip().DeviceSetLimit(hip::Limit::stack_size, kStackBytes),
                     "enlarge the stack");

    // HIP_LAUNCH_PARAM_BUFFER_POINTER, _BUFFER_SIZE and _END. HIP adds the hidden arguments.
    size_t size = arguments.size();
    std::array<void*, 5> extra{pointer_to(1), const_cast<uint8_t*>(arguments.data()), pointer_to(2),
                               &size, pointer_to(3)};
    const auto [x, y, z] = grid.grid;
    const auto [width, height, depth] = grid.block;
    Status status = Status::success;
    if (x % width == 0 && y % height == 0 && z % depth == 0) {
      status = hip().ModuleLaunchKernel(function, x / width, y / height, z / depth, width, height,
                                        depth, grid.shared_bytes, nullptr, nullptr, extra.data());
    } else if (library_.ExtModuleLaunchKernel != nullptr) {
      status =
          hip().ExtModuleLaunchKernel(function, x, y, z, width, height, depth, grid.shared_bytes,
                                      nullptr, nullptr, extra.data(), nullptr, nullptr, 0);
    } else {
      fail({}, "this HIP runtime launches only whole groups");
    }
    library_.check(status, "launch the kernel");
  }

  Stats run(uint32_t kernel, const Grid& grid, std::span<const uint8_t> arguments) override {
    constexpr std::string_view kStep = "time the kernel";
    for (Handle& event : events_) {
      if (event == nullptr) library_.check(hip().EventCreate(&event), kStep);
    }
    library_.check(hip().EventRecord(events_[0], nullptr), kStep);
    enqueue(kernel, grid, arguments);
    library_.check(hip().EventRecord(events_[1], nullptr), kStep);
    finish();
    float milliseconds = 0;
    library_.check(hip().EventElapsedTime(&milliseconds, events_[0], events_[1]), kStep);
    return {.groups = grid.groups(), .nanoseconds = static_cast<uint64_t>(milliseconds * 1e6)};
  }

 private:
  struct Module {
    amdgpu::CodeObject object;
    std::vector<uint8_t> image;  // HIP keeps a pointer to it.
    Handle handle = nullptr;
  };
  struct Entry {
    const amdgpu::LoadedKernel* loaded;
    Handle function;
  };

  // Each thread has its own current device, which other code in the program may change.
  const hip::Library& hip() const {
    library_.check(library_.SetDevice(device_.number), "select the device");
    return library_;
  }

  void transfer(void* to, const void* from, size_t bytes, Direction direction) const {
    if (bytes != 0) library_.check(hip().Memcpy(to, from, bytes, direction), "copy memory");
  }

  void check_launch(uint32_t number, const Grid& grid) const {
    const KernelInfo& kernel = kernels_[number];
    lds_bytes_of(*entries_[number].loaded, grid);
    if (grid.offset != decltype(grid.offset){}) fail({}, "HIP cannot give a grid an offset");
    if (std::ranges::count(kernel.signature.parameters, ArgumentKind::local, &Parameter::kind) != 0)
      fail({}, "kernel '{}' takes a pointer to LDS, which HIP cannot pass", kernel.name);
  }

  std::optional<Address> take_block(uint64_t bytes) override {
    void* block = nullptr;
    const Status status = hip().Malloc(&block, bytes);
    if (status == Status::out_of_memory) return std::nullopt;
    library_.check(status, "allocate memory");
    return *blocks_.insert(std::bit_cast<Address>(block)).first;
  }

  // It waits for the device.
  void return_block(Address block) override {
    blocks_.erase(block);
    library_.check(hip().Free(pointer_to(block)), "free memory");
  }

  hip::Library library_;
  Choice device_;
  Pool pool_{*this};
  std::set<Address> blocks_;
  std::deque<Module> modules_;
  std::vector<Entry> entries_;  // One for each of kernels().
  std::array<Handle, 2> events_{};
};

}  // namespace

std::unique_ptr<Engine> open_hip_engine(unsigned rank) { return std::make_unique<HipEngine>(rank); }
std::unique_ptr<Accelerator> open_hip(unsigned rank) { return open_hip_engine(rank); }

}  // namespace wk::device
