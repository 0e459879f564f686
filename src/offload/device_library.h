// The device's side of a kernel that is the same for every loop, as LLVM IR text.
#pragma once

#include <string>

#include "offload/unit.h"

namespace wk::offload {

inline constexpr std::string_view kKernelName = "kernel";
// `(i32 kind)`: these stand for a launch::Argument, until the kernel's arguments are chosen.
inline constexpr std::string_view kArgumentPrefix = "wavekiln.argument.";
// `(i32 stop, i32 code)` fills in the launch::Status, unless another thread has.
inline constexpr std::string_view kStopName = "wavekiln.stop";
// `(table, mask, host address)` gives the device's address.
inline constexpr std::string_view kTranslateName = "wavekiln.translate";
// `(i64 bytes)` stands for the heap. Each call has its own storage in each thread.
inline constexpr std::string_view kTemporaryName = "malloc";
// A call to a function that is named so and then a message fails the program.
inline constexpr std::string_view kFailurePrefix = "wavekiln.failure: ";
// And one to such a function keeps the loop on the host.
inline constexpr std::string_view kRefusalPrefix = "wavekiln.refusal: ";

// It takes the block, runs the loop's functions, and merges each group's results.
std::string kernel_text(const UnitLoop& loop, unsigned group_size);

// A kernel that takes a launch::StridedCopy.
std::string copy_kernel_text(unsigned group_size);

}  // namespace wk::offload
