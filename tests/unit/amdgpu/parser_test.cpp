#include "amdgpu/isa/parser.h"

#include <gtest/gtest.h>

#include "amdgpu/isa/codec.h"
#include "llvm_tools.h"

namespace wk::test {
namespace {

using namespace isa;

void expect_same_as_llvm_mc(std::string_view id, const std::vector<std::string>& lines) {
  const Target target = Target::parse(id);
  const auto expected = assemble_lines(lines, target);
  for (size_t i = 0; i < lines.size(); ++i) {
    std::vector<uint32_t> words;
    encode(parse_assembly(lines[i], target, {}), target, words);
    EXPECT_EQ(words, expected[i]) << lines[i];
  }
}

std::string error_for(std::string_view id, std::string_view text) {
  try {
    parse_assembly(text, Target::parse(id), {7});
  } catch (const Error& error) {
    EXPECT_EQ(error.kind, Error::Kind::input);
    EXPECT_EQ(error.location.offset, 7);
    return error.text;
  }
  return "no error";
}

TEST(Parser, ReadsWhatPeopleWrite) {
  expect_same_as_llvm_mc("gfx900", {"v_add_f32 v0, 1.0, v1",
                                    "v_add_f32 v0, v1, s2",
                                    "v_add_f32 v0,-v1,abs(v2) clamp div:2",
                                    "v_mul_f32 v0, 3.25, v1",
                                    "v_mul_f16 v0, -3.25, v1",
                                    "v_add_f64 v[0:1], v[2:3], 0.15915494309189532",
                                    "v_rcp_f64 v[0:1], 1.5",
                                    "v_mov_b32 v0, -17",
                                    "v_mov_b32 v[3], 0x3f800000",
                                    "s_mov_b64 exec, -1",
                                    "s_movk_i32 s0, 0xffff",
                                    "s_waitcnt vmcnt(0) & lgkmcnt(3)",
                                    "s_waitcnt 0",
                                    "s_getreg_b32 s1, hwreg(HW_REG_MODE, 4, 2)",
                                    "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0",
                                    "v_mov_b32_dpp v0, v1 row_bcast:31 row_mask:0xc",
                                    "v_or_b32 v0, v1, v2 src1_sel:BYTE_3",
                                    "v_pk_add_f16 v0, v1, v2 op_sel:[1,0] neg_hi:[0,1]",
                                    "s_load_dword s0, s[2:3], 16 glc",
                                    "global_atomic_add v0, v[2:3], v4, off offset:-8 glc",
                                    "ds_read2_b32 v[0:1], v2 offset1:3",
                                    "v_add_u32 v0, v1, v2"});
  expect_same_as_llvm_mc(
      "gfx1100", {"global_load_dword v0, v[2:3], off", "v_add_f16 v200.l, v1.l, v2.l",
                  "v_add_f16 v0.h, v1.l, v2.h", "v_cmp_lt_f32 s3, v0, v1",
                  "s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(SALU_CYCLE_1)",
                  "v_add_f32 v0, v1, v2 clamp quad_perm:[1,0,3,2]",
                  "v_dual_mov_b32 v0, 5 :: v_dual_add_f32 v1, v2, v3"});
}

TEST(Parser, SkipsCommentsAndBlankLines) {
  const auto code = parse_assembly("; s_bad\n\n\ts_nop 1 // x\n/* a\nb */ s_nop 2 ; y\n# z",
                                   Target::parse("gfx900"), {});
  ASSERT_EQ(code.size(), 2);
  EXPECT_EQ(code[1].offset, 2);
}

TEST(Parser, SaysWhatIsWrong) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"loop: s_nop 0", "labels are not supported"},
           {"s_cbranch_scc1 3", "branches are not supported"},
           {".long 0", "directives are not supported"},
           {"v_frobnicate v0", "no compute instruction"},
           {"s_delay_alu 0", "gfx90a has no instruction 's_delay_alu'"},
           {"v_mov_b32 v0", "an operand is missing"},
           {"v_mov_b32 v0, v1, v2", "'v2' is not expected"},
           {"v_mov_b32 v256, 0", "256 is not between 0 and 255"},
           {"v_mov_b32 v0, 1+2", "not an integer"},
           {"v_mov_b32 v0, 0x100000000", "does not fit in 32 bits"},
           {"v_rcp_f64 v[0:1], 0.1", "does not fit in a 32-bit literal"},
           {"v_rcp_f64 v0, v[2:3]", "1 registers where 2 are needed"},
           {"v_rcp_f64 v[1:2], v[2:3]", "multiple of 2"},
           {"v_fma_f32 v0, s1, s2, v3", "may read 1"},
           {"v_add_f32_e32 v0, v1, s2", "no encoding"},
           {"s_mov_b32 s0, v1", "no encoding"},
           {"s_mov_b32 s0, -s1", "no encoding"},
           {"global_load_dword v0, v[2:3], off offset:4096", "no encoding"},
           {"buffer_load_dword v0, v1, s[4:7], 0", "no encoding"},
           {"s_waitcnt vmcnt(64)", "64 is not between 0 and 63"},
       }) {
    const std::string error = error_for("gfx90a", text);
    EXPECT_NE(error.find(message), std::string::npos) << text << ": " << error;
  }
  EXPECT_NE(error_for("gfx1100", "v_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, v6").find("together"),
            std::string::npos);
}

}  // namespace
}  // namespace wk::test
