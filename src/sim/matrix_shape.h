// What the name of an MFMA or a WMMA says: D[m x n] = A[m x k] B[k x n] + C, in each of some
// blocks.
#pragma once

#include <cstdint>
#include <string_view>

namespace wk::sim {

struct MatrixShape {
  enum class Element : uint8_t { f64, f32, xf32, i32, f16, bf16, fp8, bf8, i8, iu8, iu4 };

  // `m` stays zero unless it is a dense product of these elements.
  static MatrixShape named(std::string_view opcode);
  static unsigned bits(Element element);

  uint8_t m = 0;  // Also n.
  uint8_t k = 0;
  uint8_t blocks = 1;
  Element a{};
  Element b{};
  Element sums{};
};

}  // namespace wk::sim
