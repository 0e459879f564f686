#include "driver/runner.h"

#include <algorithm>

#include "amdgpu/object/reader.h"
#include "device/hip_device.h"
#include "device/interp_device.h"
#include "device/sim_device.h"
#include "device/vulkan_device.h"
#include "driver/bind_arguments.h"
#include "driver/pipeline.h"
#include "driver/spirv_input.h"
#include "mathlib/mathlib.h"
#include "sim/simulator.h"

namespace wk::driver {
namespace {

// Such an access may race, and in machine code it looks like any other.
bool has_atomic_lds_access(const ir::Module& module) {
  return std::ranges::any_of(module.globals, [](const ir::Global& global) {
    if (!global.function) return false;
    const ir::Body& body = global.function->body;
    for (ir::Value v{0}; v.id < body.value_count(); ++v.id) {
      if (body.op(v) != ir::Op::load && body.op(v) != ir::Op::store) continue;
      const AddressSpace space = body.type(body.operand(v, 0)).address_space();
      if (body.access(v).ordering != Ordering::none &&
          (space == AddressSpace::local || space == AddressSpace::flat))
        return true;
    }
    return false;
  });
}

std::unique_ptr<device::Device> open_simulator(const Source& source,
                                               const CompileOptions& options) {
  if (!amdgpu::is_elf(source.text())) {
    ir::Module module = read_module(source, options);
    const bool may_race = has_atomic_lds_access(module);
    return device::make_sim_device(amdgpu::read_code_object(compile(module, options).output),
                                   may_race);
  }
  amdgpu::CodeObject object = amdgpu::read_code_object(source.text());
  if (!options.target.empty() && !object.kernels.empty()) {
    const std::string_view built_for = object.kernels.front().target.name();
    if (built_for != Target::parse(options.target).name()) {
      fail({}, "'{}' was compiled for {}, not for {}", source.name(), built_for, options.target);
    }
  }
  return device::make_sim_device(std::move(object));
}

// Compiling again gives the same code, so only a run that faults pays for this.
Location origin_of(uint64_t address, const Source& source, CompileOptions options) {
  if (amdgpu::is_elf(source.text())) return {};
  options.keeps_origins = true;
  Compilation compilation = compile(source, options);
  const amdgpu::CodeObject object = amdgpu::read_code_object(compilation.output);
  for (const amdgpu::CodeObject::Function& function : object.functions) {
    for (const auto& [offset, location] : compilation.origins[function.name]) {
      if (function.address + offset == address) return location;
    }
  }
  return {};
}

// What Vulkan lacks for the module's other kernels does not keep this one from running.
spirv::Binary compile_one_kernel(const Source& source, const std::string& kernel,
                                 const CompileOptions& options) {
  ir::Module module = read_module(source, options);
  const auto is_kernel = [](const ir::Global& global) {
    return global.function && global.function->is_kernel();
  };
  const auto wanted = std::ranges::find(module.globals, kernel, &ir::Global::name);
  if (wanted != module.globals.end() && is_kernel(*wanted)) {
    for (const ir::Global& global : module.globals) {
      if (is_kernel(global) && &global != &*wanted) global.function->body = {};
    }
  }
  return spirv::Binary(compile(module, options).output);
}

std::unique_ptr<device::Device> open_hip(const Source& source, CompileOptions options) {
  std::unique_ptr<device::Engine> gpu = device::open_hip_engine(0);
  if (options.target.empty()) options.target = gpu->target();
  const std::string object =
      amdgpu::is_elf(source.text()) ? std::string(source.text()) : compile(source, options).output;
  gpu->add_module({reinterpret_cast<const uint8_t*>(object.data()), object.size()});
  return device::make_device(std::move(gpu));
}

}  // namespace

Runner::Runner(const Source& source, std::string device, CompileOptions options)
    : source_(source), device_name_(std::move(device)), options_(std::move(options)) {
  if (device_name_ != kVulkanTarget) {
    options_.output = OutputKind::hsaco;
    devices_[""] = open("");
    return;
  }
  if (options_.target.empty()) options_.target = kVulkanTarget;
  if (options_.target != kVulkanTarget) misuse("--device vulkan runs only the target vulkan");
  options_.output = OutputKind::spirv;
}

std::unique_ptr<device::Device> Runner::open(const std::string& kernel) const {
  if (device_name_ == kVulkanTarget) {
    return device::make_vulkan_device(is_spirv(source_, options_.format)
                                          ? read_spirv(source_, options_)
                                          : compile_one_kernel(source_, kernel, options_));
  }
  if (device_name_ == "sim") return open_simulator(source_, options_);
  if (device_name_ == "hip") return open_hip(source_, options_);
  if (device_name_ != "interp") fail({}, "no device '{}' is built in", device_name_);
  ir::Module module = read_module(source_, options_);
  mathlib::supply_intrinsics(module);
  const unsigned wave_size = choose_target(module, options_).wave_size();
  return device::make_interp_device(std::move(module), wave_size);
}

void Runner::check_kernel_exists(const device::Device& device, const std::string& kernel) const {
  constexpr size_t kMostListed = 12;
  const std::vector<std::string> names = device.kernel_names();
  if (std::ranges::count(names, kernel) != 0) return;
  std::string list;
  for (size_t i = 0; i < std::min(names.size(), kMostListed); ++i)
    list += (i == 0 ? "" : ", ") + names[i];
  if (names.size() > kMostListed) list += fmt::format(" and {} more", names.size() - kMostListed);
  fail({}, "'{}' has no kernel '{}'; it has {}", source_.name(), kernel,
       names.empty() ? "none" : list);
}

device::Stats Runner::launch(const LaunchRequest& request, std::span<RunArgument> arguments) {
  std::unique_ptr<device::Device>& device =
      devices_[device_name_ == kVulkanTarget ? request.kernel : ""];
  if (!device) device = open(request.kernel);
  check_kernel_exists(*device, request.kernel);

  const device::Signature signature = device->signature(request.kernel);
  const BoundArguments bound(arguments, signature, request.kernel);
  device::Launch launch = shape_launch(request, signature);
  launch.arguments = bound.arguments();
  try {
    return device->launch(launch);
  } catch (sim::CodeFault& fault) {
    if (const Location origin = origin_of(fault.address, source_, options_); origin.known())
      fault.notes.push_back({origin, "that instruction is from here"});
    throw;
  }
}

}  // namespace wk::driver
