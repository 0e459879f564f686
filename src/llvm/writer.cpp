#include "llvm/writer.h"

#include <fmt/format.h>

#include <optional>

#include "llvm/body_writer.h"
#include "llvm/keywords.h"

namespace wk::llvm {
namespace {

using ir::Type;

std::string spell_prefix(const ir::Global& global, bool is_defined) {
  std::string words;
  if (global.linkage != ir::Linkage::external) {
    words = fmt::format(" {}", is_defined ? kLinkages.spelling_of(global.linkage) : "extern_weak");
  } else if (!is_defined && !global.function) {
    words = " external";
  }
  if (global.visibility != ir::Visibility::default_visibility) {
    words += fmt::format(" {}", kVisibilities.spelling_of(global.visibility));
  }
  return words;
}

// Any function on a GPU may reach a barrier, as far as we know, so each is convergent.
std::string spell_function_attributes(const ir::Function& function, bool is_for_host) {
  using enum ir::FunctionFlag;
  std::string words = is_for_host ? "" : " convergent";
  const auto add = [&words](bool is_set, std::string_view key, const std::string& value) {
    if (is_set) words += fmt::format(" \"{}\"={}", key, quoted(value));
  };
  const auto denormals = [&](ir::FunctionFlag flag) {
    return function.flags.has(flag) ? "preserve-sign,preserve-sign" : "ieee,ieee";
  };
  if (function.flags.has(no_inline)) {
    words += " noinline";
  } else if (function.flags.has(always_inline)) {
    words += " alwaysinline";
  }
  std::string waves = std::to_string(function.min_waves_per_simd);
  if (function.max_waves_per_simd != 0) waves += fmt::format(",{}", function.max_waves_per_simd);
  add(function.max_group_size != ir::Function().max_group_size, "amdgpu-flat-work-group-size",
      fmt::format("1,{}", function.max_group_size));
  add(function.max_sgprs != 0, "amdgpu-num-sgpr", std::to_string(function.max_sgprs));
  add(function.max_vgprs != 0, "amdgpu-num-vgpr", std::to_string(function.max_vgprs));
  add(function.flags.has(unsafe_fp_atomics), "amdgpu-unsafe-fp-atomics", "true");
  add(waves != "0", "amdgpu-waves-per-eu", waves);
  add(function.flags.has(flushes_f16_f64_denormals), "denormal-fp-math",
      denormals(flushes_f16_f64_denormals));
  add(function.flags.has(flushes_f32_denormals) != function.flags.has(flushes_f16_f64_denormals),
      "denormal-fp-math-f32", denormals(flushes_f32_denormals));
  add(!function.target_cpu.empty(), "target-cpu", function.target_cpu);
  add(function.flags.has(needs_wave64), "target-features", "+wavefrontsize64");
  add(function.flags.has(uniform_group_size), "uniform-work-group-size", "true");
  return words;
}

class ModuleWriter {
 public:
  explicit ModuleWriter(const ir::Module& module) : module_(module), spell_(module) {}

  std::string write() {
    std::string variables;
    std::vector<std::string> functions;
    size_t size = 0;
    for (const ir::Global& global : module_.globals) {
      if (global.function) {
        size += 1 + functions.emplace_back(function(global)).size();
      } else {
        variables += variable(global);
      }
    }
    variables += used_list();

    std::string text =
        fmt::format("target datalayout = {}\n", quoted(module_.layout.data_layout()));
    if (!module_.triple.empty())
      text += fmt::format("target triple = {}\n", quoted(module_.triple));
    const auto add_section = [&text](const std::string& section) {
      if (!section.empty()) text += '\n' + section;
    };
    add_section(spell_.type_definitions());
    add_section(fmt::format("{}", fmt::join(comdats_, "")));
    add_section(variables);
    // The text may be tens of megabytes, so it is copied once.
    constexpr size_t kRoomForDeclarations = size_t{1} << 16;
    text.reserve(text.size() + size + scopes_.definitions().size() + kRoomForDeclarations);
    for (const std::string& function : functions) text.append("\n").append(function);
    add_section(fmt::format("{}", fmt::join(intrinsics_, "")));
    add_section(scopes_.definitions());
    if (module_.code_object_version != 0) {
      add_section(
          fmt::format("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, "
                      "!\"amdhsa_code_object_version\", i32 {}00}}\n",
                      module_.code_object_version));
    }
    return text;
  }

