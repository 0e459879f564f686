// Seeded random kernels in LLVM IR, free of undefined behaviour.
//
// A kernel is @fuzz(in, out, i32 uniform), for one group. Each work-item owns a slice of both
// buffers, and all share one more, so the result does not depend on the order in which they run.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wk::fuzz {

inline constexpr unsigned kGroup = 80;  // More than one wave, the last of them partial.
inline constexpr unsigned kSlice = 256;
inline constexpr unsigned kBufferBytes = (kGroup + 1) * kSlice;

struct Recipe {
  uint64_t seed = 0;
  bool has_flat = true;
  bool has_bfloat = true;
  std::vector<bool> omitted;  // By part. Those beyond its end are kept.
};

struct Program {
  std::string text;
  size_t parts;
  std::vector<uint8_t> input;  // What both buffers start as.
  uint32_t uniform;
};

Program make_program(const Recipe& recipe);

}  // namespace wk::fuzz
