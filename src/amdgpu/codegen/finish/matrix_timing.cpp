#include "amdgpu/codegen/finish/matrix_timing.h"

namespace wk::amdgpu {
namespace {

MatrixTiming f64_timing(bool is_4x4, InstructionSet set) {
  if (is_4x4) return {6, 9, 4, 4, 0, true};
  const bool is_slower = set == InstructionSet::gfx950 || set == InstructionSet::gfx9_4_generic;
  return is_slower ? MatrixTiming{19, 18, 0, 17, 0, true} : MatrixTiming{11, 18, 0, 9, 0, true};
}

}  // namespace

// An opcode's name holds all that its timing depends on: shape, blocks and input type.
MatrixTiming matrix_timing(isa::Op op, const Target& target) {
  const std::string_view name = isa::mnemonic(op, target);
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  const InstructionSet set = target.processor().instruction_set;
  if (has("f64")) return f64_timing(has("_4x4x"), set);

  uint8_t passes = has("_4x4x") ? 2 : has("_16x16x") ? 8 : 16;
  uint8_t to_result = passes + 3;
  uint8_t to_overlap = passes + 1;
  uint8_t to_same = 0;
  if (set >= InstructionSet::gfx9_4_generic) {
    const bool has_f32_inputs = name.ends_with("_f32");
    if (!has_f32_inputs && !has("b_") && !has("f8f6f4")) passes /= 2;
    const bool is_slower = set != InstructionSet::gfx942;
    to_result = has_f32_inputs ? passes + 2 : passes + (is_slower && passes > 2 ? 4 : 3);
    to_overlap = has_f32_inputs ? passes : passes + (is_slower ? 2 : 1);
    to_same = passes == 2 ? 2 : 0;
  }
  return {to_result, to_result, to_same, to_overlap, static_cast<uint8_t>(passes - 1), false};
}

}  // namespace wk::amdgpu
