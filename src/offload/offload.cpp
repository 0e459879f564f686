#include "offload/offload.h"

#include <deque>

#include "ir/link.h"
#include "ir/verify.h"
#include "launch/abi.h"

#include "llvm/spelling.h"
#include "llvm/writer.h"
#include "offload/entries.h"
#include "offload/outline.h"
#include "offload/recover_loops.h"
#include "opt/duplicate.h"
#include "opt/passes.h"

namespace wk::offload {
namespace {

// Array syntax on no more elements than this stays on the host.
constexpr int64_t kMaxUnrolledElements = 16;

bool is_tiny(const Nest& nest) {
  int64_t elements = 1;
  for (const Loop* loop : nest.loops) {
    elements *= std::clamp<int64_t>(nest.procedure.known(loop->trips).value_or(INT64_MAX), 0,
                                    kMaxUnrolledElements + 1);
    if (elements > kMaxUnrolledElements) return false;
  }
  return true;
}

class Translator {
 public:
  Translator(const fir::Program& program, std::string_view name, bool may_hide_updates)
      : program_(program),
        name_(name),
        may_hide_updates_(may_hide_updates),
        module_(fir::lower(program, &notes_)),
        runtime_(module_) {}

  Translation run() && {
    for (fir::FunctionNotes& function : notes_.functions) {
      const Procedure& procedure = procedures_.emplace_back(module_, function);
      if (!function.is_pure) continue;
      add_outer_names(procedure, names_in_pure_code_);
      if (module_.globals[function.function].linkage != ir::Linkage::internal)
        exported_.push_back(function.function);
    }
    for (Procedure& procedure : procedures_) outline_loops(procedure);
    const std::vector<ir::GlobalId> variables = write_device_code();
    std::vector<ir::GlobalId> host_kernels;
    for (const Kernel& kernel : kernels_) {
      if (const ir::GlobalId run = kernel.outline.host_function()) host_kernels.push_back(run);
    }
    call_plain_copies(module_, host_kernels);
    for (const Kernel& kernel : kernels_) kernel.outline.insert_launch(runtime_, kernel.where);
    for (Procedure& procedure : procedures_)
      opt::remove_unreachable_blocks(procedure.body, ir::Cfg(procedure.body));

    const Launchers launchers = find_launchers(module_, notes_, runtime_);
    for (Procedure& procedure : procedures_) keep_coherent(procedure, launchers, runtime_);
    add_entries(module_, notes_, launchers, variables, runtime_);
    // The host has no use for these.
    for (const Kernel& kernel : kernels_)
      module_.globals[kernel.outline.device_functions()[0]].function->body.clear();
    for (ir::Global& global : module_.globals) {
      if (global.function && !global.function->is_defined()) global.linkage = ir::Linkage::external;
    }
    ir::verify(module_);
    unit_.shapes = std::move(notes_.shapes);
    return {std::move(module_), std::move(unit_)};
  }

 private:
  struct Kernel {
    Outline outline;
    std::string where;
  };

  void outline_loops(Procedure& procedure) {
    recover_loops(procedure);
    if (procedure.notes.loops.empty()) return;
    const Survey& survey = surveys_.emplace_back(procedure, notes_, names_in_pure_code_);
    Table<BlockId, const Kernel*> owners(procedure.body.block_count());
    // Launching the inner loops of array syntax, one row at a time, would gain nothing.
    Table<BlockId, uint8_t> is_in_order(procedure.body.block_count());
    std::string previous;
    for (const Loop& loop : procedure.notes.loops) {
      if (loop.kind == Loop::Kind::serial) continue;
      const bool is_array_syntax = loop.kind >= Loop::Kind::elemental;
      const Kernel* owner = owners[loop.header];
      if (is_array_syntax && (owner != nullptr || is_in_order[loop.header] != 0)) continue;
      UnitLoop record{is_array_syntax ? UnitLoop::Kind::array_syntax : UnitLoop::Kind::concurrent,
                      fir::origin_of(program_, loop.location)};
      // Each index of a statement has a loop of its own.
      if (!is_array_syntax && std::exchange(previous, record.where) == record.where) continue;
      if (owner != nullptr) {
        unit_.loops.push_back({UnitLoop::Kind::nested, record.where, "", owner->where});
        continue;
      }
      const Nest& nest = nests_.emplace_back(procedure, survey, loop);
      if (is_array_syntax && is_tiny(nest)) continue;
      Sharing sharing = decide_sharing(nest, may_hide_updates_);
      if (!sharing.refusal.empty()) {
        for (const BlockId block : nest.blocks) is_in_order[block] = is_array_syntax ? 1 : 0;
        if (!is_array_syntax)
          unit_.loops.push_back({UnitLoop::Kind::serial, record.where, "", sharing.refusal});
        continue;
      }
      const std::string id = fmt::format("wavekiln.{}.{}", name_, kernels_.size());
      const Kernel& kernel =
          kernels_.emplace_back(Outline(nest, std::move(sharing), id), record.where);
      kernel.outline.describe(record, notes_.shapes);
      unit_.loops.push_back(std::move(record));
      for (const ir::GlobalId function : kernel.outline.device_functions())
        exported_.push_back(function);
      for (const BlockId block : nest.blocks) owners[block] = &kernel;
    }
  }

