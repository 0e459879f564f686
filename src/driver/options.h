// The settings of a compilation, shared by the command line and the C API.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wk::driver {

inline constexpr std::string_view kHostTarget = "host";

enum class OutputKind : uint8_t { hsaco, obj, assembly, llvm, spirv };

inline constexpr std::string_view kVulkanTarget = "vulkan";

struct CompileOptions {
  std::string format;  // Of the input; empty if its name or its first bytes say.
  std::string target;
  std::string features;  // llc's -mattr list
  OutputKind output = OutputKind::hsaco;
  unsigned optimization = 2;
  unsigned threads = 1;
  unsigned max_vgprs = 0;  // 0 leaves the choice to the compiler.
  unsigned max_sgprs = 0;
  bool verify = false;  // Run the back end's self-checks.
  bool report = false;
  std::vector<std::string> specializations;  // For SPIR-V input, each as "ID=VALUE".
};

}  // namespace wk::driver
