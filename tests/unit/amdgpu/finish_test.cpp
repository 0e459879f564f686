// Each case is a function as finish_code() should leave it. Lines that start with "+" are inserted,
// and those with "-" removed. "N:" starts block N, and a branch names its block by that number.
#include "amdgpu/codegen/finish.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "amdgpu/isa/codec.h"
#include "amdgpu/isa/parser.h"
#include "support/strings.h"

namespace wk::test {
namespace {

using namespace amdgpu;
using namespace isa;

void add_line(std::string_view line, const Target& target, Code& code) {
  std::string_view rest = line;
  const std::string_view name = take_until(rest, " ");
  const auto number = [&] { return std::stoi(std::string(rest)); };
  if (name.ends_with(':')) {
    code.block_starts.push_back(code.instructions.size());
  } else if (name == "p_wait") {
    code.instructions.push_back(
        {.op = Op::p_wait,
         .offset = PendingSet(rest == "stores" ? Pending::vector_stores : Pending::local_accesses)
                       .bits()});
  } else if (name == "p_barrier") {
    code.instructions.push_back({Op::p_barrier});
  } else if (name == "return") {
    code.instructions.push_back({.op = Op::s_setpc_b64, .src = {Operand::sgpr(30, 2)}});
  } else if (name.find("branch") != std::string_view::npos) {
    code.instructions.push_back(
        {.op = find_opcode(name, target), .src = {Operand::label(number())}});
  } else {
    for (const Instruction& instruction : parse_assembly(line, target, {}))
      code.instructions.push_back(instruction);
  }
}

// Leaves out the lines that start with `skipped`.
Code read_code(std::string_view text, char skipped, const Target& target) {
  Code code{.block_starts = {0}};
  while (!text.empty()) {
    std::string_view line = trimmed(take_until(text, "\n"));
    if (line.empty() || line[0] == skipped) continue;
    if (!unwrap(line, "+")) unwrap(line, "-");
    add_line(trimmed(line), target, code);
  }
  return code;
}

enum class Hints : uint8_t { ignore, compare };

std::string text_of(const Code& code, const Target& target, Hints hints) {
  std::string text;
  for (size_t index = 0; index < code.instructions.size();) {
    if (index > 0 && std::ranges::count(code.block_starts, index) > 0) text += "label:\n";
    const Op op = code.instructions[index].op;
    std::string line;
    index += print(std::span(code.instructions).subspan(index), target, line);
    if (hints == Hints::compare || (op != Op::s_delay_alu && op != Op::s_clause))
      text += line + '\n';
  }
  return text;
}

void expect(const Target& target, std::string_view text, Hints hints = Hints::ignore) {
  Code code = read_code(text, '+', target);
  finish_code(code, target, text.find("return") == std::string_view::npos);
  EXPECT_EQ(text_of(code, target, hints), text_of(read_code(text, '-', target), target, hints));
}

void expect(std::string_view id, std::string_view text, Hints hints = Hints::ignore) {
  expect(Target::parse(id), text, hints);
}

TEST(Waits, CountLoadsThatReturnInOrder) {
  expect("gfx1030", R"(
      global_load_dword v2, v[0:1], off
      global_load_dword v3, v[0:1], off
      global_store_dword v[0:1], v4, off
      global_load_dword v3, v[0:1], off
    + s_waitcnt vmcnt(2)
      v_not_b32 v5, v2
    + s_waitcnt vmcnt(0)
      v_mov_b32 v3, 0)");
}

TEST(Waits, AreForZeroWhileOrderIsUnknown) {
  expect("gfx900:xnack-", R"(
      ds_read_b32 v1, v0
      s_load_dword s4, s[0:1], 0
      ds_read_b32 v2, v0
    + s_waitcnt lgkmcnt(0)
      v_not_b32 v1, v1
      flat_load_dword v2, v[0:1]
      flat_load_dword v3, v[0:1]
    + s_waitcnt vmcnt(0) lgkmcnt(0)
      v_not_b32 v2, v2)");
}

TEST(Waits, HoldOnTheShortestPath) {
  expect("gfx1030", R"(
      global_load_dword v2, v[0:1], off
      global_load_dword v3, v[0:1], off
      s_cbranch_scc0 2
    1:
      global_load_dword v4, v[0:1], off
    2:
    + s_waitcnt vmcnt(1)
      v_not_b32 v2, v2)");
}

TEST(Waits, FollowBackEdges) {
  expect("gfx1201", R"(
      s_nop 0
    1:
    + s_wait_loadcnt_dscnt 0x1
      v_add_f32 v5, v2, v3
      ds_load_b32 v3, v0
    + s_wait_dscnt 1
      ds_load_b32 v4, v4
      global_load_b32 v2, v[0:1], off
      s_cbranch_scc0 1)");
}

TEST(Waits, OnRequestVanishOrMerge) {
  expect("gfx90a", R"(
    - p_wait stores
      global_store_dword v[0:1], v2, off
      ds_read_b32 v3, v0
    - p_wait stores
    + s_waitcnt vmcnt(0) lgkmcnt(0)
      v_not_b32 v3, v3
      ds_write_b32 v0, v1
    - p_wait local
    + s_waitcnt lgkmcnt(0)
    - p_barrier
    + s_barrier)");
}

TEST(Waits, DrainBeforeAnOldBarrier) {
  expect(
      "gfx803",
      "flat_store_dword v[0:1], v2 \n+ s_waitcnt vmcnt(0) lgkmcnt(0) \n- p_barrier \n+ s_barrier");
  expect("gfx1201",
         "ds_store_b32 v0, v1 \n- p_barrier \n+ s_barrier_signal -1 \n+ s_barrier_wait -1");
}

TEST(Waits, GuardStoreDataAndVcczOnGfx6) {
  expect("tahiti", R"(
      buffer_store_dword v2, off, s[4:7], 0
    + s_waitcnt expcnt(0)
      v_mov_b32 v2, 0
      s_load_dword s8, s[0:1], 0
      v_cmp_eq_u32 vcc, v0, v1
    + s_waitcnt lgkmcnt(0)
    + s_mov_b64 vcc, vcc
      s_cbranch_vccz 0)");
}

TEST(Waits, BoundAFunction) {
  expect("gfx1030", R"(
    + s_waitcnt 0
    1:
    - p_wait stores
    + s_waitcnt_vscnt null, 0
      global_load_dword v0, v[0:1], off
    + s_waitcnt vmcnt(0)
      return)");
}

TEST(WaitStates, CountWhatLiesBetween) {
  expect("gfx900", R"(
      v_readfirstlane_b32 s4, v0
      s_mov_b32 s9, 0
    + s_nop 3
      global_load_dword v1, v0, s[4:5]
      v_not_b32 v2, v0
    + s_nop 1
      v_mov_b32 v3, v2 row_shr:1
      v_cmp_eq_u32 vcc, v0, v2
    + s_nop 3
      v_div_fmas_f32 v4, v0, v0, v0
      global_store_dwordx4 v[8:9], v[4:7], off
    + s_nop 0
      v_mov_b32 v5, 0)");
}

TEST(WaitStates, FollowBackEdges) {
  expect("gfx942", R"(
      s_nop 0
    1:
    + s_nop 0
      v_cndmask_b32 v0, v0, v1, vcc
      v_rcp_f32 v1, v0
    + s_nop 0
      v_cmp_eq_u32 vcc, v0, v1
      s_cbranch_scc0 1)");
}

TEST(WaitStates, LetMatrixSumsChain) {
  expect("gfx942", R"(
      v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]
      v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]
    + s_nop 8
      v_mfma_f32_16x16x16_f16 a[16:19], v[0:1], v[2:3], a[4:7]
    + s_nop 6
      v_accvgpr_read_b32 v0, a17)");
}

