#include "device/vulkan_device.h"

#include "device/vulkan/devices.h"
#include "spirv/format/launch_abi.h"

namespace wk::device {

std::unique_ptr<Device> make_vulkan_device(const spirv::Binary& module) {
  if (!spirv::read_record(module)) return vulkan::make_shader_device(module);
  std::unique_ptr<Engine> engine = vulkan::open_kernel_engine(0);
  engine->add_module(
      {reinterpret_cast<const uint8_t*>(module.words().data()), module.words().size_bytes()});
  return make_device(std::move(engine));
}

}  // namespace wk::device
