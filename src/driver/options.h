// The settings of a compilation, shared by the command line and the C API.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace wk::driver {

inline constexpr std::string_view kHostTarget = "host";

enum class OutputKind : uint8_t { hsaco, obj, assembly, llvm, spirv };

inline constexpr std::string_view kVulkanTarget = "vulkan";

// LLVM 23 names the processor in place of "gcn", as in amdgpu12.00-amd-amdhsa.
constexpr bool is_amd_triple(std::string_view triple) {
  return triple.starts_with("amdgcn") || triple.starts_with("amdgpu");
}

struct CompileOptions {
  std::string format;  // Of the input; empty if its name or its first bytes say.
  std::string triple;  // In place of the module's, unless it is empty.
  std::string target;
  std::string features;  // llc's -mattr list
  OutputKind output = OutputKind::hsaco;
  unsigned optimization = 2;
  // The size of the Team that the caller keeps around a compilation. Without one, it has one
  // thread.
  unsigned threads = 1;
  unsigned max_vgprs = 0;  // 0 leaves the choice to the compiler.
  unsigned max_sgprs = 0;
  unsigned code_object_version = 0;  // For a module that names none; 0 is the latest.
  bool verify = false;               // Run the back end's self-checks.
  bool report = false;
  bool keeps_origins = false;  // Note where each machine instruction came from.
  bool needs_target = false;   // Fail if neither these options nor the module name one.
  std::vector<std::string> specializations;  // For SPIR-V input, each as "ID=VALUE".
  std::vector<std::shared_ptr<const Source>> libraries;
};

}  // namespace wk::driver
