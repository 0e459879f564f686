#include "driver/report.h"

#include <fmt/core.h>

#include "amdgpu/object/descriptor.h"

namespace wk::driver {

std::string report(const amdgpu::Program& program) {
  // The name comes last, because a mangled one can be longer than a line.
  constexpr std::string_view kRow = "{:>5}  {:>5}  {:>6}  {:>7}  {:>11}  {:>11}  {:>9}  {}\n";
  std::string table = fmt::format(kRow, "VGPRs", "SGPRs", "LDS", "scratch", "VGPR-spills",
                                  "SGPR-spills", "occupancy", "kernel");
  const Target& target = program.target;
  for (const amdgpu::Symbol& symbol : program.symbols) {
    if (!symbol.kernel) continue;
    const amdgpu::Kernel& kernel = *symbol.kernel;
    const amdgpu::KernelDescriptor& descriptor = kernel.descriptor;
    const unsigned vgprs = amdgpu::total_vgprs(descriptor, target);
    const unsigned sgprs = amdgpu::total_sgprs(descriptor, target);
    table += fmt::format(
        kRow, vgprs, sgprs, descriptor.lds_bytes, descriptor.private_bytes, kernel.spilled_vgprs,
        kernel.spilled_sgprs,
        target.occupancy(vgprs, sgprs, descriptor.lds_bytes, kernel.max_group_size), symbol.name);
  }
  return table;
}

}  // namespace wk::driver
