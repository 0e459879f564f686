// What the engines for AMD code objects share.
#pragma once

#include "amdgpu/object/reader.h"
#include "device/engine.h"

namespace wk::device {

inline bool is_hidden(const amdgpu::KernelArgument& argument) {
  return argument.value_kind.starts_with("hidden_");
}

KernelInfo describe(const amdgpu::LoadedKernel& kernel);

// Fails unless the module was compiled for `processor`.
amdgpu::CodeObject read_module(std::span<const uint8_t> module, std::string_view processor);

// Gives the LDS that a group needs in all, or fails if the chip has less.
uint32_t lds_bytes_of(const amdgpu::LoadedKernel& kernel, const Grid& grid);

}  // namespace wk::device
