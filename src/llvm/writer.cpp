#include "llvm/writer.h"

#include <fmt/format.h>

#include <optional>
#include <set>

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

  // What the functions need comes before them, but is known only after them.
  std::string write() {
    constexpr size_t kBytesPerValue = 48;
    size_t values = 0;
    for (const ir::Global& global : module_.globals)
      values += global.function ? global.function->body.value_count() + 16 : 0;
    out_.reserve(values * kBytesPerValue);
    Text variables;
    for (ir::GlobalId id{0}; id.id < module_.globals.size(); ++id.id)
      module_.globals[id].function ? function(id) : variable(variables, id);
    variables << used_list();

    Text head;
    head << "target datalayout = " << quoted(module_.layout.data_layout()) << '\n';
    if (!module_.triple.empty()) head << "target triple = " << quoted(module_.triple) << '\n';
    const auto add_section = [](Text& out, std::string_view section) {
      if (!section.empty()) out << '\n' << section;
    };
    add_section(head, spell_.type_definitions());
    add_section(head, fmt::format("{}", fmt::join(comdats_, "")));
    add_section(head, variables.view());
    if (!intrinsics_.empty()) out_ << '\n';
    for (const auto& [name, declaration] : intrinsics_) out_ << declaration;
    add_section(out_, scopes_.definitions());
    if (module_.code_object_version != 0) {
      add_section(out_, fmt::format("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, "
                                    "!\"amdhsa_code_object_version\", i32 {}00}}\n",
                                    module_.code_object_version));
    }
    std::string text = out_.take();
    return std::move(text.insert(0, head.view()));
  }

 private:
  std::string comdat(const ir::Global& global, std::string_view separator) {
    if (global.comdat.empty()) return "";
    const std::string name = spell_name('$', global.comdat);
    comdats_.insert(name + " = comdat any\n");
    return fmt::format("{}comdat({})", separator, name);
  }

  void variable(Text& out, ir::GlobalId id) {
    const ir::Global& global = module_.globals[id];
    out << spell_.global(id) << " =" << spell_prefix(global, static_cast<bool>(global.initializer))
        << spell_address_space(global.space)
        << (global.externally_initialized ? " externally_initialized" : "")
        << (global.is_constant ? " constant " : " global ") << spell_.type(global.type);
    if (global.initializer) spell_.constant(out << ' ', module_.constants, global.initializer);
    out << comdat(global, ", ");
    if (global.alignment != 0) out << ", align " << global.alignment;
    out << '\n';
  }

  std::string used_list() {
    std::vector<std::string> items;
    for (const ir::Global& global : module_.globals) {
      if (!global.is_used) continue;
      const std::string item = fmt::format("{} {}", spell_.type(Type::pointer(global.space)),
                                           spell_name('@', global.name));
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

  void function(ir::GlobalId id) {
    const ir::Global& global = module_.globals[id];
    const ir::Function& function = *global.function;
    const ir::Signature& signature = function.signature;
    std::optional<BodyWriter> body;
    if (function.is_defined()) body.emplace(out_, spell_, function, intrinsics_, scopes_);

    out_ << (body ? "\ndefine" : "\ndeclare") << spell_prefix(global, function.is_defined());
    spell_.attributes(out_ << spell_convention(signature.convention), signature.result);
    out_ << ' ' << spell_.type(signature.result.type) << ' ' << spell_.global(id) << '(';
    for (uint32_t i = 0; i < signature.parameters.size(); ++i) {
      const ir::Parameter& parameter = signature.parameters[i];
      spell_.attributes(out_.comma(i) << spell_.type(parameter.type), parameter);
      if (!body) continue;
      out_ << ' ';
      body->operand({i});
    }
    if (signature.variadic) out_.comma(signature.parameters.size()) << "...";
    out_ << ')' << spell_address_space(global.space)
         << spell_function_attributes(function, module_.is_for_host()) << comdat(global, " ");
    if (global.alignment != 0) out_ << " align " << global.alignment;
    if (body && function.required_group_size[0] != 0) {
      out_ << fmt::format(" !reqd_work_group_size !{{i32 {}}}",
                          fmt::join(function.required_group_size, ", i32 "));
    }
    out_ << (body ? " {\n" : "\n");
    if (!body) return;
    body->write();
    out_ << "}\n";
  }

  const ir::Module& module_;
  Speller spell_;
  Text out_;
  Declarations intrinsics_;
  AliasScopes scopes_;
  std::set<std::string> comdats_;
};

}  // namespace

std::string write_text(const ir::Module& module) { return ModuleWriter(module).write(); }

}  // namespace wk::llvm
