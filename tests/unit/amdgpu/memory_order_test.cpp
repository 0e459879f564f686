// Compares our cache bits, waits and cache operations with llc's for every kind of ordered access.
#include "amdgpu/codegen/memory_order.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "amdgpu/codegen/finish.h"
#include "amdgpu/isa/immediates.h"
#include "amdgpu/isa/parser.h"
#include "amdgpu/isa/syntax.h"
#include "llvm_tools.h"

namespace wk::test {
namespace {

using namespace amdgpu;
using namespace isa;
using Kind = OrderedAccess::Kind;

bool is_valid(Kind kind, Ordering ordering) {
  if (kind == Kind::fence) return ordering >= Ordering::acquire;
  if (ordering == Ordering::acq_rel) return kind != Kind::load && kind != Kind::store;
  return ordering != (kind == Kind::load    ? Ordering::release
                      : kind == Kind::store ? Ordering::acquire
                                            : Ordering::none);
}

std::vector<OrderedAccess> every_access(const Target& target) {
  using enum Ordering;
  std::vector<OrderedAccess> accesses;
  for (const AddressSpace space : {AddressSpace::global, AddressSpace::local, AddressSpace::flat}) {
    if (space == AddressSpace::flat && !target.has(Feature::flat_addressing)) continue;
    for (const Kind kind :
         {Kind::load, Kind::store, Kind::returning_atomic, Kind::atomic, Kind::fence}) {
      if (kind == Kind::fence && space != AddressSpace::global) continue;
      if (kind <= Kind::store) {
        accesses.push_back({.kind = kind, .space = space, .is_volatile = true});
        accesses.push_back({.kind = kind, .space = space, .nontemporal = true});
      }
      for (const Ordering ordering : {monotonic, acquire, release, acq_rel, seq_cst}) {
        if (!is_valid(kind, ordering)) continue;
        for (const Scope scope :
             {Scope::wavefront, Scope::workgroup, Scope::agent, Scope::system}) {
          for (const bool one_space : {false, true})
            accesses.push_back({kind, space, ordering, scope, one_space});
        }
      }
    }
  }
  return accesses;
}

std::string statement_for(const OrderedAccess& access) {
  const std::string_view scope =
      nth_word("singlethread wavefront workgroup agent", static_cast<unsigned>(access.scope));
  const std::string order =
      access.ordering == Ordering::none
          ? ""
          : fmt::format(R"(syncscope("{}{}") {})", scope,
                        !access.one_address_space ? ""
                        : scope.empty()           ? "one-as"
                                                  : "-one-as",
                        nth_word("- unordered monotonic acquire release acq_rel seq_cst",
                                 static_cast<unsigned>(access.ordering)));
  const std::string pointer =
      fmt::format("ptr addrspace({}) %p", static_cast<unsigned>(access.space));
  const char* manner = access.is_volatile ? "volatile" : order.empty() ? "" : "atomic";
  const char* hint = access.nontemporal ? ", !nontemporal !{i32 1}" : "";
  switch (access.kind) {
    case Kind::load:
      return fmt::format("%x = load {} i32, {} {}, align 4{}", manner, pointer, order, hint);
    case Kind::store:
      return fmt::format("store {} i32 %v, {} {}, align 4{}", manner, pointer, order, hint);
    case Kind::fence: return "fence " + order;
    default: return fmt::format("%x = atomicrmw xchg {}, i32 %v {}", pointer, order);
  }
}

// At -O0, llc keeps even the waits that have nothing to wait for.
std::string kernel_for(const OrderedAccess& access, size_t number) {
  const bool has_result = access.kind == Kind::load || access.kind == Kind::returning_atomic;
  return fmt::format(R"(define amdgpu_kernel void @k{0}() {{
  %p = call ptr addrspace({1}) asm sideeffect "", "=v"()
  %v = call i32 asm sideeffect "; BEGIN", "=v"()
  {2}
  call void asm sideeffect "; END", ""()
  call void asm sideeffect "", "v"(i32 {3})
  ret void
}}
)",
                     number, static_cast<unsigned>(access.space), statement_for(access),
                     has_result ? "%x" : "0");
}

// A cache operation or the access itself, with what is waited for since the step before.
struct Step {
  PendingSet done;
  Op op = Op::none;
  uint8_t cache = 0;
};