TEST(WaitStates, EndAClauseThatCannotBeReplayed) {
  constexpr std::string_view kFirst = "s_load_dword s4, s[0:1], 0\n";
  expect("gfx900", std::string(kFirst) + "+ s_nop 0 \n s_load_dword s0, s[2:3], 0");
  expect("gfx900:xnack-", std::string(kFirst) + "s_load_dword s0, s[2:3], 0");
}

TEST(ShiftAmounts, LeaveTheLastRegisterOfABlock) {
  expect("gfx90a", R"(
    + v_swap_b32 v7, v5
    - v_lshlrev_b64 v[0:1], v7, v[2:3]
    + v_lshlrev_b64 v[0:1], v5, v[2:3]
    + v_swap_b32 v7, v5
    1:
      s_endpgm)");
  expect("gfx90a", "v_lshlrev_b64 v[8:9], v7, v[2:3]");
}

TEST(Interlocks, OfGfx10) {
  expect("gfx1010:xnack-", R"(
      global_store_dword v0, v1, s[4:5]
    + s_waitcnt_depctr vm_vsrc(0)
      s_mov_b32 s4, 0
      s_load_dword s8, s[0:1], 0
    + s_mov_b32 null, 0
      v_readfirstlane_b32 s0, v0
      s_mov_b32 s9, exec_lo
    + s_waitcnt_depctr sa_sdst(0)
      v_cmpx_eq_u32 v0, v1
    + v_mov_b32 v1, v1
      v_permlane16_b32 v2, v1, s2, s3
      s_cbranch_scc0 1
    1:
    + s_waitcnt_vscnt null, 0
      ds_write_b32 v0, v1)");
}