 private:
  std::string comdat(const ir::Global& global, std::string_view separator) {
    if (global.comdat.empty()) return "";
    const std::string name = spell_name('$', global.comdat);
    comdats_.insert(name + " = comdat any\n");
    return fmt::format("{}comdat({})", separator, name);
  }

  std::string variable(const ir::Global& global) {
    return fmt::format("{} ={}{}{} {} {}{}{}\n", spell_name('@', global.name),
                       spell_prefix(global, static_cast<bool>(global.initializer)),
                       spell_address_space(global.space),
                       global.externally_initialized ? " externally_initialized" : "",
                       global.is_constant ? "constant" : "global",
                       global.initializer
                           ? spell_.typed_constant(module_.constants, global.initializer)
                           : spell_.type(global.type),
                       comdat(global, ", "),
                       global.alignment != 0 ? fmt::format(", align {}", global.alignment) : "");
  }

  std::string used_list() {
    std::vector<std::string> items;
    for (const ir::Global& global : module_.globals) {
      if (!global.is_used) continue;
      const std::string item =
          spell_.type(Type::pointer(global.space)) + ' ' + spell_name('@', global.name);
      items.push_back(global.space == AddressSpace::flat
                          ? item
                          : fmt::format("ptr addrspacecast ({} to ptr)", item));
    }
    if (items.empty()) return "";
    return fmt::format(
        "@llvm.compiler.used = appending addrspace(1) global [{} x ptr] [{}], section "
        "\"llvm.metadata\"\n",
        items.size(), fmt::join(items, ", "));
  }

  std::string function(const ir::Global& global) {
    const ir::Function& function = *global.function;
    const ir::Signature& signature = function.signature;
    std::optional<BodyWriter> body;
    if (function.is_defined()) body.emplace(spell_, function, intrinsics_, scopes_);

    std::vector<std::string> parameters;
    for (const ir::Parameter& parameter : signature.parameters) {
      const ir::Value argument{static_cast<uint32_t>(parameters.size())};
      parameters.push_back(spell_.type(parameter.type) + spell_.attributes(parameter) +
                           (body ? ' ' + body->name(argument) : ""));
    }
    if (signature.variadic) parameters.emplace_back("...");
    std::string text =
        fmt::format("{}{}{}{} {} {}({}){}{}", body ? "define" : "declare",
                    spell_prefix(global, function.is_defined()),
                    spell_convention(signature.convention), spell_.attributes(signature.result),
                    spell_.type(signature.result.type), spell_name('@', global.name),
                    fmt::join(parameters, ", "), spell_address_space(global.space),
                    spell_function_attributes(function, module_.is_for_host()));
    text += comdat(global, " ");
    if (global.alignment != 0) text += fmt::format(" align {}", global.alignment);
    if (!body) return text + '\n';
    if (function.required_group_size[0] != 0) {
      text += fmt::format(" !reqd_work_group_size !{{i32 {}}}",
                          fmt::join(function.required_group_size, ", i32 "));
    }
    return text + " {\n" + body->write() + "}\n";
  }

  const ir::Module& module_;
  Speller spell_;
  std::set<std::string> intrinsics_;
  AliasScopes scopes_;
  std::set<std::string> comdats_;
};

}  // namespace

std::string write_text(const ir::Module& module) { return ModuleWriter(module).write(); }

}  // namespace wk::llvm
