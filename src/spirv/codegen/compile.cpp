#include "spirv/codegen/compile.h"

#include <algorithm>
#include <ranges>

#include "analysis/usage.h"
#include "legalize/control_flow.h"
#include "legalize/expand.h"
#include "legalize/legalize.h"
#include "legalize/pieces.h"
#include "spirv/codegen/emitter.h"
#include "spirv/codegen/indirect_calls.h"
#include "spirv/codegen/portable.h"

namespace wk::spirv {
namespace {

using ir::GlobalId;
using ir::Op;
using ir::Type;

constexpr uint32_t kVersion = 0x10500;
// A launch does not say how much an unsized LDS array needs, so its kernel gets this much in all.
constexpr uint32_t kBytesWithDynamicLds = 32768;

// Float atomics are extensions that many devices lack, so they become loops. So do those that may
// land in private memory, or in half of a shared word.
template <bool kWideSharedWords, bool kGenericMayBePrivate>
bool has_atomic(const ir::Function& /*function*/, Type type, AddressSpace space,
                ir::MemoryAccess access, const Target& /*target*/) {
  using enum ir::AtomicOp;
  const bool is_generic = space == AddressSpace::flat;
  if (kGenericMayBePrivate && is_generic && !access.flags.has(ir::AccessFlag::not_scratch))
    return false;
  if (kWideSharedWords && (is_generic || space == AddressSpace::local) && type != ir::kI64)
    return false;
  return access.atomic_op <= umin && access.atomic_op != nand;
}

legalize::AtomicTest atomic_test(const ModulePlan& plan) {
  const bool may_be_private = plan.may_be_generic(AddressSpace::scratch);
  if (plan.has_wide_shared_words())
    return may_be_private ? has_atomic<true, true> : has_atomic<true, false>;
  return may_be_private ? has_atomic<false, true> : has_atomic<false, false>;
}

KernelRecord::Parameter describe(const ir::Parameter& parameter, const ir::Layout& layout,
                                 uint32_t offset) {
  using enum KernelRecord::ParameterKind;
  const Type type = parameter.type;
  const bool is_value =
      !type.is_pointer() || type.is_vector() || parameter.flags.has(ir::ParameterFlag::byref);
  return {is_value                                      ? value
          : type.address_space() == AddressSpace::local ? local
                                                        : buffer,
          offset, static_cast<uint32_t>(legalize::argument_shape(parameter, layout).size)};
}

class Compiler {
 public:
  Compiler(ir::Module& module, const Target& target)
      : module_(module),
        target_(target),
        plan_(module),
        declarations_(writer_, plan_.has_wide_shared_words() ? 64 : 32),
        output_{plan_, writer_, declarations_, target.wave_size()},
        needs_(module.globals.size()) {}

  std::vector<uint32_t> run() {
    output_.functions.resize(module_.globals.size());
    for (const GlobalId id : plan_.functions()) output_.functions[id] = writer_.new_id();
    for (const GlobalId id : plan_.functions()) {
      try {
        write_function(id);
      } catch (Error& error) {
        if (!error.location.known()) error.location = module_.globals[id].location;
        throw;
      }
    }
    for (size_t next = 0; next < declarations_.routines().size();) {
      write_routine(declarations_.routines()[next++]);
    }
    finish();
    return writer_.words(kVersion);
  }

 private:
  // Of a function, and in the end of all that it calls.
  struct Needs {
    uint32_t frame = 0;
    uint32_t private_bytes = 0;
    bool waves = false;
  };

