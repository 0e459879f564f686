// Small kernels that the tests of accelerators launch.
#pragma once

#include <span>
#include <string>

#include "driver/pipeline.h"

namespace wk::device::test {

// `body` may use %i, the work-item's number in the launch.
inline std::string compile_kernel(const std::string& target, const std::string& parameters,
                                  const std::string& body, const std::string& globals = "") {
  const Source source("kernel.ll", globals + "\ndefine amdgpu_kernel void @k(" + parameters +
                                       ") !reqd_work_group_size !0 {\n"
                                       "entry:\n"
                                       "  %group = call i32 @llvm.amdgcn.workgroup.id.x()\n"
                                       "  %item = call i32 @llvm.amdgcn.workitem.id.x()\n"
                                       "  %first = mul i32 %group, 64\n"
                                       "  %i = add i32 %first, %item\n" +
                                       body + "\n  ret void\n}\n!0 = !{i32 64, i32 1, i32 1}\n");
  const auto kind = target == "vulkan" ? driver::OutputKind::spirv : driver::OutputKind::hsaco;
  return driver::compile(source, {.target = target, .output = kind}).output;
}

template <class Range>
std::span<uint8_t> bytes_of(Range& range) {
  return {reinterpret_cast<uint8_t*>(range.data()), range.size() * sizeof range[0]};
}

}  // namespace wk::device::test
