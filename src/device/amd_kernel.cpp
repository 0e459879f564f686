#include "device/amd_kernel.h"

#include "support/error.h"

namespace wk::device {
namespace {

Parameter parameter_of(const amdgpu::KernelArgument& argument) {
  if (argument.value_kind == "dynamic_shared_pointer") return {ArgumentKind::local};
  if (argument.value_kind == "by_value") return {ArgumentKind::value, argument.size, argument.name};
  return {ArgumentKind::buffer};  // Images, samplers, pipes and queues are pointers too.
}

}  // namespace

KernelInfo describe(const amdgpu::LoadedKernel& kernel) {
  KernelInfo info{.name = kernel.name,
                  .signature = {.max_group_size = kernel.kernel.max_group_size,
                                .required_group_size = kernel.kernel.required_group_size},
                  .static_lds_bytes = kernel.kernel.descriptor.lds_bytes};
  for (const amdgpu::KernelArgument& argument : kernel.kernel.arguments) {
    if (is_hidden(argument)) continue;
    info.signature.parameters.push_back(parameter_of(argument));
    info.slots.push_back({argument.offset, argument.size, argument.pointee_align});
  }
  return info;
}

amdgpu::CodeObject read_module(std::span<const uint8_t> module, std::string_view processor) {
  amdgpu::CodeObject object =
      amdgpu::read_code_object({reinterpret_cast<const char*>(module.data()), module.size()});
  for (const amdgpu::LoadedKernel& kernel : object.kernels) {
    if (kernel.target.name() != processor) {
      fail({}, "kernel '{}' was compiled for {}, but the device is a {}", kernel.name,
           kernel.target.name(), processor);
    }
  }
  return object;
}

uint32_t lds_bytes_of(const amdgpu::LoadedKernel& kernel, const Grid& grid) {
  const uint64_t bytes = uint64_t{kernel.kernel.descriptor.lds_bytes} + grid.shared_bytes;
  if (const uint32_t most = kernel.target.processor().max_lds_bytes; bytes > most) {
    fail({}, "kernel '{}' needs {} bytes of LDS, but {} has {}", kernel.name, bytes,
         kernel.target.name(), most);
  }
  return bytes;
}

}  // namespace wk::device
