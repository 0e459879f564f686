#include "driver/pipeline.h"

#include <algorithm>

#include "amdgpu/codegen/compile.h"
#include "driver/libraries.h"
#include "driver/report.h"
#include "driver/spirv_input.h"
#include "ir/verify.h"
#include "llvm/bitcode/reader.h"
#include "llvm/reader.h"
#include "llvm/writer.h"
#include "mathlib/mathlib.h"
#include "opt/pipeline.h"
#include "spirv/codegen/compile.h"
#include "support/diagnostic.h"

namespace wk::driver {
namespace {

void check_triple(const ir::Module& module) {
  if (module.triple.empty() || is_amd_triple(module.triple)) return;
  fail(module.triple_location, "this module is for '{:.60}'; build it for amdgcn-amd-amdhsa",
       module.triple);
}

amdgpu::Program generate_code(ir::Module& module, const Target& target,
                              const CompileOptions& options) {
  return amdgpu::compile_module(module, target,
                                {.optimize = options.optimization > 0,
                                 .assembly = options.output == OutputKind::assembly,
                                 .verify = options.verify,
                                 .max_vgprs = options.max_vgprs,
                                 .max_sgprs = options.max_sgprs,
                                 .keeps_origins = options.keeps_origins});
}

std::string write_program(const amdgpu::Program& program, OutputKind kind) {
  switch (kind) {
    case OutputKind::assembly: return amdgpu::write_assembly(program);
    case OutputKind::obj: return amdgpu::write_relocatable(program);
    default: return amdgpu::write_code_object(program);
  }
}

}  // namespace

void refuse_other_formats(const Source& source) {
  struct Format {
    std::string_view magic;
    std::string_view advice;
  };
  constexpr Format kFormats[] = {
      {"BC\xc0\xde", "is LLVM bitcode, not text"},
      {"\xde\xc0\x17\x0b", "is bitcode for Darwin; build it for amdgcn-amd-amdhsa"},
      {"__CLANG_OFFLOAD_BUNDLE__",
       "is a bundle; give clang --offload-device-only --no-gpu-bundle-output"},
      {"\177ELF", "is an object file, not LLVM IR text"},
      {"\x03\x02\x23\x07", "is SPIR-V, not LLVM IR text"},
      {"\x1f\x8b", "is compressed; unpack it with gunzip"},
      {"\xff\xfe", "is in UTF-16 or UTF-32; save it as UTF-8"},
      {"\xfe\xff", "is in UTF-16; save it as UTF-8"},
  };
  for (const Format& format : kFormats) {
    if (source.text().starts_with(format.magic)) fail({}, "'{}' {}", source.name(), format.advice);
  }
}

ir::Module read_alone(const Source& source, const CompileOptions& options) {
  if (is_spirv(source, options.format)) {
    if (options.code_object_version == 4) misuse("SPIR-V needs code object version 5 or 6");
    return import_spirv(read_spirv(source, options), options);
  }
  if (!options.specializations.empty()) misuse("--spec is for SPIR-V input");
  if (!is_llvm_bitcode(source.text())) refuse_other_formats(source);
  ir::Module module =
      is_llvm_bitcode(source.text()) ? llvm::bitcode::read(source) : llvm::read_text(source);
  ir::verify(module);
  return module;
}

ir::Module read_module(const Source& source, const CompileOptions& options) {
  ir::Module module = read_alone(source, options);
  if (!options.triple.empty()) module.triple = options.triple;
  if (module.code_object_version == 0) module.code_object_version = options.code_object_version;
  link_libraries(module, choose_target(module, options), options);
  return module;
}

void note_origin(const Source& source, Error& error) {
  const Location place =
      error.location.known() || error.notes.empty() ? error.location : error.notes.back().location;
  if (!place.known() || is_spirv_binary(source.text())) return;
  if (has_lines(source.text()) && source.text()
                                      .substr(std::min<size_t>(place.offset, source.text().size()))
                                      .starts_with("\u00a0"))
    error.text = "this is a no-break space; type a plain one";
  const llvm::Origin origin = llvm::origin_of(source, place);
  if (!origin.global.empty())
    error.notes.push_back({{}, fmt::format("this is in '@{}'", origin.global)});
  if (origin.line == 0) return;
  const std::string column = origin.column != 0 ? fmt::format(":{}", origin.column) : "";
  error.notes.push_back(
      {{}, fmt::format("this comes from {}:{}{}", origin.file, origin.line, column)});
}

Target choose_target(const ir::Module& module, const CompileOptions& options) {
  check_triple(module);
  std::string_view id = options.target;
  bool needs_wave64 = false;
  for (const ir::Global& global : module.globals) {
    if (!global.function) continue;
    if (id.empty()) id = global.function->target_cpu;
    needs_wave64 |= global.function->flags.has(ir::FunctionFlag::needs_wave64);
  }
  if (id.empty() && options.needs_target) misuse("name the processor, as in -mcpu=gfx1100");
  // Code that was built for 64 lanes may count on them.
  std::string features = options.features;
  if (needs_wave64 && features.find("wavefrontsize") == std::string::npos) {
    features += features.empty() ? "+wavefrontsize64" : ",+wavefrontsize64";
  }
  return Target::parse(id.empty() ? "gfx1100" : id, features);
}

void run_passes(ir::Module& module, std::span<const std::string> passes,
                const CompileOptions& options) {
  const Target target = choose_target(module, options);
  for (const std::string& pass : passes) {
    if (pass == "supply-math") {
      mathlib::supply(module);
    } else {
      opt::run_pass(pass, module, target);
    }
  }
}

Compilation compile(ir::Module& module, const CompileOptions& options) {
  const Target target = choose_target(module, options);
  mathlib::supply_missing_operations(module);
  if (options.optimization > 0) opt::optimize(module, target);
  if (options.output == OutputKind::llvm) return {.output = llvm::write_text(module)};
  if (target.has(Feature::portable) != (options.output == OutputKind::spirv)) {
    misuse("SPIR-V is the output for the target vulkan, and for no other");
  }
  if (options.output == OutputKind::spirv) {
    const std::vector<uint32_t> words = spirv::compile_module(module, target);
    return {.output = {reinterpret_cast<const char*>(words.data()), 4 * words.size()}};
  }
  const amdgpu::Program program = generate_code(module, target, options);
  Compilation result{write_program(program, options.output), options.report ? report(program) : ""};
  for (const amdgpu::Symbol& symbol : program.symbols) {
    if (!symbol.origins.empty()) result.origins[symbol.name] = symbol.origins;
  }
  return result;
}

Compilation compile(const Source& source, const CompileOptions& options) {
  if (is_spirv(source, options.format) && options.output == OutputKind::spirv &&
      options.target == kVulkanTarget) {
    return {.output = std::string(read_spirv(source, options).bytes())};
  }
  ir::Module module = read_module(source, options);
  return compile(module, options);
}

}  // namespace wk::driver
