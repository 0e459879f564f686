#include "driver/libraries.h"

#include <algorithm>
#include <filesystem>

#include "driver/pipeline.h"
#include "ir/link.h"
#include "ir/verify.h"
#include "llvm/bitcode/reader.h"
#include "llvm/reader.h"
#include "opt/passes.h"
#include "support/diagnostic.h"

namespace wk::driver {
namespace {

using enum ir::FunctionFlag;

constexpr std::string_view kControlPrefix = "__oclc_";
constexpr EnumSet<ir::FunctionFlag> kFloatModes{flushes_f32_denormals, flushes_f16_f64_denormals};

// A place in a library is no place in the input, so its errors carry their own in words.
class LibraryFile final : public ir::Library {
 public:
  explicit LibraryFile(const Source& source) : source_(source) {
    placed([this] {
      if (is_llvm_bitcode(source_.text())) {
        library_ = llvm::bitcode::open_library(source_);
      } else {
        refuse_other_formats(source_);
        library_ = ir::as_library(text_module_ = llvm::read_text(source_));
      }
    });
  }

  const ir::Module& module() const override { return library_->module(); }
  ir::GlobalId find(std::string_view name) override {
    ir::GlobalId id;
    placed([&] { id = library_->find(name); });
    return id;
  }
  void load(ir::GlobalId global) override {
    placed([&] {
      library_->load(global);
      if (module().globals[global].function) ir::verify_function(module(), global);
    });
  }

 private:
  void placed(const std::function<void()>& action) const {
    try {
      action();
    } catch (Error& error) {
      note_origin(source_, error);
      if (error.location.known())
        error.text = fmt::format("{}: {}", place_of(error.location, source_), error.text);
      error.location = {};
      std::erase_if(error.notes, [](const Error::Note& note) { return note.location.known(); });
      throw;
    }
  }