PendingSet drained_by(const Instruction& wait, Generation generation) {
  using enum Pending;
  switch (wait.op) {
    case Op::p_wait: return PendingSet::from_bits(wait.offset);
    case Op::s_waitcnt_vscnt:
    case Op::s_wait_storecnt: return vector_stores;
    case Op::s_wait_loadcnt: return vector_loads;
    case Op::s_wait_dscnt: return local_accesses;
    case Op::s_wait_kmcnt: return scalar_loads;
    case Op::s_wait_loadcnt_dscnt: return {vector_loads, local_accesses};
    case Op::s_wait_storecnt_dscnt: return {vector_stores, local_accesses};
    case Op::s_waitcnt: {
      const Waitcnt counts = unpack_waitcnt(wait.offset, generation);
      PendingSet set;
      set.set(vector_loads, counts.vm == 0);
      set.set(local_accesses, counts.lgkm == 0);
      return set;
    }
    default: return {};
  }
}

// The access is reduced to its cache bits. The last step is the end.
std::vector<Step> steps_of(const std::vector<Instruction>& code, Generation generation) {
  std::vector<Step> steps(1);
  for (const Instruction& instruction : code) {
    PendingSet& done = steps.back().done;
    done |= drained_by(instruction, generation);
    if (generation < Generation::gfx10 && done.has(Pending::vector_stores))
      done |= Pending::vector_loads;
    const OpInfo& op = info(instruction.op);
    if (!is_vector_memory(op.format) && op.format != Format::ds) continue;
    steps.back().op = op.traits.has(Trait::has_effects) ? instruction.op : Op::none;
    steps.back().cache = instruction.cache;
    steps.emplace_back();
  }
  return steps;
}

std::vector<Instruction> our_code(const OrderedAccess& access, const Target& target) {
  std::vector<Instruction> code;
  append_before(access, target, code);
  if (access.kind != Kind::fence)
    code.push_back({.op = Op::flat_load_b32, .cache = cache_bits(access, target)});
  append_after(access, target, code);
  return code;
}

std::vector<Target> targets() {
  std::vector<Target> all;
  for (const char* name : {"gfx600", "gfx700", "gfx803", "gfx900", "gfx90a", "gfx942", "gfx950",
                           "gfx1010", "gfx1030", "gfx1100", "gfx1201"}) {
    all.push_back(Target::parse(name));
  }
  for (const char* name : {"gfx90a", "gfx942"}) all.push_back(Target::parse(name, "+tgsplit"));
  for (const char* name : {"gfx1030", "gfx1100", "gfx1201"})
    all.push_back(Target::parse(name, "+cumode"));
  return all;
}

class MemoryOrder : public testing::TestWithParam<Target> {};

TEST_P(MemoryOrder, IsAtLeastAsStrongAsLlcs) {
  const Target& target = GetParam();
  const std::vector<OrderedAccess> accesses = every_access(target);
  std::string module;
  for (size_t i = 0; i < accesses.size(); ++i) module += kernel_for(accesses[i], i);
  std::vector<std::string> command = command_for("llc", target);
  command.emplace_back("-O0");
  const ToolResult result = run_llvm(command, module);
  ASSERT_EQ(result.status, 0) << result.errors;

  size_t end = 0;
  for (const OrderedAccess& access : accesses) {
    const size_t begin = result.output.find("; BEGIN", end);
    end = result.output.find("; END", begin);
    const std::string text = result.output.substr(begin, end - begin);
    SCOPED_TRACE(statement_for(access) + '\n' + text);
    const std::vector<Step> theirs =
        steps_of(parse_assembly(text, target, {}), target.generation());
    const std::vector<Step> ours = steps_of(our_code(access, target), target.generation());
    ASSERT_EQ(ours.size(), theirs.size());
    for (size_t i = 0; i < ours.size(); ++i) {
      EXPECT_EQ(ours[i].op, theirs[i].op);
      EXPECT_EQ(ours[i].cache, theirs[i].cache);
      EXPECT_TRUE(ours[i].done.has_all(theirs[i].done)) << "before step " << i;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, MemoryOrder, testing::ValuesIn(targets()), target_test_name);

}  // namespace
}  // namespace wk::test
