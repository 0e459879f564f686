#include "device/vulkan_device.h"

#include "device/vulkan/devices.h"

namespace wk::device {

void vulkan::check_group_size(const Abilities& abilities, const Extent& block) {
  const uint32_t* most = abilities.limits().maxComputeWorkGroupSize;
  if (block[0] <= most[0] && block[1] <= most[1] && block[2] <= most[2]) return;
  fail({}, "a group on the Vulkan device '{}' is at most {},{},{} work-items", abilities.name(),
       most[0], most[1], most[2]);
}

std::unique_ptr<Device> make_vulkan_device(const spirv::Binary& module) {
  std::optional<spirv::ModuleRecord> record = spirv::read_record(module);
  return record ? vulkan::make_kernel_device(module, std::move(*record))
                : vulkan::make_shader_device(module);
}

}  // namespace wk::device
