#include "ir/link.h"

#include <gtest/gtest.h>

#include "ir/verify.h"
#include "llvm/reader.h"
#include "llvm/writer.h"

namespace wk::ir {
namespace {

Module parse(std::string_view text) { return llvm::read_text(Source("test.ll", text)); }

std::string verified_text(const Module& module) {
  verify(module);
  return llvm::write_text(module);
}

bool has(const std::string& text, std::string_view part) { return text.find(part) != text.npos; }

constexpr const char* kLibrary = R"(
  @table = internal constant { i8, ptr } { i8 7, ptr @helper }
  @state = global i32 3
  declare i32 @elsewhere({ i32, i64 })
  define internal i32 @helper() {
    %x = call i32 asm "nop", "=r"()
    %y = call i32 @elsewhere({ i32, i64 } zeroinitializer)
    ret i32 %y
  }
  define i32 @wanted(i1 %c) {
  entry:
    br i1 %c, label %read, label %end
  read:
    store ptr @table, ptr @state
    br label %end
  end:
    %r = phi i32 [ 1, %entry ], [ 2, %read ]
    ret i32 %r
  }
  define void @unwanted() { ret void })";

TEST(Link, CopiesOnlyWhatIsReachedAndRenamesInternals) {
  for (const std::string triple : {"x86_64-pc-linux-gnu", "amdgcn-amd-amdhsa"}) {
    Module module = parse("target triple = \"" + triple + R"("
      @helper = global [2 x i16] zeroinitializer
      @state = internal global i8 1
      declare i32 @wanted(i1))");
    link(module, parse(kLibrary));
    const std::string text = verified_text(module);
    EXPECT_TRUE(has(text, "define internal i32 @wanted(")) << text;
    EXPECT_TRUE(has(text, "define internal i32 @helper.")) << text;
    EXPECT_TRUE(has(text, "@state = global i32 3")) << text;
    EXPECT_TRUE(has(text, "@state.1 = internal global i8 1")) << text;
    EXPECT_TRUE(has(text, "declare i32 @elsewhere({ i32, i64 }")) << text;
    EXPECT_TRUE(has(text, "asm \"nop\"")) << text;
    EXPECT_FALSE(has(text, "unwanted")) << text;
  }
}

TEST(Link, RefusesAnotherTypeOrLayout) {
  Module wrong_type = parse("declare i64 @wanted(i1)");
  EXPECT_THROW(link(wrong_type, parse(kLibrary)), Error);
  Module wrong_layout = parse("target datalayout = \"e-i64:32\" declare i32 @wanted(i1)");
  EXPECT_THROW(link(wrong_layout, parse(kLibrary)), Error);
}

TEST(Extract, StopsAtGlobalsThatLoseTheirDefinitions) {
  const Module library = parse(kLibrary);
  const GlobalId roots[] = {as_library(library)->find("wanted")};
  const Module part =
      extract(library, roots, [](const Global& global) { return global.name != "helper"; });
  const std::string text = verified_text(part);
  EXPECT_EQ(part.globals[GlobalId{0}].name, "wanted");
  EXPECT_TRUE(has(text, "declare i32 @helper(")) << text;
  EXPECT_TRUE(has(text, "@table = internal constant")) << text;
  EXPECT_FALSE(has(text, "elsewhere")) << text;
}

}  // namespace
}  // namespace wk::ir
