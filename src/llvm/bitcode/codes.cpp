#include "llvm/bitcode/codes.h"

#include "llvm/bitcode/bitstream.h"
#include "llvm/emitter.h"

namespace wk::llvm::bitcode {

using ir::Flag;
using ir::Flags;
using ir::Op;

Op binary_op(uint64_t code, bool is_float, Location location) {
  using enum Op;
  constexpr Op kIntegerOps[] = {add, sub,  mul,  udiv,    sdiv,   urem,   srem,
                                shl, lshr, ashr, bit_and, bit_or, bit_xor};
  constexpr Op kFloatOps[] = {fadd, fsub, fmul, udiv, fdiv, urem, frem};
  if (is_float && code < std::size(kFloatOps)) return kFloatOps[code];
  if (code >= std::size(kIntegerOps)) fail_damaged(location, "an operation is unknown");
  return kIntegerOps[code];
}

Op cast_op(uint64_t code, Location location) {
  using enum Op;
  constexpr Op kCasts[] = {trunc,   zext,  sext,     fptoui,   fptosi,  uitofp,        sitofp,
                           fptrunc, fpext, ptrtoint, inttoptr, bitcast, addrspacecast, ptrtoint};
  if (code >= std::size(kCasts)) fail_damaged(location, "a cast is unknown");
  return kCasts[code];
}

ir::Predicate predicate_of(uint64_t code, Location location) {
  using enum ir::Predicate;
  if (code > static_cast<uint64_t>(sle) ||
      (code > static_cast<uint64_t>(f_true) && code < static_cast<uint64_t>(eq)))
    fail_damaged(location, "a predicate is unknown");
  return static_cast<ir::Predicate>(code);
}

Flags flags_of(Op op, uint64_t bits) {
  if (bits == 0) return {};
  const Flags allowed = allowed_flags(op);
  const auto decode = [bits](std::initializer_list<Flags> by_bit) {
    Flags flags;
    for (size_t i = 0; i < by_bit.size(); ++i) {
      if ((bits >> i & 1) != 0) flags |= by_bit.begin()[i];
    }
    return flags;
  };
  using enum Flag;
  if (allowed.has(nnan)) return decode({allowed, nnan, ninf, nsz, arcp, contract, afn, reassoc});
  if (allowed.has(inbounds)) return decode({{inbounds, nsw}, nsw, nuw});
  return allowed.has(nuw) ? decode({nuw, nsw}) : decode({allowed});
}

}  // namespace wk::llvm::bitcode
