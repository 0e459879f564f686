// The intrinsics of builtins.def. Each is one of three operations, with its Builtin as `imm`.
#pragma once

#include "ir/body.h"

namespace wk::ir {

enum class Builtin : uint8_t {
#define WK_BUILTIN(name, ...) name,
#include "ir/builtins.def"
#undef WK_BUILTIN
};

enum class BuiltinKind : uint8_t {
  lanewise,
  portable,  // Lanewise, and plain operations can take its place.
  wave,      // It reads other lanes.
  effect,
  hint,  // An effect that no value depends on, so what is not that machine may drop it.
};

struct BuiltinInfo {
  std::string_view spelling;
  BuiltinKind kind;
  std::string_view types;
  std::string_view overloads;
};

const BuiltinInfo& info(Builtin builtin);

constexpr Op op_of(BuiltinKind kind) {
  return kind <= BuiltinKind::portable ? Op::builtin
         : kind == BuiltinKind::wave   ? Op::wave_builtin
                                       : Op::effect_builtin;
}
constexpr bool is_builtin(Op op) { return op >= Op::builtin && op <= Op::effect_builtin; }
inline Builtin builtin_of(const Body& body, Value v) { return static_cast<Builtin>(body.imm(v)); }

// The name of a value's operation, or of its builtin.
inline std::string_view operation_name(const Body& body, Value v) {
  return is_builtin(body.op(v)) ? info(builtin_of(body, v)).spelling : name_of(body.op(v));
}

}  // namespace wk::ir