  // A procedure declares all the variables of the modules that it uses, and some of those exist
  // nowhere.
  ir::Module extract_device_code() const {
    const auto is_function = [](const ir::Global& global) { return global.function != nullptr; };
    const ir::Module whole = ir::extract(module_, exported_, is_function);
    for (const ir::Global& global : whole.globals) {
      if (!global.function || !global.function->is_defined()) continue;
      global.function->aliasing = {};
      opt::promote_allocas(whole, *global.function);
      opt::remove_dead_code(whole, *global.function);
    }
    std::vector<ir::GlobalId> roots;
    while (roots.size() < exported_.size()) roots.push_back({static_cast<uint32_t>(roots.size())});
    return ir::extract(whole, roots, is_function);
  }

  // Gives the variables that it names.
  std::vector<ir::GlobalId> write_device_code() {
    ir::Module code = extract_device_code();
    tsl::robin_map<std::string, ir::GlobalId> by_name;
    for (uint32_t id = 0; id < module_.globals.size(); ++id)
      by_name[module_.globals[{id}].name] = {id};
    std::vector<ir::GlobalId> variables;
    for (uint32_t index = 0; index < code.globals.size(); ++index) {
      ir::Global& global = code.globals[{index}];
      if (index < exported_.size()) global.linkage = ir::Linkage::external;
      if (global.function) continue;
      const ir::GlobalId id = variables.emplace_back(by_name.at(global.name));
      ir::Global& original = module_.globals[id];
      const bool is_string = global.name.starts_with("_QQcl");
      // The runtime finds it by name, which another file may use too.
      if (original.linkage == ir::Linkage::internal)
        original.name = global.name = fmt::format("{}.{}", global.name, name_);
      UnitVariable& variable = unit_.variables[global.name];
      const fir::Notes::Variable& note = notes_.variables[id.id];
      variable = {module_.layout.alloc_size(original.type), note.shape, note.is_plain};
      if (original.is_constant && original.initializer &&
          module_.constants.op(original.initializer) == Op::data && is_string) {
        const std::span<const uint8_t> bytes = module_.constants.bytes(original.initializer);
        variable.text.assign(bytes.begin(), bytes.end());
      }
      // Only its address is of use, and its type may be long.
      global.type = ir::kI8;
      global.is_constant = false;
    }
    if (!exported_.empty()) unit_.code = llvm::write_text(code);
    return variables;
  }

  const fir::Program& program_;
  const std::string_view name_;
  const bool may_hide_updates_;
  fir::Notes notes_;
  ir::Module module_;
  RuntimeCalls runtime_;
  Unit unit_;
  Names names_in_pure_code_;
  std::deque<Procedure> procedures_;
  std::deque<Survey> surveys_;
  std::deque<Nest> nests_;
  std::deque<Kernel> kernels_;
  std::vector<ir::GlobalId> exported_;
};

}  // namespace

Translation translate(const fir::Program& program, std::string_view name, bool may_hide_updates) {
  return Translator(program, name, may_hide_updates).run();
}

// The IR has no words for constructors, sections and weak references, which only this needs. Flang
// would put llvm.global_ctors in .ctors, which LLD does not run.
std::string write_host_code(const Translation& translation, bool with_unit) {
  constexpr std::string_view kConstructor = R"(
@{0} = extern_weak hidden global i8
@wavekiln.constructor = private global ptr @wavekiln.start, section ".init_array.00101", align 8
@llvm.used = appending global [1 x ptr] [ptr @wavekiln.constructor], section "llvm.metadata"
define internal void @wavekiln.start() {{
  call void @wavekiln.register(ptr @{0})
  ret void
}}
)";
  constexpr std::string_view kUnit = R"(
@wavekiln.unit = private constant [{} x i8] c{}, section ".wavekiln", !exclude !{{}}
@llvm.compiler.used = appending global [1 x ptr] [ptr @wavekiln.unit], section "llvm.metadata"
)";
  std::string text = llvm::write_text(translation.host);
  text += fmt::format(kConstructor, launch::kProgramSymbol);
  if (!with_unit) return text;
  const std::string unit = write_unit(translation.unit);
  return text + fmt::format(kUnit, unit.size(), llvm::quoted(unit));
}

}  // namespace wk::offload
