// Links a module with its libraries, and with the constants that steer ROCm's.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "driver/options.h"
#include "ir/module.h"
#include "target/target.h"

namespace wk::driver {

// A path is a file of LLVM IR, or the folder of ROCm's device libraries.
std::vector<std::shared_ptr<const Source>> open_libraries(std::span<const std::string> paths);

// Bitcode is read only as far as it is used. A `__oclc_*` constant that nothing defines gets its
// value from the target and the module.
void link_libraries(ir::Module& module, const Target& target, const CompileOptions& options);

}  // namespace wk::driver
