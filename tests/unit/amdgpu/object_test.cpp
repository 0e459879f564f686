#include <gtest/gtest.h>

#include "amdgpu/isa/codec.h"
#include "amdgpu/isa/constants.h"
#include "amdgpu/object/program.h"
#include "llvm_tools.h"
#include "support/error.h"

namespace wk::test {
namespace {

using namespace amdgpu;
using namespace isa;

constexpr std::string_view kOddName = "v0 \"x\\; #@y";

// Both forms of a function, so that one Program serves every writer.
void define(const Code& code, uint32_t symbol, Program& program) {
  assemble(code, symbol, program);
  print_assembly(code, symbol, program);
}

void add_address_of(uint32_t symbol, Code& code) {
  const auto reference = [&](Reference::Kind kind, int64_t addend) {
    code.references.push_back({kind, symbol, addend});
    return Operand::make(Operand::Kind::symbol, code.references.size() - 1);
  };
  const Operand low = Operand::sgpr(4);
  const Operand high = Operand::sgpr(5);
  code.instructions.push_back({.op = Op::s_getpc_b64, .dst = {Operand::sgpr(4, 2)}});
  code.instructions.push_back(
      {.op = Op::s_add_u32, .dst = {low}, .src = {low, reference(Reference::Kind::rel32_lo, 4)}});
  code.instructions.push_back({.op = Op::s_addc_u32,
                               .dst = {high},
                               .src = {high, reference(Reference::Kind::rel32_hi, 12)}});
}

// A branch forwards over `distance` words and a loop round them, before a symbol's address.
Code branches_over(unsigned distance) {
  Code code{.block_starts = {0, 1}, .long_jump_sgprs = 10};
  code.instructions.push_back({.op = Op::s_cbranch_scc1, .src = {Operand::label(2)}});
  code.instructions.resize(distance);
  code.instructions.push_back({.op = Op::s_cbranch_vccnz, .src = {Operand::label(1)}});
  code.block_starts.push_back(code.instructions.size());
  add_address_of(1, code);
  code.instructions.push_back({Op::s_endpgm});
  return code;
}

Program make_program(const Target& target, unsigned branch_distance = 0x3f) {
  using Kind = Symbol::Kind;
  Kernel kernel{.descriptor = {.lds_bytes = 260,
                               .private_bytes = 48,
                               .kernarg_bytes = 12,
                               .vgprs = 37,
                               .sgprs = 22,
                               .preloads = {Preload::dispatch_pointer, Preload::kernarg_pointer,
                                            Preload::workgroup_id_x, Preload::workgroup_id_z},
                               .workitem_id_dimensions = 3,
                               .uses_vcc = true,
                               .uses_scratch = true,
                               .denormals_f32 = 0},
                .arguments = {{"n", "global_buffer", 0, 8, "global"},
                              {"a\n.end_amdgpu_metadata \"", "by_value", 8, 4}},
                .required_group_size = {64, 2, 1}};
  if (target.has(Feature::agprs)) kernel.descriptor.agprs = 50;
  Program program{target};
  program.symbols = {
      {.name = "first", .kind = Kind::function, .kernel = kernel},
      {.name = std::string(kOddName),
       .kind = Kind::constant,
       .binding = Binding::local,
       .size = 9,
       .bytes = {1, 2, 3}},
      {.name = "s0", .kind = Kind::function, .visibility = Visibility::hidden},
      {.name = "pointers",
       .kind = Kind::constant,
       .alignment = 8,
       .size = 16,
       .relocations = {{8, {Reference::Kind::abs64, 4, 4}}}},
      {.name = "zeros",
       .kind = Kind::variable,
       .binding = Binding::weak,
       .alignment = 64,
       .size = 1 << 20},
      {.name = "true", .kind = Kind::function, .kernel = Kernel{}},
  };
  define(branches_over(branch_distance), 0, program);
  Code code;
  add_address_of(2, code);
  add_address_of(3, code);
  define(code, 2, program);
  define(code, 5, program);
  return program;
}

std::string output_of(const std::vector<std::string>& command, std::string_view input) {
  const ToolResult result = run_llvm(command, input);
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.errors, "");
  return result.output;
}

std::string assembled_by_llvm(const Program& program) {
  std::vector<std::string> command = command_for("llvm-mc", program.target);
  command.emplace_back("-filetype=obj");
  return output_of(command, write_assembly(program));
}

std::string linked_by_lld(std::string_view object) {
  return output_of({"ld.lld", "-shared", "INPUT", "-o", "OUTPUT"}, object);
}

std::string section_of(std::string_view file, std::string_view name) {
  return output_of({"llvm-readelf", "-x", std::string(name), "INPUT"}, file);
}

// Follows the code from a word to where it first lands, without knowing how a long jump is spelled.
size_t destination_of_jump(std::span<const uint32_t> words, size_t at, const Target& target) {
  const Instruction branch = decode(words.subspan(at), target).instruction;
  size_t after_getpc = 0;
  for (size_t next = at + 1; next < at + 4; ++next) {
    if (decode(words.subspan(next), target).instruction.op == Op::s_getpc_b64)
      after_getpc = next + 1;
  }
  if (after_getpc == 0) return at + 1 + branch.offset;
  for (size_t next = after_getpc;; ++next) {
    const Operand addend = decode(words.subspan(next), target).instruction.src[1];
    if (addend.kind == Operand::Kind::literal)
      return after_getpc + static_cast<int32_t>(addend.value) / 4;
  }
}

class Object : public testing::TestWithParam<Target> {};

TEST_P(Object, AssemblyGivesTheSameBytes) {
  for (const unsigned distance : {0x3f, 40000}) {
    const Program program = make_program(GetParam(), distance);
    const std::string ours = linked_by_lld(write_relocatable(program));
    const std::string theirs = linked_by_lld(assembled_by_llvm(program));
    for (const char* name : {".text", ".rodata", ".data", ".note", ".rela.dyn"}) {
      EXPECT_TRUE(section_of(ours, name) == section_of(theirs, name)) << name << ' ' << distance;
    }
  }
}

TEST_P(Object, BranchesReachTheirLabels) {
  for (const unsigned distance : {0x3e, 0x3f, 0x7ffc, 0x7fff, 0x8000, 40000}) {
    const Symbol function = make_program(GetParam(), distance).symbols[0];
    const std::span words(reinterpret_cast<const uint32_t*>(function.bytes.data()),
                          function.size / 4);
    const size_t last_block = function.relocations[0].offset / 4 - 2;
    EXPECT_EQ(decode(words.subspan(last_block), GetParam()).instruction.op, Op::s_getpc_b64);
    EXPECT_EQ(destination_of_jump(words, 0, GetParam()), last_block) << distance;
    if (GetParam().has(Feature::branch_offset_bug)) {
      EXPECT_NE(decode(words, GetParam()).instruction.offset, 0x3f);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, Object, testing::ValuesIn(representative_targets()),
                         target_test_name);

// The address in the line of llvm-readelf's listing that ends with `ending`.
uint64_t address_in(const std::string& listing, const std::string& ending,
                    std::string_view before) {
  const size_t line = listing.rfind('\n', listing.find(ending + '\n'));
  return std::stoull(listing.substr(listing.find(before, line) + before.size()), nullptr, 16);
}

TEST(CodeObject, IsWellFormedAndResolved) {
  const std::string file = write_code_object(make_program(Target::parse("gfx90a:xnack-")));
  const std::string listing = output_of({"llvm-readelf", "--all", "--hash-symbols", "INPUT"}, file);
  for (const char* part : {"DYN (Shared object file)", "gfx90a, xnack-, sramecc",
                           "R_AMDGPU_RELATIVE64", ".vgpr_count:     90"}) {
    EXPECT_NE(listing.find(part), std::string::npos) << part << '\n' << listing;
  }
  // In the first segment an address is also an offset in the file.
  const uint64_t descriptor = address_in(listing, " first.kd", ": ");
  const uint64_t entry = address_in(listing, " first", ": ");
  EXPECT_EQ(descriptor + *reinterpret_cast<const uint64_t*>(&file[descriptor + 16]), entry);
  EXPECT_EQ(entry % 256, 0);
  EXPECT_LT(file.size(), 1 << 16) << "zeros take no room";
}

TEST(CodeObject, RefusesAnUndefinedSymbol) {
  Program program = make_program(Target::parse("gfx1100"));
  program.symbols[1] = {.name = "elsewhere"};
  EXPECT_THROW(write_code_object(program), Error);
  EXPECT_NE(
      output_of({"llvm-readelf", "-s", "INPUT"}, write_relocatable(program)).find("UND elsewhere"),
      std::string::npos);
}

}  // namespace
}  // namespace wk::test
