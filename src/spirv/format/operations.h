// The families of operations that share their rules, from operations.def.
#pragma once

#include <optional>

#include "spirv/format/grammar.h"

namespace wk::spirv {

enum class Class : uint8_t { boolean, integer, real, number };

// How the types of a lanewise operation go together. All have the same number of lanes.
enum class Form : uint8_t {
  uniform,     // One width for the result and the operands.
  count,       // The result has any width.
  shift,       // The amount has any width.
  test,        // One width for the operands.
  conversion,  // Any widths.
};

struct Lanewise {
  Form form;
  Class result;
  Class operands;
};

[[gnu::always_inline]] constexpr std::optional<Lanewise> lanewise(spv::Op opcode) {
  switch (opcode) {
#define WK_LANEWISE(name, form, result, operands, ...) \
  case spv::Op##name: return Lanewise{Form::form, Class::result, Class::operands};
#include "spirv/format/operations.def"
#undef WK_LANEWISE
    default: return std::nullopt;
  }
}

// The class of the pointee, for any atomic operation.
constexpr std::optional<Class> atomic_class(spv::Op opcode) {
  switch (opcode) {
#define WK_ATOMIC_UPDATE(name, pointee, op) \
  case spv::Op##name: return Class::pointee;
#include "spirv/format/operations.def"
#undef WK_ATOMIC_UPDATE
    case spv::OpAtomicLoad:
    case spv::OpAtomicStore: return Class::number;
    case spv::OpAtomicCompareExchange:
    case spv::OpAtomicCompareExchangeWeak: return Class::integer;
    default: return std::nullopt;
  }
}

constexpr bool is_compare_exchange(spv::Op opcode) {
  return opcode == spv::OpAtomicCompareExchange || opcode == spv::OpAtomicCompareExchangeWeak;
}

constexpr std::optional<Class> reduction_class(spv::Op opcode) {
  switch (opcode) {
#define WK_GROUP_REDUCTION(name, value, op) \
  case spv::OpGroupNonUniform##name: return Class::value;
#include "spirv/format/operations.def"
#undef WK_GROUP_REDUCTION
    default: return std::nullopt;
  }
}

constexpr bool is_terminator(spv::Op opcode) {
  return opcode >= spv::OpBranch && opcode <= spv::OpUnreachable;
}

constexpr bool is_type(spv::Op opcode) {
  return opcode >= spv::OpTypeVoid && opcode <= spv::OpTypePipe;
}

constexpr bool is_constant(spv::Op opcode) {
  return opcode >= spv::OpConstantTrue && opcode <= spv::OpSpecConstantOp;
}

}  // namespace wk::spirv