  const Source& source_;
  ir::Module text_module_;
  std::unique_ptr<ir::Library> library_;
};

// gfx1030 is 10300, and gfx90a 9010. A generic target counts as the first of its family.
unsigned isa_version(std::string_view name) {
  name.remove_prefix(std::min(name.size(), std::string_view("gfx").size()));
  unsigned major = 0;
  unsigned minor = 0;
  unsigned step = 0;
  const std::string digits(name);
  if (name.ends_with("-generic")) {
    std::sscanf(digits.c_str(), "%u-%u", &major, &minor);  // NOLINT(*-err34-c, *-conversion)
  } else {
    // NOLINTNEXTLINE(*-err34-c, *-conversion)
    std::sscanf(digits.c_str(), name.size() == 3 ? "%1u%1x%1x" : "%2u%1x%1x", &major, &minor,
                &step);
  }
  return major * 1000 + minor * 100 + step;
}

// Where there is a choice, each asks for the exact result.
ir::Module control_constants(const ir::Module& module, const Target& target, bool flushes) {
  ir::Module controls;
  controls.layout.set_data_layout(module.layout.data_layout(), {});
  const auto add = [&controls](std::string_view name, ir::Type type, uint64_t value) {
    controls.globals.add({.name = fmt::format("{}{}", kControlPrefix, name),
                          .space = AddressSpace::constant,
                          .type = type,
                          .initializer = controls.constants.constant(type, value),
                          .is_constant = true});
  };
  add("ISA_version", ir::kI32, isa_version(target.name()));
  add("ABI_version", ir::kI32,
      100 * (module.code_object_version != 0 ? module.code_object_version : 6));
  add("wavefrontsize64", ir::kI8, target.wave_size() == 64 ? 1 : 0);
  add("wavefrontsize_log2", ir::kI32, std::countr_zero(target.wave_size()));
  add("daz_opt", ir::kI8, flushes ? 1 : 0);
  add("correctly_rounded_sqrt32", ir::kI8, 1);
  add("finite_only_opt", ir::kI8, 0);
  add("unsafe_math_opt", ir::kI8, 0);
  return controls;
}

// A library may have brought its own, and code that believed a wrong one would be wrong.
void check_controls(const ir::Module& module, const Target& target, const ir::Global& global) {
  if (!global.initializer || module.constants.op(global.initializer) != ir::Op::constant) return;
  const uint64_t value = module.constants.imm(global.initializer);
  if (global.name == "__oclc_ABI_version" && (value < 500) != (module.code_object_version == 4)) {
    fail(global.location,
         "a library sets '{}' to {}, which is not this module's code object "
         "version; leave that library out, or use --code-object-version",
         global.name, value);
  }
  if (global.name == "__oclc_wavefrontsize64" && (value != 0) != (target.wave_size() == 64)) {
    fail(global.location,
         "a library sets '{}' to {}, but waves have {} lanes; leave that library out", global.name,
         value, target.wave_size());
  }
}

void drop_unused(ir::Module& module) {
  std::vector<ir::GlobalId> roots;
  for (ir::GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
    if (!module.globals[id].is_discardable()) roots.push_back(id);
  }
  module = ir::extract(module, roots, [](const ir::Global&) { return true; });
}

}  // namespace

std::vector<std::shared_ptr<const Source>> open_libraries(std::span<const std::string> paths) {
  namespace fs = std::filesystem;
  std::vector<std::shared_ptr<const Source>> sources;
  for (const std::string& path : paths) {
    if (std::error_code absent; !fs::is_directory(path, absent)) {
      sources.push_back(std::make_shared<Source>(path));
      continue;
    }
    for (const char* name : {"ocml.bc", "ockl.bc", "hip.bc", "opencl.bc"})
      sources.push_back(std::make_shared<Source>((fs::path(path) / name).string()));
  }
  return sources;
}

void link_libraries(ir::Module& module, const Target& target, const CompileOptions& options) {
  const auto is_control = [](const ir::Global& global) {
    return !global.initializer && global.name.starts_with(kControlPrefix);
  };
  if (options.libraries.empty() && std::ranges::none_of(module.globals, is_control)) return;

  // A wave keeps its kernel's float modes, so linked code may count on those that all share.
  EnumSet<ir::FunctionFlag> modes = kFloatModes;
  std::vector<bool> was_defined;
  for (const ir::Global& global : module.globals) {
    was_defined.push_back(global.function ? global.function->is_defined() : !!global.initializer);
    if (global.function && was_defined.back()) modes = modes & global.function->flags;
  }

  std::vector<std::unique_ptr<ir::Library>> owners;
  owners.reserve(options.libraries.size() + 1);
  for (const auto& source : options.libraries)
    owners.push_back(std::make_unique<LibraryFile>(*source));
  const ir::Module controls = control_constants(module, target, modes.has(flushes_f32_denormals));
  owners.push_back(ir::as_library(controls));
  std::vector<ir::Library*> libraries(owners.size());
  std::ranges::transform(owners, libraries.begin(), &std::unique_ptr<ir::Library>::get);
  ir::link(module, libraries);
  ir::verify_variables(module);

  was_defined.resize(module.globals.size());
  for (ir::GlobalId id{0}; id.id < module.globals.size(); ++id.id) {
    ir::Function* function = module.globals[id].function.get();
    if (was_defined[id.id]) continue;
    check_controls(module, target, module.globals[id]);
    if (function == nullptr) continue;
    function->target_cpu.clear();
    function->flags.set(needs_wave64, false);
    if (!function->is_kernel()) function->flags = (function->flags - kFloatModes) | modes;
    // The branches for other chips must go even without optimization, and all that they call.
    if (options.optimization == 0 && function->is_defined()) {
      opt::simplify(module, *function);
      opt::simplify_branches(module, *function);
    }
  }
  if (options.optimization == 0) drop_unused(module);
}

}  // namespace wk::driver
