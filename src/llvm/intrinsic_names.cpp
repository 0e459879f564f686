#include <algorithm>

#include "llvm/buffer_names.h"
#include "llvm/cursor.h"
#include "llvm/intrinsics.h"
#include "llvm/word_map.h"

namespace wk::llvm {
namespace {

using ir::AtomicOp;
using ir::Op;
using enum Intrinsic::Form;

constexpr std::string_view kPrefix = "llvm.";

constexpr Word<Intrinsic> kOwnNames[] = {
#define WK_OP(name, spelling, ...) {spelling, {Op::name}},
#include "ir/ops.def"
#undef WK_OP
#define WK_BUILTIN(name, spelling, kind, ...) \
  {spelling, {op_of(ir::BuiltinKind::kind), builtin, {}, ir::Builtin::name}},
#include "ir/builtins.def"
#undef WK_BUILTIN
};

constexpr Intrinsic kIgnored{.form = ignored};
constexpr Intrinsic kFirstArgument{.form = first_argument};

// Other names, and intrinsics that are more than their operation. The prefix is left out.
constexpr Word<Intrinsic> kOtherNames[] = {
    {"assume", kIgnored},
    {"dbg.addr", kIgnored},
    {"dbg.assign", kIgnored},
    {"dbg.declare", kIgnored},
    {"dbg.label", kIgnored},
    {"dbg.value", kIgnored},
    {"donothing", kIgnored},
    {"experimental.convergence.anchor", kIgnored},
    {"experimental.convergence.entry", kIgnored},
    {"experimental.convergence.loop", kIgnored},
    {"experimental.noalias.scope.decl", kIgnored},
    {"fake.use", kIgnored},
    {"invariant.end", kIgnored},
    {"invariant.start", kIgnored},
    {"lifetime.end", kIgnored},
    {"lifetime.start", kIgnored},
    {"prefetch", kIgnored},
    {"pseudoprobe", kIgnored},
    {"sideeffect", kIgnored},
    {"var.annotation", kIgnored},
    {"amdgcn.dead", kIgnored},
    {"amdgcn.iglp.opt", kIgnored},
    {"amdgcn.sched.group.barrier", kIgnored},
    {"amdgcn.unreachable", kIgnored},

    {"annotation", kFirstArgument},
    {"expect", kFirstArgument},
    {"expect.with.probability", kFirstArgument},
    {"launder.invariant.group", kFirstArgument},
    {"ptr.annotation", kFirstArgument},
    {"ssa.copy", kFirstArgument},
    {"strip.invariant.group", kFirstArgument},
    {"is.constant", {.form = never_constant}},
    {"objectsize", {.form = unknown_size}},

    {"arithmetic.fence", {Op::freeze}},
    {"nearbyint", {Op::rint}},
    {"roundeven", {Op::rint}},
    {"minimumnum", {Op::minnum}},
    {"maximumnum", {Op::maxnum}},
    {"amdgcn.addrspacecast.nonnull", {Op::addrspacecast}},
    {"amdgcn.alignbit", {Op::fshr}},
    {"amdgcn.class", {Op::is_fpclass}},
    {"amdgcn.ldexp", {Op::ldexp}},
    {"amdgcn.s.memtime", {Op::readcyclecounter}},

    {"abs", {Op::abs, without_last_argument}},
    {"ubsantrap", {Op::trap, without_last_argument}},
    {"ctlz", {Op::ctlz, count_zeros}},
    {"cttz", {Op::cttz, count_zeros}},
    {"memcpy", {Op::memcpy, memory}},
    {"memcpy.inline", {Op::memcpy, memory}},
    {"memmove", {Op::memmove, memory}},
    {"memset", {Op::memset, memory}},
    {"memset.inline", {Op::memset, memory}},
    {"uadd.with.overflow", {Op::add, with_overflow}},
    {"usub.with.overflow", {Op::sub, with_overflow}},
    {"umul.with.overflow", {Op::mul, with_overflow}},
    {"sadd.with.overflow", {Op::add, with_signed_overflow}},
    {"ssub.with.overflow", {Op::sub, with_signed_overflow}},
    {"smul.with.overflow", {Op::mul, with_signed_overflow}},
    {"frexp", {.form = frexp}},
    {"lrint", {Op::rint, round_to_integer}},
    {"llrint", {Op::rint, round_to_integer}},
    {"lround", {Op::round, round_to_integer}},
    {"llround", {Op::round, round_to_integer}},
    {"convert.to.fp16", {Op::fptrunc, half_bits}},
    {"convert.from.fp16", {Op::fpext, half_bits}},
    {"read_register", {Op::ballot, read_register}},
    {"read_volatile_register", {Op::ballot, read_register}},

    {"vector.reduce.add", {Op::add, reduction}},
    {"vector.reduce.mul", {Op::mul, reduction}},
    {"vector.reduce.and", {Op::bit_and, reduction}},
    {"vector.reduce.or", {Op::bit_or, reduction}},
    {"vector.reduce.xor", {Op::bit_xor, reduction}},
    {"vector.reduce.smin", {Op::smin, reduction}},
    {"vector.reduce.smax", {Op::smax, reduction}},
    {"vector.reduce.umin", {Op::umin, reduction}},
    {"vector.reduce.umax", {Op::umax, reduction}},
    {"vector.reduce.fadd", {Op::fadd, reduction}},
    {"vector.reduce.fmul", {Op::fmul, reduction}},
    {"vector.reduce.v2.fadd", {Op::fadd, reduction}},
    {"vector.reduce.v2.fmul", {Op::fmul, reduction}},
    {"vector.reduce.fmin", {Op::minnum, reduction}},
    {"vector.reduce.fmax", {Op::maxnum, reduction}},
    {"vector.reduce.fminimum", {Op::minimum, reduction}},
    {"vector.reduce.fmaximum", {Op::maximum, reduction}},

    {"amdgcn.icmp", {Op::icmp, lane_compare}},
    {"amdgcn.fcmp", {Op::fcmp, lane_compare}},
    {"amdgcn.mov.dpp", {Op::update_dpp, move_dpp}},
    {"amdgcn.make.buffer.rsrc", {Op::make_buffer_rsrc, buffer_resource}},
    {"amdgcn.fdiv.fast", {Op::fdiv, fast_division}},
    {"amdgcn.mul.u24", {Op::mul_u24, multiply_24}},
    {"amdgcn.mul.i24", {Op::mul_i24, multiply_24}},
    {"amdgcn.mulhi.u24", {Op::umul_hi, multiply_24_high}},
    {"amdgcn.mulhi.i24", {Op::smul_hi, multiply_24_high}},

    {"experimental.constrained.fadd", {Op::fadd, constrained}},
    {"experimental.constrained.fsub", {Op::fsub, constrained}},
    {"experimental.constrained.fmul", {Op::fmul, constrained}},
    {"experimental.constrained.fdiv", {Op::fdiv, constrained}},
    {"experimental.constrained.frem", {Op::frem, constrained}},
    {"experimental.constrained.fma", {Op::fma, constrained}},
    {"experimental.constrained.fmuladd", {Op::fmuladd, constrained}},
    {"experimental.constrained.sqrt", {Op::sqrt, constrained}},
    {"experimental.constrained.ldexp", {Op::ldexp, constrained}},
    {"experimental.constrained.fptrunc", {Op::fptrunc, constrained}},
    {"experimental.constrained.fpext", {Op::fpext, constrained}},

    {"amdgcn.atomic.inc", {Op::atomicrmw, atomic, AtomicOp::uinc_wrap}},
    {"amdgcn.atomic.dec", {Op::atomicrmw, atomic, AtomicOp::udec_wrap}},
    {"amdgcn.atomic.cond.sub.u32", {Op::atomicrmw, atomic, AtomicOp::usub_cond}},
    {"amdgcn.global.atomic.csub", {Op::atomicrmw, atomic, AtomicOp::usub_sat}},
    {"amdgcn.ds.fadd", {Op::atomicrmw, atomic, AtomicOp::fadd}},
    {"amdgcn.ds.fmin", {Op::atomicrmw, atomic, AtomicOp::fmin}},
    {"amdgcn.ds.fmax", {Op::atomicrmw, atomic, AtomicOp::fmax}},
    {"amdgcn.flat.atomic.fadd", {Op::atomicrmw, atomic, AtomicOp::fadd}},
    {"amdgcn.flat.atomic.fmin", {Op::atomicrmw, atomic, AtomicOp::fmin}},
    {"amdgcn.flat.atomic.fmax", {Op::atomicrmw, atomic, AtomicOp::fmax}},
    {"amdgcn.flat.atomic.fmin.num", {Op::atomicrmw, atomic, AtomicOp::fmin}},
    {"amdgcn.flat.atomic.fmax.num", {Op::atomicrmw, atomic, AtomicOp::fmax}},
    {"amdgcn.global.atomic.fadd", {Op::atomicrmw, atomic, AtomicOp::fadd}},
    {"amdgcn.global.atomic.fmin", {Op::atomicrmw, atomic, AtomicOp::fmin}},
    {"amdgcn.global.atomic.fmax", {Op::atomicrmw, atomic, AtomicOp::fmax}},
    {"amdgcn.global.atomic.fmin.num", {Op::atomicrmw, atomic, AtomicOp::fmin}},
    {"amdgcn.global.atomic.fmax.num", {Op::atomicrmw, atomic, AtomicOp::fmax}},
};

constexpr auto kIntrinsics = [] {
  WordMap<Intrinsic, std::size(kOwnNames) + std::size(kOtherNames)> words;
  for (const auto& [spelling, intrinsic] : kOwnNames) {
    if (spelling.starts_with(kPrefix)) words.set(spelling.substr(kPrefix.size()), intrinsic);
  }
  for (const auto& [spelling, intrinsic] : kOtherNames) words.set(spelling, intrinsic);
  return words;
}();

// Such as i32, v2bf16, p1, p1i8 or the structure sl_i32i1s.
bool is_mangled_type(std::string_view part) {
  if (part.starts_with("s_") || part.starts_with("sl_")) return true;
  if (part.starts_with("bf")) part.remove_prefix(1);
  return part.size() > 1 && std::string_view("ifvpa").find(part[0]) != std::string_view::npos &&
         is_digit(part[1]);
}

const Intrinsic* find_overloaded(const auto& words, std::string_view name) {
  // A mangled structure may hold dots itself, so the search goes from the left.
  const Intrinsic* found = nullptr;
  for (size_t dot = name.find('.'); dot != std::string_view::npos && found == nullptr;
       dot = name.find('.', dot + 1)) {
    if (is_mangled_type(name.substr(dot + 1))) found = words.find(name.substr(0, dot));
  }
  const Intrinsic* exact = words.find(name);
  return exact != nullptr ? exact : found;
}

}  // namespace

const Intrinsic* find_intrinsic(std::string_view name) {
  constexpr std::string_view kExperimental = "experimental.";
  name.remove_prefix(kPrefix.size());
  if (name.starts_with("experimental.vector.reduce.")) name.remove_prefix(kExperimental.size());
  const std::string_view operation = buffer_operation_in(name);
  return operation.empty() ? find_overloaded(kIntrinsics, name)
                           : find_overloaded(kBufferOperations, operation);
}

const Intrinsic& intrinsic_named(std::string_view name, Location use) {
  const Intrinsic* intrinsic = find_intrinsic(name);
  if (intrinsic == nullptr) fail(use, "the intrinsic '{}' is unknown or not supported", name);
  return *intrinsic;
}

}  // namespace wk::llvm
