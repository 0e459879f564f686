#include "judges.h"

#include <algorithm>
#include <functional>

#include "device/interp_device.h"
#include "device/sim_device.h"
#include "device/vulkan_device.h"
#include "driver/pipeline.h"

namespace wk::fuzz {
namespace {

using Bytes = std::vector<uint8_t>;
using device::ArgumentKind;

// Their numbers have no common factor, so the seeds take every pair.
constexpr std::pair<const char*, const char*> kTargets[] = {{"gfx1100", ""},
                                                            {"gfx942", ""},
                                                            {"gfx600", ""},
                                                            {"gfx700", ""},
                                                            {"gfx803", ""},
                                                            {"gfx900", ""},
                                                            {"gfx90a", ""},
                                                            {"gfx950", ""},
                                                            {"gfx1010", ""},
                                                            {"gfx1030", ""},
                                                            {"gfx1201", ""},
                                                            {"gfx1100", "+wavefrontsize64"},
                                                            {"gfx700", "-flat-for-global"},
                                                            {"gfx1151", ""},
                                                            {"gfx908", ""},
                                                            {"gfx1010", "+wavefrontsize64"},
                                                            {"gfx1201", "+wavefrontsize64"}};
struct Effort {
  unsigned optimization, max_vgprs, max_sgprs;
};
constexpr Effort kEfforts[] = {{2}, {2}, {0}, {2, 16, 28}, {2, 48}};

Bytes run(device::Device& device, Program program) {
  Bytes output = program.input;
  const std::span uniform(reinterpret_cast<uint8_t*>(&program.uniform), sizeof program.uniform);
  device.launch({{.grid = {kGroup, 1, 1}, .block = {kGroup, 1, 1}},
                 "fuzz",
                 {{ArgumentKind::buffer, program.input},
                  {ArgumentKind::buffer, output},
                  {ArgumentKind::value, uniform}}});
  return output;
}

}  // namespace

Trial::Trial(uint64_t seed, unsigned vulkan_every, unsigned host_every)
    : on_vulkan(vulkan_every != 0 && seed % vulkan_every == 0),
      on_host(host_every != 0 && seed % host_every == host_every / 2) {
  const Effort effort = kEfforts[seed % std::size(kEfforts)];
  std::tie(options.target, options.features) = kTargets[seed % std::size(kTargets)];
  options.optimization = effort.optimization;
  options.max_vgprs = effort.max_vgprs;
  options.max_sgprs = effort.max_sgprs;
  options.verify = true;
  // On x86-64, LLVM rounds some operations on bfloat twice.
  recipe = {.seed = seed, .has_flat = options.target != "gfx600", .has_bfloat = !on_host};
}

std::string Trial::flags() const {
  std::string text = fmt::format("--target {} -O{} --verify", options.target, options.optimization);
  if (!options.features.empty()) text += " --features=" + options.features;
  if (options.max_vgprs != 0) text += fmt::format(" --max-vgprs {}", options.max_vgprs);
  if (options.max_sgprs != 0) text += fmt::format(" --max-sgprs {}", options.max_sgprs);
  return text;
}

std::optional<std::string> judge(const Trial& trial) {
  const Program program = make_program(trial.recipe);
  const Source source("fuzz.ll", program.text);
  std::vector<std::pair<const char*, std::function<Bytes()>>> runs{
      {"interp",
       [&] {
         return run(*device::make_interp_device(driver::read_module(source, trial.options), 64),
                    program);
       }},
      {"sim", [&] {
         const std::string object = driver::compile(source, trial.options).output;
         return run(*device::make_sim_device(amdgpu::read_code_object(object)), program);
       }}};
  if (trial.on_vulkan) {
    runs.emplace_back("vulkan", [&] {
      const spirv::Binary module(
          driver::compile(source, {.target = "vulkan",
                                   .output = driver::OutputKind::spirv,
                                   .optimization = trial.options.optimization})
              .output);
      return run(*device::make_vulkan_device(module), program);
    });
  }
  if (trial.on_host) runs.emplace_back("host", [&] { return run_on_host(program); });

  Bytes expected;
  for (const auto& [name, result_of] : runs) {
    try {
      const Bytes result = result_of();
      if (expected.empty()) expected = result;
      const size_t at = std::ranges::mismatch(result, expected).in1 - result.begin();
      if (at == result.size()) continue;
      return fmt::format("{} differs: byte {} of slice {} is {:#x}, not {:#x}", name, at % kSlice,
                         at / kSlice, result[at], expected[at]);
    } catch (const Error& error) {
      return fmt::format("{} gave status {}: {}", name, static_cast<int>(error.kind), error.text);
    }
  }
  return std::nullopt;
}

}  // namespace wk::fuzz
