#include "target/target.h"

#include <elf.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstring>
#include <regex>

#include "llvm_tools.h"
#include "support/error.h"

namespace wk::test {
namespace {

TEST(Target, ElfFlagsAreLlvms) {
  for (const Processor& processor : processors()) {
    const Target target = Target::parse(processor.name);
    std::vector<std::string> command = command_for("llvm-mc", target);
    command.emplace_back("-filetype=obj");
    const std::string object = run_llvm(command, "").output;
    Elf64_Ehdr header{};
    ASSERT_GE(object.size(), sizeof header) << target.name();
    std::memcpy(&header, object.data(), sizeof header);
    EXPECT_EQ(target.elf_flags(), header.e_flags) << target.name();
    EXPECT_EQ(Target::from_elf_flags(header.e_flags, target.wave_size()).id(), target.id());
  }
}

TEST(Target, OccupancyIsLlcs) {
  constexpr std::array<std::array<unsigned, 4>, 6> kCases{{{20, 10, 0, 64},
                                                           {65, 30, 0, 256},
                                                           {97, 10, 0, 128},
                                                           {200, 10, 0, 64},
                                                           {8, 82, 0, 256},
                                                           {8, 10, 20480, 256}}};
  std::string module;
  for (const auto& [vgprs, sgprs, lds, group] : kCases) {
    module += fmt::format(R"(@lds{0} = addrspace(3) global [{3} x i8] poison
define amdgpu_kernel void @k{0}() "amdgpu-flat-work-group-size"="{4},{4}" {{
  call void asm sideeffect "", "s,~{{v{1}}},~{{s{2}}}"(ptr addrspace(3) {5})
  ret void
}}
)",
                          module.size(), vgprs - 1, sgprs - 1, std::max(lds, 1U), group,
                          lds > 0 ? fmt::format("@lds{}", module.size()) : "null");
  }
  const std::regex report(R"(TotalNumSgprs: (\d+)[^@]*?Occupancy: (\d+))");
  for (const Target& target : representative_targets()) {
    const std::string text = run_llvm(command_for("llc", target), module).output;
    std::sregex_iterator match(text.begin(), text.end(), report);
    for (const auto& [vgprs, sgprs, lds, group] : kCases) {
      ASSERT_NE(match, std::sregex_iterator());
      EXPECT_EQ(target.occupancy(vgprs, std::stoi((*match)[1]), lds, group), std::stoi((*match)[2]))
          << target.name() << " in wave" << target.wave_size() << " with " << vgprs << ", " << sgprs
          << ", " << lds;
      ++match;
    }
  }
}

TEST(Target, ReadsIdsAndFeatures) {
  EXPECT_EQ(Target::parse("tonga").name(), "gfx802");
  EXPECT_EQ(Target::parse("gfx90a:xnack-", "+sramecc").id(), "gfx90a:sramecc+:xnack-");
  EXPECT_FALSE(Target::parse("gfx90a:xnack-").has(Feature::xnack));
  EXPECT_TRUE(Target::parse("fiji").has(Feature::flat_for_global));
  EXPECT_FALSE(Target::parse("fiji", "-flat-for-global,-promote-alloca,+dl-insts")
                   .has(Feature::flat_for_global));
  EXPECT_FALSE(Target::parse("tahiti", "+flat-for-global").has(Feature::flat_for_global));
  const Target wide = Target::parse("gfx1100", "+wavefrontsize64,-wavefrontsize32");
  EXPECT_EQ(wide.wave_size(), 64);
  EXPECT_FALSE(wide.has(Feature::dual_issue));
}

TEST(Target, RefusesWhatItDoesNotKnow) {
  EXPECT_THROW(Target::parse("gfx9000"), Error);
  EXPECT_THROW(Target::parse("gfx90a:xnack"), Error);
  EXPECT_THROW(Target::parse("gfx1100:xnack+"), Error);
  EXPECT_THROW(Target::parse("gfx900", "+wavefrontsize32"), Error);
  EXPECT_THROW(Target::parse("gfx900", "+fp32-denormals"), Error);
  EXPECT_THROW(Target::from_elf_flags(0xff, 64), Error);
}

}  // namespace
}  // namespace wk::test
