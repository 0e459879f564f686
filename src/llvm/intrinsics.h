// LLVM's intrinsics, under all their names since LLVM 7, as our operations.
#pragma once

#include <span>
#include <string_view>

#include "ir/builtins.h"
#include "llvm/emitter.h"

namespace wk::llvm {

struct Intrinsic {
  // How a call becomes operations. Most are explained where they are done.
  enum class Form : uint8_t {
    direct,  // One `op`, with the call's arguments.
    ignored,
    first_argument,
    never_constant,
    unknown_size,
    without_last_argument,
    count_zeros,
    memory,
    with_overflow,
    with_signed_overflow,
    frexp,
    round_to_integer,
    reduction,
    half_bits,
    lane_compare,
    read_register,
    atomic,
    multiply_24,
    multiply_24_high,
    move_dpp,
    fast_division,
    constrained,  // Like `direct`, but metadata follows the arguments.
    builtin,
    buffer,
    buffer_resource,
  };

  ir::Op op = ir::Op::undef;
  Form form = Form::direct;
  ir::AtomicOp atomic_op = ir::AtomicOp::xchg;
  ir::Builtin builtin{};

  bool operator==(const Intrinsic&) const = default;
};

// `name` may end in the types that it is overloaded on. Null if it is not supported.
const Intrinsic* find_intrinsic(std::string_view name);
const Intrinsic& intrinsic_named(std::string_view name, Location use);  // The same, or it fails.

// None if the result is void. What this does not need to check is left to the verifier.
ir::Value lower_intrinsic(const Emitter& out, const Intrinsic& intrinsic,
                          const ir::Signature& signature, std::span<const ir::Value> arguments,
                          ir::Flags flags);

}  // namespace wk::llvm
