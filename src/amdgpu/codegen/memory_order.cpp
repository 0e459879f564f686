#include "amdgpu/codegen/memory_order.h"

#include <algorithm>

#include "amdgpu/codegen/finish.h"

namespace wk::amdgpu {
namespace {

using namespace isa;
using enum Generation;
using Kind = OrderedAccess::Kind;

constexpr PendingSet kVectorAccesses{Pending::vector_loads, Pending::vector_stores};
constexpr uint8_t kNontemporalHint = 1;  // gfx12's TH_LOAD_NT and TH_STORE_NT

bool is_fence(const OrderedAccess& access) { return access.kind == Kind::fence; }
bool is_local(const OrderedAccess& access) {
  return !is_fence(access) &&
         (access.space == AddressSpace::local || access.space == AddressSpace::region);
}
bool is_plain_volatile(const OrderedAccess& access) {
  const bool is_plain = access.kind == Kind::load || access.kind == Kind::store;
  return access.is_volatile && is_plain && access.ordering == Ordering::none && !is_local(access);
}

// No scope is wider than the set of threads that can reach the memory.
Scope scope_of(const OrderedAccess& access) {
  if (access.ordering < Ordering::monotonic) return Scope::single_thread;
  if (is_fence(access)) return access.scope;
  switch (access.space) {
    case AddressSpace::scratch: return Scope::single_thread;
    case AddressSpace::local: return std::min(access.scope, Scope::workgroup);
    case AddressSpace::region: return std::min(access.scope, Scope::agent);
    default: return access.scope;
  }
}

// The scope at which the access orders global memory.
Scope global_scope(const OrderedAccess& access) {
  const bool orders_only_lds = is_fence(access) ? access.space == AddressSpace::local
                                                : is_local(access) && access.one_address_space;
  return orders_only_lds ? Scope::single_thread : scope_of(access);
}

// Whether threads of this scope may sit behind different first-level caches.
bool spans_caches(Scope scope, const Target& target) {
  if (scope != Scope::workgroup) return scope > Scope::workgroup;
  return target.has(Feature::threadgroup_split) ||
         (target.generation() >= gfx10 && !target.has(Feature::cu_mode));
}

// The bits that name a scope, on the processors that have such bits.
uint8_t scope_bits(Scope scope, const Target& target) {
  if (target.generation() >= gfx12) {
    if (!spans_caches(scope, target)) return 0;
    return (scope == Scope::system ? 3 : scope == Scope::agent ? 2 : 1) << kScopeShift;
  }
  return scope == Scope::system      ? kGlc | kSc1
         : scope == Scope::agent     ? kSc1
         : scope == Scope::workgroup ? kGlc
                                     : 0;
}

// The bits that make a load or a store coherent within a scope.
uint8_t coherence_bits(Kind kind, Scope scope, const Target& target) {
  if (target.generation() >= gfx12 || target.has(Feature::scope_cache_bits))
    return scope_bits(scope, target);
  if (kind == Kind::store || !spans_caches(scope, target)) return 0;
  return target.generation() == gfx10 && scope >= Scope::agent ? kGlc | kDlc : kGlc;
}

uint8_t atomic_bits(Scope scope, const Target& target) {
  if (target.generation() >= gfx12) return scope_bits(scope, target);
  return target.has(Feature::scope_cache_bits) && scope == Scope::system ? kSc1 : 0;
}

uint8_t nontemporal_bits(Kind kind, const Target& target) {
  if (target.generation() >= gfx12) return kNontemporalHint;
  if (target.has(Feature::scope_cache_bits)) return kSlc;
  const bool wants_glc = kind == Kind::store || target.generation() < gfx10;
  return kSlc | (wants_glc ? kGlc : 0) | (target.generation() == gfx11 ? kDlc : 0);
}

// The earlier accesses that must be done for the ordering to hold.
PendingSet ordered_accesses(const OrderedAccess& access, const Target& target) {
  PendingSet accesses;
  // From gfx10 on, even one CU's accesses may pass each other on their way to its cache.
  const bool may_pass = target.generation() >= gfx10 && releases(access.ordering);
  const Scope scope = global_scope(access);
  if (spans_caches(scope, target) || (scope == Scope::workgroup && may_pass))
    accesses |= kVectorAccesses;
  // All waves see LDS accesses in one order, so they matter only against other address spaces.
  if (scope_of(access) >= Scope::workgroup && !access.one_address_space) {
    accesses |= Pending::local_accesses;
    if (target.generation() < gfx12) accesses |= Pending::scalar_loads;
  }
  return accesses;
}

// What the access itself counts as.
PendingSet own_accesses(const OrderedAccess& access) {
  if (is_fence(access)) return {};
  if (is_local(access)) return Pending::local_accesses;
  const bool returns = access.kind == Kind::load || access.kind == Kind::returning_atomic;
  PendingSet accesses = returns ? Pending::vector_loads : Pending::vector_stores;
  accesses.set(Pending::local_accesses, access.space == AddressSpace::flat);
  return accesses;
}

void wait_for(PendingSet accesses, std::vector<Instruction>& code) {
  if (!accesses.empty()) code.push_back({.op = Op::p_wait, .offset = accesses.bits()});
}

void write_back(Scope scope, const Target& target, std::vector<Instruction>& code) {
  if (target.has(Feature::scope_cache_bits)) {
    if (scope >= Scope::agent)
      code.push_back({.op = Op::buffer_wbl2, .cache = scope_bits(scope, target)});
  } else if (scope == Scope::system && target.has(Feature::l2_writeback)) {
    code.push_back({Op::buffer_wbl2});
  } else if (scope == Scope::system && target.generation() >= gfx12) {
    code.push_back({.op = Op::global_wb, .cache = scope_bits(scope, target)});
  }
}

// The outer cache goes first, or it could refill the inner one with stale lines.
void invalidate(Scope scope, const Target& target, std::vector<Instruction>& code) {
  if (!spans_caches(scope, target)) return;
  if (target.generation() >= gfx12 || target.has(Feature::scope_cache_bits)) {
    const Op op = target.generation() >= gfx12 ? Op::global_inv : Op::buffer_inv;
    code.push_back({.op = op, .cache = scope_bits(scope, target)});
  } else if (target.generation() >= gfx10) {
    if (scope >= Scope::agent) code.push_back({Op::buffer_gl1_inv});
    code.push_back({Op::buffer_gl0_inv});
  } else {
    if (scope == Scope::system && target.has(Feature::l2_writeback))
      code.push_back({Op::buffer_invl2});
    code.push_back({target.generation() == gfx6 ? Op::buffer_wbinvl1 : Op::buffer_wbinvl1_vol});
  }
}

}  // namespace

uint8_t cache_bits(const OrderedAccess& access, const Target& target) {
  if (is_fence(access) || is_local(access)) return 0;
  if (access.kind == Kind::atomic || access.kind == Kind::returning_atomic) {
    return atomic_bits(scope_of(access), target) |
           (access.kind == Kind::returning_atomic ? kGlc : 0);
  }
  if (is_plain_volatile(access)) {
    return coherence_bits(access.kind, Scope::system, target) |
           (target.generation() == gfx11 ? kDlc : 0);
  }
  if (access.ordering != Ordering::none)
    return coherence_bits(access.kind, scope_of(access), target);
  return access.nontemporal ? nontemporal_bits(access.kind, target) : 0;
}

void append_before(const OrderedAccess& access, const Target& target,
                   std::vector<Instruction>& code) {
  // On gfx12 a store at system scope could overtake earlier accesses.
  if (is_plain_volatile(access) && access.kind == Kind::store && target.generation() >= gfx12) {
    wait_for(kVectorAccesses | Pending::scalar_loads, code);
  }
  if (releases(access.ordering) && access.kind != Kind::load)
    write_back(global_scope(access), target, code);
  if (releases(access.ordering) || is_fence(access))
    wait_for(ordered_accesses(access, target), code);
}

void append_after(const OrderedAccess& access, const Target& target,
                  std::vector<Instruction>& code) {
  if (is_plain_volatile(access)) wait_for(own_accesses(access) & kVectorAccesses, code);
  if (!acquires(access.ordering) || access.kind == Kind::store) return;
  wait_for(own_accesses(access) & ordered_accesses(access, target), code);
  invalidate(global_scope(access), target, code);
}

}  // namespace wk::amdgpu
