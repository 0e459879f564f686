#include "driver/run_command.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <memory>

#include "amdgpu/object/reader.h"
#include "device/interp_device.h"
#include "device/sim_device.h"
#include "device/vulkan_device.h"
#include "driver/bind_arguments.h"
#include "driver/launch_shape.h"
#include "driver/pipeline.h"
#include "driver/run_argument.h"
#include "driver/spirv_input.h"
#include "mathlib/mathlib.h"
#include "support/error.h"
#include "support/files.h"

namespace wk::driver {
namespace {

amdgpu::CodeObject load_code_object(const RunOptions& options) {
  if (!amdgpu::is_elf(options.module->text())) {
    return amdgpu::read_code_object(compile(*options.module, options.compile).output);
  }
  amdgpu::CodeObject object = amdgpu::read_code_object(options.module->text());
  if (!options.compile.target.empty() && !object.kernels.empty()) {
    const std::string_view built_for = object.kernels.front().target.name();
    if (built_for != Target::parse(options.compile.target).name()) {
      fail({}, "'{}' was compiled for {}, not for {}", options.module->name(), built_for,
           options.compile.target);
    }
  }
  return object;
}

// A software driver runs kernels in this process, with no check of their addresses.
void report_crash(int /*signal*/) {
  constexpr std::string_view kMessage =
      "wavekiln: error: the kernel or the Vulkan driver crashed; --device sim finds a bad access\n";
  std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(static_cast<int>(Error::Kind::fault));
}

// What Vulkan lacks for the module's other kernels does not keep this one from running.
spirv::Binary compile_one_kernel(const RunOptions& options, const CompileOptions& settings) {
  ir::Module module = read_module(*options.module, settings);
  const auto is_kernel = [](const ir::Global& global) {
    return global.function && global.function->is_kernel();
  };
  const auto wanted = std::ranges::find(module.globals, options.kernel, &ir::Global::name);
  if (wanted != module.globals.end() && is_kernel(*wanted)) {
    for (const ir::Global& global : module.globals) {
      if (is_kernel(global) && &global != &*wanted) global.function->body = {};
    }
  }
  return spirv::Binary(compile(module, settings).output);
}

std::unique_ptr<device::Device> open_vulkan(const RunOptions& options) {
  CompileOptions settings = options.compile;
  if (settings.target.empty()) settings.target = kVulkanTarget;
  if (settings.target != kVulkanTarget) misuse("--device vulkan runs only the target vulkan");
  settings.output = OutputKind::spirv;
  const spirv::Binary binary = is_spirv(*options.module, settings.format)
                                   ? read_spirv(*options.module, settings)
                                   : compile_one_kernel(options, settings);
  for (const int signal : {SIGSEGV, SIGBUS}) std::signal(signal, report_crash);
  return device::make_vulkan_device(binary);
}

std::unique_ptr<device::Device> open_device(const RunOptions& options) {
  if (options.device == "vulkan") return open_vulkan(options);
  if (options.device == "sim") return device::make_sim_device(load_code_object(options));
  if (options.device != "interp") fail({}, "no device '{}' is built in", options.device);
  ir::Module module = read_module(*options.module, options.compile);
  mathlib::supply_intrinsics(module);
  const unsigned wave_size = choose_target(module, options.compile).wave_size();
  return device::make_interp_device(std::move(module), wave_size);
}

void check_kernel_exists(const device::Device& device, const RunOptions& options) {
  constexpr size_t kMostListed = 12;
  const std::vector<std::string> names = device.kernel_names();
  if (std::ranges::count(names, options.kernel) != 0) return;
  std::string list;
  for (size_t i = 0; i < std::min(names.size(), kMostListed); ++i)
    list += (i == 0 ? "" : ", ") + names[i];
  if (names.size() > kMostListed) list += fmt::format(" and {} more", names.size() - kMostListed);
  fail({}, "'{}' has no kernel '{}'; it has {}", options.module->name(), options.kernel,
       names.empty() ? "none" : list);
}

// Before the run, so that one bad path neither wastes it nor leaves some outputs without the rest.
void check_output_paths(const std::vector<RunArgument>& arguments, const std::string& stats_path) {
  namespace fs = std::filesystem;
  std::vector<fs::path> files;
  const auto check = [&](const std::string& path) {
    if (path.empty() || path == "-") return;
    std::error_code ignored;
    const fs::path file = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    if (fs::is_other(path, ignored)) return;  // A device or a pipe.
    if (fs::is_directory(file, ignored)) fail({}, "cannot write '{}': it is a folder", path);
    if (!fs::is_directory(file.parent_path(), ignored))
      fail({}, "cannot write '{}': its folder does not exist", path);
    if (std::ranges::count(files, file) != 0) misuse("'{}' is named as an output twice", path);
    files.push_back(file);
  };
  for (const RunArgument& argument : arguments) check(argument.output_path());
  check(stats_path);
}

std::string to_json(const device::Stats& stats) {
  return fmt::format(
      "{{\"groups\": {}, \"waves\": {}, \"wave_instructions\": {}{}}}\n", stats.groups, stats.waves,
      stats.wave_instructions,
      stats.nanoseconds != 0 ? fmt::format(", \"nanoseconds\": {}", stats.nanoseconds) : "");
}

}  // namespace

void run_command(const RunOptions& options) {
  std::vector<RunArgument> arguments(options.arguments.begin(), options.arguments.end());
  check_output_paths(arguments, options.stats_path);
  const std::unique_ptr<device::Device> device = open_device(options);
  check_kernel_exists(*device, options);

  const device::Signature signature = device->signature(options.kernel);
  const BoundArguments bound(arguments, signature, options.kernel);
  device::Launch launch = shape_launch(options, signature);
  launch.arguments = bound.arguments();
  const device::Stats stats = device->launch(launch);

  for (const RunArgument& argument : arguments) argument.write_output();
  if (!options.stats_path.empty()) write_file(options.stats_path, to_json(stats));
}

}  // namespace wk::driver