  void write_function(GlobalId id) {
    ir::Function& function = *module_.globals[id].function;
    const Type result = function.signature.result.type;
    const legalize::Placement placement = plan_.place(id);
    legalize::expand_to_loops(module_, function, target_, atomic_test(plan_));
    legalize::canonicalize_control_flow(function.body, result);
    const ir::Cfg cfg(function.body);
    const analysis::Loops loops(function.body, cfg);
    legalize::LegalFunction legal;
    legalize::legalize(module_, function, cfg, target_, placement, legal, rewrite_for_vulkan);
    if (!legal.buffer_accesses.empty()) {
      fail(legal.body.location(legal.buffer_accesses[0].pointer),
           "Vulkan has no buffer resources; use a pointer to global memory");
    }
    function.body = {};
    const analysis::Usage usage(legal.body, loops.order());

    Needs& needs = needs_[id];
    const unsigned dwords = legalize::PieceLayout(module_.layout).register_count(result);
    Emitter emitter(output_, legal.body, needs.frame);
    emitter.write(output_.functions[id],
                  dwords == 0   ? ir::kVoid
                  : dwords == 1 ? ir::kI32
                                : Type::vector(ir::kI32, dwords),
                  Structure(legal.body, cfg, loops));
    writer_.add_named(spv::OpName, {output_.functions[id]}, module_.globals[id].name);

    needs.private_bytes = align_up(needs.frame + legal.frame_bytes, legalize::kFrameAlignment);
    needs.waves = emitter.uses_waves();
    for (const GlobalId callee : plan_.callees(id)) {
      needs_[callee].frame = std::max(needs_[callee].frame, needs.private_bytes);
    }
    if (function.is_kernel()) add_kernel(id, placement);
  }

  void write_routine(Declarations::Routine routine) {
    legalize::LegalFunction legal;
    ir::Body& body = legal.body;
    for (const Type type : routine_parameters(routine.op, routine.type)) body.add_argument(type);
    const ir::Value end = body.create(Op::ret, ir::kVoid, {});
    body.insert(end, body.add_block());
    const ir::Cfg cfg(body);
    const analysis::Loops loops(body, cfg);

    legalize::Folder folder(body, legal.known, cfg, 0, rewrite_for_vulkan);
    folder.builder().move_before(end);
    std::vector<Term> arguments;
    arguments.reserve(body.argument_count());
    for (uint32_t i = 0; i < body.argument_count(); ++i) arguments.push_back(folder.term({i}));
    body.set_operands(end, {define_routine(routine.op, arguments).value, folder.i32(0).value});
    const analysis::Usage usage(body, loops.order());
    Emitter(output_, body, 0)
        .write(routine.function, routine.type, Structure(body, cfg, loops), routine.op == Op::fma);
  }

  void add_kernel(GlobalId id, const legalize::Placement& placement) {
    const ir::Function& function = *module_.globals[id].function;
    const bool has_dynamic_lds = std::ranges::any_of(placement.local_variables, [&](auto variable) {
      return module_.layout.alloc_size(module_.globals[variable.global].type) == 0;
    });
    if (placement.local_bytes > ModuleRecord::kMaxBytes) {
      fail({}, "this kernel needs more LDS than any device has");
    }
    KernelRecord& kernel = record_.kernels.emplace_back(KernelRecord{
        .function = output_.functions[id],
        .max_group_size = function.max_group_size,
        .required_group_size = function.required_group_size,
        .shared_bytes = std::max(placement.local_bytes, has_dynamic_lds ? kBytesWithDynamicLds : 0),
        .hidden_arguments_offset = placement.hidden_arguments_offset});
    for (size_t i = 0; i < placement.argument_offsets.size(); ++i) {
      kernel.parameters.push_back(describe(function.signature.parameters[i], module_.layout,
                                           placement.argument_offsets[i]));
    }
  }

  void finish() {
    for (const GlobalId id : plan_.functions() | std::views::reverse) {
      for (const GlobalId callee : plan_.callees(id)) {
        needs_[id].private_bytes = std::max(needs_[id].private_bytes, needs_[callee].private_bytes);
        needs_[id].waves |= needs_[callee].waves;
      }
    }
    std::vector<std::string_view> names;
    for (KernelRecord& kernel : record_.kernels) {
      const GlobalId id = plan_.functions()[names.size()];
      kernel.private_bytes = needs_[id].private_bytes;
      kernel.wave_size = needs_[id].waves ? target_.wave_size() : 0;
      names.push_back(module_.globals[id].name);
    }
    record_.shared_word_bytes = declarations_.word_bits(AddressSpace::local) / 8;
    plan_.describe_variables(record_);
    declarations_.finish(record_, names);
  }

  ir::Module& module_;
  const Target& target_;
  ModulePlan plan_;
  Writer writer_;
  Declarations declarations_;
  Output output_;
  Table<GlobalId, Needs> needs_;
  ModuleRecord record_;
};

}  // namespace

std::vector<uint32_t> compile_module(ir::Module& module, const Target& target) {
  resolve_indirect_calls(module);
  return Compiler(module, target).run();
}

}  // namespace wk::spirv
