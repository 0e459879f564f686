// What an ALU opcode computes in each lane, apart from operand modifiers and EXEC.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "amdgpu/isa/opcodes.h"
#include "sim/lanes.h"

namespace wk::sim {

// A 64-bit value takes two rows, and a flag is a row of zeros and ones.
struct LaneArguments {
  std::array<const Row*, 4> sources;
  Row* result;
  Row* flags;
  Batches batches;
  uint32_t setting;  // Step::setting
  bool signalling_nans_win;
};

enum class Number : uint8_t { none, flag, int16, int32, int64, f16, f32, f64 };

struct LaneOperation {
  using Function = void (*)(const LaneArguments&);
  enum class Denormals : uint8_t { by_mode, flushed, inputs_kept };

  constexpr LaneOperation with(Denormals rule) const {
    LaneOperation copy = *this;
    copy.denormals = rule;
    return copy;
  }

  Function run = nullptr;
  Function run_saturating = nullptr;  // For integer operations that honour `clamp`.
  Number result = Number::none;
  std::array<Number, 4> sources{};
  Denormals denormals = Denormals::by_mode;
  bool is_packed = false;        // It runs twice, for a low and a high result.
  bool reads_modifiers = false;  // They are in the setting, and the sources come as they are.
  bool keeps_high_half = false;  // Of a 16-bit result.
};

// `run` is null for an opcode that is not theirs.
LaneOperation integer_operation(isa::Op op);
LaneOperation float_operation(isa::Op op);
LaneOperation compare_operation(std::string_view opcode);

// A compare is true if its operands stand in one of a set of these.
enum Relation : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };
uint32_t relations_of(std::string_view opcode);

template <class T>
constexpr uint32_t relation(T a, T b) {
  const uint32_t ordered = (a < b ? kLess : 0) | (a == b ? kEqual : 0) | (a > b ? kGreater : 0);
  return ordered != 0 ? ordered : uint32_t{kUnordered};
}

}  // namespace wk::sim
