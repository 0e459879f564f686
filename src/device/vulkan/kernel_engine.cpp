// Kernels that Wavekiln wrote, which take AMD's arguments through device addresses.
#include <algorithm>
#include <cstring>
#include <deque>
#include <map>

#include "device/hsa_abi.h"
#include "device/vulkan/devices.h"
#include "device/vulkan/driver_checks.h"
#include "spirv/format/launch_abi.h"
#include "support/bits.h"

namespace wk::device {
namespace vulkan {
namespace {

using spirv::Instruction;
using spirv::KernelRecord;
using spirv::Setting;

// Some of a launch's groups along one axis, which all have one size.
struct Run {
  uint32_t first;
  uint32_t count;
};

// The whole groups, in runs that a dispatch can take, or else the partial one.
std::vector<Run> runs_of(const Grid& launch, unsigned axis, bool partial, uint32_t longest) {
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

struct Module {
  bool has(Setting setting) const { return settings[static_cast<size_t>(setting)] != 0; }
  void set(Setting setting, uint32_t value) {
    if (has(setting)) binary.set_constant(settings[static_cast<size_t>(setting)], value);
  }

  spirv::Binary binary;
  spirv::ModuleRecord record;
  std::array<spirv::Id, static_cast<size_t>(Setting::needs_decoy_exits) + 1> settings{};
  Address variables = 0;
};

struct Kernel {
  Module& module;
  const KernelRecord& record;
  // Launches take these in turn, so that the next one's arguments arrive while a kernel runs.
  // Each ends in a flag that a trap sets.
  std::array<Address, 2> segments{};
  unsigned turn = 0;
  bool is_unchecked = false;
  std::array<uint8_t, 2> trapped{};
  std::map<std::pair<Extent, uint32_t>, Pipeline> pipelines;  // By group size and bytes of LDS.

  uint32_t flag_offset() const { return record.hidden_arguments_offset + spirv::kTrapFlagOffset; }
};

class KernelEngine final : public Engine {
 public:
  explicit KernelEngine(unsigned rank) : gpu_(rank) {}

  std::string name() const override { return std::string(gpu_.abilities.name()); }
  std::string target() const override { return "vulkan"; }
  bool is_software() const override {
    return gpu_.abilities.properties.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  }

  Address allocate(uint64_t bytes) override { return stream_.allocate(bytes); }
  void release(Address allocation) override { stream_.release(allocation); }
  void upload(Address to, std::span<const uint8_t> from) override { stream_.upload(to, from); }
  void copy(Address to, Address from, uint64_t bytes) override { stream_.copy(to, from, bytes); }
  void download(std::span<uint8_t> to, Address from) override {
    stream_.download(to, from);
    finish();
  }

  void finish() override {
    const std::vector<uint32_t> launched = std::exchange(unchecked_, {});
    for (const uint32_t number : launched) {
      Kernel& kernel = entries_[number];
      kernel.is_unchecked = false;
      for (const unsigned turn : {0, 1})
        stream_.download({&kernel.trapped[turn], 1}, kernel.segments[turn] + kernel.flag_offset());
    }
    if (!launched.empty()) guard_.ask();
    stream_.finish();
    const std::string* first_trap = nullptr;
    for (const uint32_t number : launched) {
      if (entries_[number].trapped == std::array<uint8_t, 2>{}) continue;
      clear_trap_flags(entries_[number]);
      if (first_trap == nullptr) first_trap = &kernels_[number].name;
    }
    guard_.check();
    if (first_trap != nullptr) fault("kernel '{}' ran into a trap", *first_trap);
  }

  void add_module(std::span<const uint8_t> bytes) override {
    const spirv::Binary binary({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    std::optional<spirv::ModuleRecord> record = spirv::read_record(binary);
    if (!record) fail({}, "the module holds no kernel that Wavekiln wrote");
    Module& module = modules_.emplace_back(
        Module{keeping_denormals(binary, gpu_.abilities), std::move(*record)});
    gpu_.abilities.check_features(module.binary);
    std::vector<const Instruction*> entry_points;
    for (const Instruction& instruction : module.binary.instructions()) {
      if (instruction.opcode == spv::OpEntryPoint) entry_points.push_back(&instruction);
      if (instruction.opcode == spv::OpDecorate && instruction[1] == spv::DecorationSpecId &&
          instruction[2] < module.settings.size()) {
        module.settings[instruction[2]] = instruction[0];
      }
    }
    if (!std::ranges::equal(
            entry_points, module.record.kernels, {},
            [](const Instruction* entry) { return (*entry)[1]; }, &KernelRecord::function)) {
      fail({}, "the module's records do not describe its entry points");
    }
    if (module.has(Setting::fuses_fma)) {
      if (!fuses_fma_) fuses_fma_ = fuses_fma(stream_);
      module.set(Setting::fuses_fma, *fuses_fma_ ? 1 : 0);
    }
    module.set(Setting::needs_decoy_exits, gpu_.abilities.is_lavapipe() ? 1 : 0);
    load_variables(module);
    for (size_t i = 0; i < entry_points.size(); ++i) {
      kernels_.push_back(describe(entry_points[i]->string(2), module.record.kernels[i]));
      entries_.push_back({module, module.record.kernels[i]});
    }
  }

  void enqueue(uint32_t kernel, const Grid& grid, std::span<const uint8_t> arguments) override {
    dispatch(kernel, grid, pass_arguments(kernel, grid, arguments));
    stream_.keep_busy();
  }

  Stats run(uint32_t kernel, const Grid& grid, std::span<const uint8_t> arguments) override {
    const spirv::PushConstants pushed = pass_arguments(kernel, grid, arguments);
    stream_.start_clock();
    dispatch(kernel, grid, pushed);
    const Stats stats{.groups = grid.groups(), .nanoseconds = stream_.stop_clock()};
    finish();
    return stats;
  }

 private:
  KernelInfo describe(std::string_view name, const KernelRecord& record) const {
    const uint32_t most = gpu_.abilities.limits().maxComputeWorkGroupInvocations;
    KernelInfo info{.name = std::string(name),
                    .signature = {.max_group_size = std::min(record.max_group_size, most),
                                  .required_group_size = record.required_group_size},
                    .static_lds_bytes = record.shared_bytes,
                    .reserves_unsized_lds = true};
    for (const auto [kind, offset, size] : record.parameters) {
      info.signature.parameters.push_back({static_cast<ArgumentKind>(kind), size});
      info.slots.push_back({offset, size});
    }
    return info;
  }

  void load_variables(Module& module) {
    const spirv::ModuleRecord& record = module.record;
    if (record.variable_bytes == 0) return;
    module.variables = stream_.allocate(record.variable_bytes);
    std::vector<uint8_t> bytes(record.variable_bytes);
    std::ranges::copy(record.initial_words, reinterpret_cast<uint32_t*>(bytes.data()));
    for (const uint32_t offset : record.relocations) {
      uint64_t address = 0;
      std::memcpy(&address, &bytes[offset], sizeof address);
      address += module.variables;
      std::memcpy(&bytes[offset], &address, sizeof address);
    }
    stream_.upload(module.variables, bytes);
  }

  void clear_trap_flags(Kernel& kernel) {
    for (const Address segment : kernel.segments)
      stream_.upload(segment + kernel.flag_offset(), std::array<uint8_t, 4>{});
  }

  spirv::PushConstants pass_arguments(uint32_t number, const Grid& grid,
                                      std::span<const uint8_t> arguments) {
    Kernel& kernel = entries_[number];
    const KernelRecord& record = kernel.record;
    const bool is_first = kernel.segments[1] == 0;
    if (is_first) {
      for (Address& segment : kernel.segments) segment = stream_.allocate(kernel.flag_offset() + 4);
      clear_trap_flags(kernel);
      stream_.barrier();  // The memory may have been another's.
    }
    if (!std::exchange(kernel.is_unchecked, true)) unchecked_.push_back(number);
    const Address segment = kernel.segments[kernel.turn ^= 1];
    const Placement placement{.static_lds_bytes = record.shared_bytes,
                              .dynamic_lds_bytes = grid.shared_bytes,
                              .private_bytes = record.private_bytes,
                              .shared_aperture = spirv::kSharedAperture,
                              .private_aperture = spirv::kPrivateAperture,
                              .kernarg_address = segment};
    segment_bytes_.assign(kernel.flag_offset(), 0);
    uint8_t* hidden = &segment_bytes_[record.hidden_arguments_offset];
    std::ranges::copy(arguments, segment_bytes_.begin());
    std::ranges::copy(hidden_argument_block(grid, placement), hidden);
    std::ranges::copy(dispatch_packet(grid, placement), hidden + spirv::kDispatchPacketOffset);
    stream_.upload_beside(segment, segment_bytes_);

    spirv::PushConstants pushed{segment, segment + record.hidden_arguments_offset,
                                kernel.module.variables};
    std::memcpy(pushed.first_arguments.data(), segment_bytes_.data(),
                sizeof pushed.first_arguments);
    return pushed;
  }

  // Vulkan has no partial groups, so each shape of group has a pipeline of its own.
  void dispatch(uint32_t kernel, const Grid& grid, spirv::PushConstants pushed) {
    for (unsigned partial_axes = 0; partial_axes < 8; ++partial_axes) {
      std::array<std::vector<Run>, 3> runs;
      Extent size{};
      for (unsigned axis = 0; axis < runs.size(); ++axis) {
        const bool partial = (partial_axes >> axis & 1) != 0;
        runs[axis] =
            runs_of(grid, axis, partial, gpu_.abilities.limits().maxComputeWorkGroupCount[axis]);
        size[axis] = partial ? grid.grid[axis] % grid.block[axis] : grid.block[axis];
      }
      for (const Run z : runs[2]) {
        for (const Run y : runs[1]) {
          for (const Run x : runs[0]) {
            pushed.first_group = {x.first, y.first, z.first};
            stream_.dispatch(pipeline_for(kernel, size, grid.shared_bytes),
                             {x.count, y.count, z.count},
                             {reinterpret_cast<const uint8_t*>(&pushed), sizeof pushed});
          }
        }
      }
    }
  }

  const Pipeline& pipeline_for(uint32_t number, const Extent& size, uint32_t dynamic_lds_bytes) {
    Kernel& kernel = entries_[number];
    const std::pair key(size, dynamic_lds_bytes);
    if (const auto known = kernel.pipelines.find(key); known != kernel.pipelines.end())
      return known->second;

    const KernelRecord& record = kernel.record;
    const std::string& kernel_name = kernels_[number].name;
    gpu_.abilities.check_group_size(size);
    const uint64_t shared_bytes = uint64_t{record.shared_bytes} + dynamic_lds_bytes;
    if (const uint32_t most = gpu_.abilities.limits().maxComputeSharedMemorySize;
        shared_bytes > most) {
      fail({}, "kernel '{}' needs {} bytes of shared memory, but the Vulkan device '{}' has {}",
           kernel_name, shared_bytes, name(), most);
    }
    Module& module = kernel.module;
    for (unsigned axis = 0; axis < size.size(); ++axis)
      module.set(static_cast<Setting>(axis), size[axis]);
    module.set(Setting::shared_words,
               std::max(divide_up<uint32_t>(shared_bytes, module.record.shared_word_bytes), 1U));
    module.set(Setting::private_words, std::max(record.private_bytes / 4, 1U));
    const Pipeline pipeline = layout_.add_pipeline(guard_.protect(module.binary, record.function),
                                                   kernel_name, record.wave_size);
    return kernel.pipelines.emplace(key, pipeline).first->second;
  }

  Gpu gpu_;
  Stream stream_{gpu_};
  std::vector<Binding> bindings_;
  LoopGuard guard_{stream_, bindings_};
  Layout layout_{stream_, bindings_};
  std::optional<bool> fuses_fma_;
  std::deque<Module> modules_;
  std::deque<Kernel> entries_;       // One for each of kernels().
  std::vector<uint32_t> unchecked_;  // Those launched since their trap flags were last read.
  std::vector<uint8_t> segment_bytes_;
};

}  // namespace

std::unique_ptr<Engine> open_kernel_engine(unsigned rank) {
  return std::make_unique<KernelEngine>(rank);
}

}  // namespace vulkan

std::unique_ptr<Accelerator> open_vulkan(unsigned rank) { return vulkan::open_kernel_engine(rank); }

}  // namespace wk::device
