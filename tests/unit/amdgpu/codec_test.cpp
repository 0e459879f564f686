#include "amdgpu/isa/codec.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "amdgpu/isa/parser.h"
#include "llvm_tools.h"
#include "samples.h"
#include "support/error.h"
#include "support/files.h"

namespace wk::test {
namespace {

using namespace isa;

std::string text_of(const Sample& sample, const Target& target) {
  std::string text;
  print(sample, target, text);
  return text;
}

std::vector<uint32_t> words_of(const Sample& sample, const Target& target) {
  std::vector<uint32_t> words;
  encode(sample, target, words);
  return words;
}

std::string hex(const std::vector<uint32_t>& words) {
  return fmt::format("{:08x}", fmt::join(words, " "));
}

bool same(const Instruction& a, const Instruction& b) {
  return a.op == b.op && a.encoding == b.encoding && a.cache == b.cache && a.flags == b.flags &&
         a.offset == b.offset && a.dst == b.dst && a.src == b.src;
}

// Returns the lines that llvm-mc refuses. Those that it takes must give our words.
std::vector<std::string> compare_with_llvm_mc(const std::vector<Sample>& samples,
                                              const Target& target) {
  std::vector<std::string> lines;
  lines.reserve(samples.size());
  for (const Sample& sample : samples) lines.push_back(text_of(sample, target));
  const auto expected = assemble_lines(lines, target);
  std::vector<std::string> refused;
  for (size_t i = 0; i < samples.size(); ++i) {
    if (expected[i].empty()) {
      refused.push_back(lines[i]);
    } else {
      EXPECT_EQ(hex(words_of(samples[i], target)), hex(expected[i])) << lines[i];
    }
  }
  return refused;
}

class Codec : public testing::TestWithParam<Target> {
 protected:
  static std::vector<Sample> valid_samples() {
    std::vector<Sample> samples = sample_of_every_opcode(GetParam());
    for (const Sample& sample : sample_of_every_encoding(GetParam())) samples.push_back(sample);
    return samples;
  }
};

TEST_P(Codec, DecodingUndoesEncoding) {
  for (const Sample& sample : valid_samples()) {
    const std::vector<uint32_t> words = words_of(sample, GetParam());
    const Decoded decoded = decode(words, GetParam());
    EXPECT_EQ(decoded.dwords, words.size()) << text_of(sample, GetParam());
    EXPECT_TRUE(same(decoded.instruction, sample[0])) << text_of(sample, GetParam());
    EXPECT_TRUE(sample.size() == 1 || same(decoded.dual_y, sample[1]))
        << text_of(sample, GetParam());
    EXPECT_EQ(decode(std::span(words).first(words.size() - 1), GetParam()).dwords, 0);
  }
}

TEST_P(Codec, LlvmMcAgreesOnEveryOpcodeAndEncoding) {
  for (const std::string& line : compare_with_llvm_mc(valid_samples(), GetParam())) {
    // On gfx12 it knows the opcodes that exist only for register halves, but not by default.
    if (GetParam().has(Feature::register_halves) || line.find(".l") == std::string::npos) {
      ADD_FAILURE() << "llvm-mc refuses " << line;
    }
  }
}

TEST_P(Codec, LlvmMcAgreesOnRandomOperandsAndModifiers) {
  std::vector<Sample> mutants = mutate(sample_of_every_opcode(GetParam()), 6, GetParam());
  for (const Sample& sample : mutate(sample_of_every_encoding(GetParam()), 40, GetParam()))
    mutants.push_back(sample);
  EXPECT_LT(compare_with_llvm_mc(mutants, GetParam()).size(), mutants.size() / 2);
}

constexpr std::string_view kVariedKernel = R"(
@shared = addrspace(3) global [64 x double] poison
define amdgpu_kernel void @k(ptr addrspace(1) %p, i64 %n, <2 x half> %h, float %f) {
  %private = alloca [99 x i16], addrspace(5)
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr double, ptr addrspace(3) @shared, i32 %i
  %slot = getelementptr i16, ptr addrspace(5) %private, i32 %i
  %mine = getelementptr i64, ptr addrspace(1) %p, i32 %i
  br label %loop
loop:
  %old = atomicrmw add ptr addrspace(1) %mine, i64 %n seq_cst
  %quotient = sdiv i64 %n, %old
  %real = sitofp i64 %quotient to double
  %root = call double @llvm.sqrt.f64(double %real)
  store volatile double %root, ptr addrspace(3) %cell
  %halves = load volatile <2 x half>, ptr addrspace(1) %mine
  %ratio = fdiv <2 x half> %halves, %h
  store volatile <2 x half> %ratio, ptr addrspace(5) %slot
  %short = load volatile i16, ptr addrspace(5) %slot
  %angle = uitofp i16 %short to float
  %power = call float @llvm.exp.f32(float %angle)
  %again = fcmp olt float %power, %f
  br i1 %again, label %loop, label %done
done:
  ret void
})";

// The kernel above, and a sample of the corpus if WAVEKILN_CORPUS names its folder.
std::vector<std::string> modules_for(const Target& target) {
  namespace fs = std::filesystem;
  constexpr unsigned kEvery = 20;
  std::vector<std::string> modules{std::string(kVariedKernel)};
  const char* corpus = std::getenv("WAVEKILN_CORPUS");
  if (corpus == nullptr || !fs::is_directory(fs::path(corpus) / target.name())) return modules;
  if (target.wave_size() != Target::parse(target.name()).wave_size()) return modules;
  unsigned count = 0;
  for (const auto& entry : fs::recursive_directory_iterator(fs::path(corpus) / target.name())) {
    const fs::path& path = entry.path();
    if (path.extension() == ".ll" && ++count % kEvery == 0) modules.push_back(read_file(path));
  }
  return modules;
}

TEST_P(Codec, LlcsCodeSurvivesDecoding) {
  std::vector<std::string> llc = command_for("llc", GetParam());
  llc.emplace_back("-filetype=obj");
  std::vector<Sample> samples;
  for (const std::string& module : modules_for(GetParam())) {
    const std::string object = run_llvm(llc, module).output;
    const std::string text =
        run_llvm({"llvm-objcopy", "-Obinary", "-j.text", "INPUT", "OUTPUT"}, object).output;
    std::span words(reinterpret_cast<const uint32_t*>(text.data()), text.size() / 4);
    while (!words.empty()) {
      const Decoded decoded = decode(words, GetParam());
      ASSERT_NE(decoded.dwords, 0) << hex({words[0]});
      samples.push_back({decoded.instruction, decoded.dual_y});
      const bool has_ignored_bits =
          decoded.instruction.op == Op::buffer_wbl2 && !GetParam().has(Feature::scope_cache_bits);
      EXPECT_TRUE(has_ignored_bits || std::ranges::equal(words_of(samples.back(), GetParam()),
                                                         words.first(decoded.dwords)))
          << text_of(samples.back(), GetParam());
      words = words.subspan(decoded.dwords);
    }
  }
  EXPECT_GT(samples.size(), 200);
  EXPECT_EQ(compare_with_llvm_mc(samples, GetParam()), std::vector<std::string>());
}

// The parser refuses branches, and the mutants that break a rule of the hardware.
TEST_P(Codec, ParsingUndoesPrinting) {
  const auto check = [](const Sample& sample) {
    const std::string text = text_of(sample, GetParam());
    EXPECT_EQ(hex(words_of(parse_assembly(text, GetParam(), {}), GetParam())),
              hex(words_of(sample, GetParam())))
        << text;
  };
  for (const Sample& sample : valid_samples()) {
    if (info(sample[0].op).traits.has(Trait::branches)) continue;
    EXPECT_NO_THROW(check(sample));
  }
  const std::vector<Sample> mutants = mutate(valid_samples(), 2, GetParam());
  size_t refused = 0;
  for (const Sample& sample : mutants) {
    try {
      check(sample);
    } catch (const Error& error) {
      EXPECT_EQ(error.kind, Error::Kind::input) << error.text;
      ++refused;
    }
  }
  EXPECT_LT(refused, mutants.size() / 3);
}

INSTANTIATE_TEST_SUITE_P(Targets, Codec, testing::ValuesIn(representative_targets()),
                         target_test_name);

}  // namespace
}  // namespace wk::test
