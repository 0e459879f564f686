// Runs LLVM's programs as judges.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "target/target.h"

namespace wk::test {

struct ToolResult {
  int status = -1;
  std::string output;
  std::string errors;
};

// `arguments[0]` names a program in $WAVEKILN_LLVM_BIN, or in Debian's folder for LLVM 22. The
// argument "INPUT" stands for a file that holds `input`, and "OUTPUT" for one that becomes
// `output`.
ToolResult run_llvm(std::vector<std::string> arguments, std::string_view input);

// The program's name, with the flags that select the target.
std::vector<std::string> command_for(std::string program, const Target& target);

// The words that llvm-mc makes of each line; none for a line that it refuses.
std::vector<std::vector<uint32_t>> assemble_lines(std::span<const std::string> lines,
                                                  const Target& target);

// One target for each instruction set, and for each wave size that it has.
std::vector<Target> representative_targets();

// Names a test after its target.
std::string target_test_name(const testing::TestParamInfo<Target>& test);

}  // namespace wk::test
