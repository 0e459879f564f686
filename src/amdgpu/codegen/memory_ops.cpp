#include "amdgpu/codegen/memory_ops.h"

#include <algorithm>
#include <bit>

#include "amdgpu/isa/operands.h"

namespace wk::amdgpu {
namespace {

using enum isa::Op;
using ir::AtomicOp;
using isa::Op;

// The tables are in the order of Addressing, from `buffer` on.
constexpr size_t row(Addressing family) { return static_cast<size_t>(family) - 1; }
constexpr size_t size_column(unsigned bytes) { return bytes < 4 ? bytes - 1 : 1 + bytes / 4; }
constexpr size_t kNarrowVariants = 6;  // The column of the signed loads and the high-half stores.

#define WK_LOADS(f)                                         \
  {f##_load_u8,  f##_load_u16,  f##_load_b32, f##_load_b64, \
   f##_load_b96, f##_load_b128, f##_load_i8,  f##_load_i16}
constexpr Op kLoads[][8] = {WK_LOADS(buffer), WK_LOADS(flat), WK_LOADS(global), WK_LOADS(scratch),
                            WK_LOADS(ds)};
#undef WK_LOADS

#define WK_STORES(f) \
  f##_store_b8, f##_store_b16, f##_store_b32, f##_store_b64, f##_store_b96, f##_store_b128
constexpr Op kStores[][8] = {
    {WK_STORES(buffer), buffer_store_d16_hi_b8, buffer_store_d16_hi_b16},
    {WK_STORES(flat), flat_store_d16_hi_b8, flat_store_d16_hi_b16},
    {WK_STORES(global), global_store_d16_hi_b8, global_store_d16_hi_b16},
    {WK_STORES(scratch), scratch_store_d16_hi_b8, scratch_store_d16_hi_b16},
    {WK_STORES(ds), ds_store_b8_d16_hi, ds_store_b16_d16_hi},
};
#undef WK_STORES

struct AtomicRow {
  AtomicOp op;
  ir::Type type;
  Op buffer, flat, global, local, local_returning;
};

#define WK_MEMORY(name) buffer_atomic_##name, flat_atomic_##name, global_atomic_##name
#define WK_ATOMIC(op, type, name, suffix) \
  {AtomicOp::op, type, WK_MEMORY(name##_##suffix), ds_##name##_##suffix, ds_##name##_rtn_##suffix}
#define WK_INTEGER(op, name, kind) \
  WK_ATOMIC(op, ir::kI32, name, kind##32), WK_ATOMIC(op, ir::kI64, name, kind##64)
#define WK_FLOAT(op, name) WK_ATOMIC(op, ir::kF32, name, f32), WK_ATOMIC(op, ir::kF64, name, f64)
constexpr AtomicRow kAtomics[] = {
    {AtomicOp::xchg, ir::kI32, WK_MEMORY(swap_b32), ds_storexchg_rtn_b32, ds_storexchg_rtn_b32},
    {AtomicOp::xchg, ir::kI64, WK_MEMORY(swap_b64), ds_storexchg_rtn_b64, ds_storexchg_rtn_b64},
    WK_INTEGER(add, add, u),
    WK_INTEGER(sub, sub, u),
    WK_INTEGER(bit_and, and, b),
    WK_INTEGER(bit_or, or, b),
    WK_INTEGER(bit_xor, xor, b),
    WK_INTEGER(max, max, i),
    WK_INTEGER(min, min, i),
    WK_INTEGER(umax, max, u),
    WK_INTEGER(umin, min, u),
    WK_INTEGER(uinc_wrap, inc, u),
    WK_INTEGER(udec_wrap, dec, u),
    WK_FLOAT(fadd, add),
    WK_FLOAT(fmax, max),
    WK_FLOAT(fmin, min),
    WK_ATOMIC(fadd, ir::Type::vector(ir::kF16, 2), pk_add, f16),
    WK_ATOMIC(fadd, ir::Type::vector(ir::kBF16, 2), pk_add, bf16),
    WK_ATOMIC(usub_cond, ir::kI32, cond_sub, u32),
};
#undef WK_FLOAT
#undef WK_INTEGER
#undef WK_ATOMIC
#undef WK_MEMORY

}  // namespace

Op load_op(Addressing family, unsigned bytes, bool sign_extends) {
  constexpr Op kScalar[] = {s_load_b32, s_load_b64, s_load_b128, s_load_b256, s_load_b512};
  if (family == Addressing::scalar) return kScalar[std::countr_zero(bytes / 4)];
  return kLoads[row(family)][size_column(bytes) + (sign_extends ? kNarrowVariants : 0)];
}

Op scalar_buffer_load_op(unsigned bytes) {
  constexpr Op kOps[] = {s_buffer_load_b32, s_buffer_load_b64, s_buffer_load_b128,
                         s_buffer_load_b256, s_buffer_load_b512};
  return kOps[std::countr_zero(bytes / 4)];
}

Op store_op(Addressing family, unsigned bytes, bool high_half) {
  return kStores[row(family)][size_column(bytes) + (high_half ? kNarrowVariants : 0)];
}

Op narrowed(Op load, unsigned dwords, const Target& target) {
  if (dwords > 3 || (dwords == 3 && target.generation() == Generation::gfx6)) return none;
  for (const auto& loads : kLoads) {
    if (std::ranges::count(loads, load) != 0) return loads[size_column(4 * dwords)];
  }
  return none;
}

Op sign_extending(Op load) {
  for (const auto& loads : kLoads) {
    if (load == loads[0] || load == loads[1])
      return loads[kNarrowVariants + (load == loads[1] ? 1 : 0)];
  }
  return none;
}

Op into_high_half(Op load) {
  constexpr Op kHighLoads[] = {buffer_load_d16_hi_b16, flat_load_d16_hi_b16, global_load_d16_hi_b16,
                               scratch_load_d16_hi_b16, ds_load_u16_d16_hi};
  for (size_t i = 0; i < std::size(kLoads); ++i) {
    if (load == kLoads[i][size_column(2)]) return kHighLoads[i];
  }
  return none;
}

Op atomic_op(Addressing family, AtomicOp op, ir::Type type, bool returns, const Target& target) {
  if (op == AtomicOp::xchg) {
    const bool is_narrow = type.is_pointer() ? type.address_space() == AddressSpace::local ||
                                                   type.address_space() >= AddressSpace::scratch
                                             : type.width() * type.lanes() == 32;
    type = is_narrow ? ir::kI32 : ir::kI64;
  }
  const auto* found = std::ranges::find_if(
      kAtomics, [&](const AtomicRow& row) { return row.op == op && row.type == type; });
  if (found == std::end(kAtomics)) return none;
  const Op result = family == Addressing::buffer   ? found->buffer
                    : family == Addressing::flat   ? found->flat
                    : family == Addressing::global ? found->global
                    : returns                      ? found->local_returning
                                                   : found->local;
  const bool works =
      isa::is_available(result, target) && (!returns || isa::can_return_data(result, target));
  return works ? result : none;
}

Op compare_and_swap_op(Addressing family, unsigned bytes, bool returns, const Target& target) {
  constexpr Op kOps[][2] = {
      {buffer_atomic_cmpswap_b32, buffer_atomic_cmpswap_b64},
      {flat_atomic_cmpswap_b32, flat_atomic_cmpswap_b64},
      {global_atomic_cmpswap_b32, global_atomic_cmpswap_b64},
  };
  constexpr Op kLocal[][2][2] = {
      {{ds_cmpst_b32, ds_cmpst_b64}, {ds_cmpst_rtn_b32, ds_cmpst_rtn_b64}},
      {{ds_cmpstore_b32, ds_cmpstore_b64}, {ds_cmpstore_rtn_b32, ds_cmpstore_rtn_b64}},
  };
  if (family != Addressing::local) return kOps[row(family)][bytes / 8];
  return kLocal[isa::is_available(ds_cmpstore_b32, target) ? 1 : 0][returns ? 1 : 0][bytes / 8];
}

Addressing global_family(const Target& target) {
  if (target.has(Feature::global_instructions)) return Addressing::global;
  const bool has_addr64 = target.generation() <= Generation::gfx7;
  return has_addr64 && !target.has(Feature::flat_for_global) ? Addressing::buffer
                                                             : Addressing::flat;
}

bool has_atomic(const ir::Function& function, ir::Type type, AddressSpace space,
                ir::MemoryAccess access, const Target& target) {
  using ir::AccessFlag;
  const Addressing family = space == AddressSpace::local        ? Addressing::local
                            : space == AddressSpace::flat       ? Addressing::flat
                            : space == AddressSpace::buffer_fat ? Addressing::buffer
                                                                : global_family(target);
  const AtomicOp op = access.atomic_op;
  if (atomic_op(family, op, type, true, target) == none) return false;
  if (space == AddressSpace::local || op == AtomicOp::xchg || op == AtomicOp::add) return true;

  // PCIe carries only those two and compare-and-swap, so the others must stay off host memory.
  // Older chips cannot do float atomics on their own fine-grained memory either.
  const bool trusted = function.flags.has(ir::FunctionFlag::unsafe_fp_atomics);
  const bool is_coarse = trusted || access.flags.has(AccessFlag::no_fine_grained_memory);
  const bool is_near =
      access.scope < Scope::system || access.flags.has(AccessFlag::no_remote_memory);
  if (!type.is_float()) return is_coarse || is_near;
  const bool has_modern_atomics = isa::is_available(flat_atomic_pk_add_f16, target);
  if (!is_coarse && !(is_near && has_modern_atomics)) return false;
  if (op != AtomicOp::fadd || type == ir::kF64 || has_modern_atomics ||
      target.generation() >= Generation::gfx11) {
    return true;
  }
  // The first chips to add floats flush denormals.
  return trusted || type != ir::kF32 || access.flags.has(AccessFlag::ignore_denormal_mode) ||
         function.flags.has(ir::FunctionFlag::flushes_f32_denormals);
}

}  // namespace wk::amdgpu