TEST(Interlocks, WaitForATranscendentalOnlyWhileItIsRecent) {
  const std::string start = "v_rcp_f32 v1, v0\n v_nop\n v_nop\n v_nop\n v_nop\n v_nop\n";
  expect("gfx1100", start + "+ s_waitcnt_depctr va_vdst(0) \n v_not_b32 v2, v1");
  expect("gfx1100", start + "v_nop \n v_not_b32 v2, v1");
  expect("gfx1150", start + "v_not_b32 v2, v1");
}

TEST(Interlocks, OfGfx11InWave64) {
  expect(Target::parse("gfx1100", "+wavefrontsize64"), R"(
      v_cndmask_b32 v0, v1, v2, s[4:5]
      s_mov_b64 s[4:5], 1
    + s_waitcnt_depctr sa_sdst(0)
      s_mov_b64 exec, s[4:5]
      v_not_b32 v3, v1
    + s_waitcnt_depctr va_vdst(0)
      v_add_f32 v4, v0, v3)");
}

TEST(Interlocks, SeparateDependentWmmas) {
  expect("gfx1100", R"(
      v_wmma_f16_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]
      v_wmma_f16_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]
    + v_nop
      v_wmma_f16_16x16x16_f16 v[24:31], v[16:23], v[8:15], v[24:31])");
}

TEST(Interlocks, KeepASymbolsDistance) {
  const Target target = Target::parse("gfx1201");
  Code code =
      read_code("v_not_b32 v0, s4 \n s_getpc_b64 s[4:5] \n s_add_u32 s4, s4, 1000", '+', target);
  code.instructions[2].src[1] = Operand::make(Operand::Kind::symbol, 0);
  code.references = {{Reference::Kind::rel32_lo, 0, 4}};
  finish_code(code, target, true);
  ASSERT_EQ(code.instructions.size(), 4);
  EXPECT_EQ(code.instructions[2].op, Op::s_waitcnt_depctr);
  EXPECT_EQ(code.references[code.instructions[3].src[1].value].addend, 8);
}

TEST(DualIssue, CommutesAndReachesPastOthers) {
  expect("gfx1100", R"(
    - v_and_b32 v8, v0, v1
    + v_dual_subrev_f32 v9, v2, v4 :: v_dual_and_b32 v8, v0, v1
      v_not_b32 v10, v8
    - v_sub_f32 v9, v4, v2)");
}

TEST(DualIssue, SinksToAPartnerThatCannotRise) {
  expect("gfx1100", R"(
    - v_mov_b32 v8, v0
      v_not_b32 v1, v2
    - v_mov_b32 v9, v1
    + v_dual_mov_b32 v8, v0 :: v_dual_mov_b32 v9, v1)");
}

TEST(DualIssue, LeavesConflictsAlone) {
  expect("gfx1100", "v_mov_b32 v8, v0 \n v_mov_b32 v10, v1");
  expect("gfx1100", "v_mov_b32 v8, v0 \n v_mov_b32 v9, v4");
  expect("gfx1100", "v_mov_b32 v8, v1 \n v_mov_b32 v9, v8");
  expect("gfx1100", "v_mov_b32 v8, 1000 \n v_mov_b32 v9, 2000");
  expect("gfx1100", "v_mov_b32 v8, v0 \n s_mov_b32 exec_lo, s0 \n v_mov_b32 v9, v1");
  expect("gfx1100", "v_mov_b32 v8, v0 \n 1: \n v_mov_b32 v9, v1");
  expect("gfx1100", "v_mov_b32 v8, v0 \n v_not_b32 v1, v8 \n v_mov_b32 v9, v1");
}

TEST(Hints, GroupLoadsAndAnnounceDependencies) {
  expect("gfx1100", R"(
    + s_clause 1
      global_load_b32 v8, v[0:1], off
      global_load_b32 v9, v[0:1], off
      v_not_b32 v2, v0
      v_not_b32 v3, v0
    + s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_1)
      v_not_b32 v4, v2
      v_not_b32 v5, v4)",
         Hints::compare);
}

}  // namespace
}  // namespace wk::test
