// Operations, their traits, and what their immediates hold.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/bits.h"
#include "support/memory_model.h"

namespace wk::ir {

enum class Op : uint16_t {
#define WK_OP(name, ...) name,
#include "ir/ops.def"
#undef WK_OP
};

enum class Trait : uint8_t {
  pure,         // Equal operands give an equal result, and nothing else happens.
  commutative,  // In its first two operands.
  reads_memory,
  writes_memory,  // Or has some other effect, so it stays even if its result is unused.
  convergent,     // Depends on which lanes are active.
  terminator,
  divergent,  // Whatever its operands are.
  uniform,    // Whatever its operands are.
};
using Traits = EnumSet<Trait, uint8_t>;

namespace op_table {
inline constexpr Traits kUnique;
inline constexpr Traits kPure{Trait::pure};
inline constexpr Traits kCommutative{Trait::pure, Trait::commutative};
inline constexpr Traits kReads{Trait::reads_memory};
inline constexpr Traits kWrites{Trait::writes_memory};
inline constexpr Traits kEffects{Trait::reads_memory, Trait::writes_memory};
inline constexpr Traits kCrossLane{Trait::convergent};
inline constexpr Traits kTerminator{Trait::terminator};
inline constexpr Traits kTraits[] = {
#define WK_OP(name, spelling, traits, ...) traits,
#include "ir/ops.def"
#undef WK_OP
};
}  // namespace op_table

constexpr Traits traits(Op op) { return op_table::kTraits[static_cast<unsigned>(op)]; }
std::string_view name_of(Op op);  // LLVM's spelling if there is one, else ours.

enum class Flag : uint8_t {
  nuw,
  nsw,  // On ptr_add: nusw, which inbounds implies and sets too.
  exact,
  disjoint,
  nneg,
  inbounds,
  zero_is_poison,
  nnan,
  ninf,
  nsz,
  arcp,
  contract,
  afn,
  reassoc,
  constant,  // In no block. With operands it is a constant expression, and they are constant too.

  // Operations that have no use for a flag give its bit another meaning.
  unroll = exact,  // On a loop's branch back, as the source's pragmas ask.
  no_unroll = nneg,
  no_partial_unroll = disjoint,
  small_index = zero_is_poison,  // On ptr_add: an i32 index that is far from the ends of its range.
};
using Flags = EnumSet<Flag, uint16_t>;

// LLVM's numbers. A float predicate is the set of outcomes that make it true: equal is bit 0,
// greater 1, less 2 and unordered 3.
enum class Predicate : uint8_t {
  f_false,
  f_oeq,
  f_ogt,
  f_oge,
  f_olt,
  f_ole,
  f_one,
  f_ord,
  f_uno,
  f_ueq,
  f_ugt,
  f_uge,
  f_ult,
  f_ule,
  f_une,
  f_true,
  eq = 32,
  ne,
  ugt,
  uge,
  ult,
  ule,
  sgt,
  sge,
  slt,
  sle,
};

Predicate inverse(Predicate predicate);
Predicate swapped(Predicate predicate);
constexpr bool is_signed(Predicate predicate) { return predicate >= Predicate::sgt; }

enum class AtomicOp : uint8_t {
  xchg,
  add,
  sub,
  bit_and,
  nand,
  bit_or,
  bit_xor,
  max,
  min,
  umax,
  umin,
  fadd,
  fsub,
  fmax,
  fmin,
  fmaximum,
  fminimum,
  uinc_wrap,
  udec_wrap,
  usub_cond,
  usub_sat,
};

enum class AccessFlag : uint8_t {
  is_volatile,
  nontemporal,
  invariant,
  no_clobber,  // Nothing in this kernel has written the location yet.
  one_address_space,
  no_fine_grained_memory,
  no_remote_memory,
  ignore_denormal_mode,
  not_scratch,  // A flat address that is not private.
  local_only,   // A fence that orders LDS alone.
};

struct MemoryAccess {
  uint8_t align_log2 = 0;
  uint8_t source_align_log2 = 0;  // memcpy and memmove
  Ordering ordering = Ordering::none;
  Ordering failure_ordering = Ordering::none;  // cmpxchg
  Scope scope = Scope::system;
  AtomicOp atomic_op = AtomicOp::xchg;
  EnumSet<AccessFlag, uint16_t> flags;

  constexpr uint64_t alignment() const { return uint64_t{1} << align_log2; }
  // Neither volatile nor atomic.
  constexpr bool is_simple() const {
    return ordering == Ordering::none && !flags.has(AccessFlag::is_volatile);
  }
};

struct Allocation {
  uint64_t element_bytes : 56 = 0;
  uint64_t align_log2 : 8 = 0;
};

}  // namespace wk::ir
