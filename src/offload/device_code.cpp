#include "offload/device_code.h"

#include <algorithm>

#include "ir/cfg.h"
#include "ir/verify.h"
#include "legalize/edges.h"
#include "llvm/reader.h"
#include "mathlib/mathlib.h"
#include "offload/arguments.h"
#include "offload/device_library.h"
#include "offload/runtime_calls.h"
#include "opt/pipeline.h"

namespace wk::offload {
namespace {

using launch::Stop;

constexpr unsigned kSmallestGroup = 64;
constexpr uint64_t kSharedBytes = 16 * 1024;  // What every Vulkan device has.
constexpr uint64_t kMaxTemporaryBytes = 16 * 1024;
// The size of one temporary may be known only when another has become a variable.
constexpr int kMaxHeapRounds = 4;
constexpr ir::Type kPrivatePointer = ir::Type::pointer(AddressSpace::scratch);

// What the source calls a procedure.
std::string_view source_name(std::string_view name) {
  if (name.starts_with("_FortranA")) return name;
  if (name.starts_with("_Q")) return name.substr(name.rfind('P') + 1);
  return name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

class KernelMaker {
 public:
  KernelMaker(const UnitLoop& loop, const KnownVariables& variables, launch::Plan& plan)
      : loop_(loop),
        variables_(variables),
        plan_(plan),
        module_(llvm::read_text(Source("kernel", kernel_text(loop, plan.group_size)))) {}

  ir::Module make(const Unit& unit, std::span<ir::Library* const> libraries) && {
    ir::link(module_, libraries);
    for (ir::Global& global : module_.globals) {
      if (global.function && global.function->is_defined()) adapt(*global.function);
    }
    // Stopping is a return from the loop, so that the thread still takes part in the merging.
    const ir::GlobalId work = find(loop_.id + std::string(kWorkSuffix));
    ir::Function& function = *module_.globals[work].function;
    function.flags |= ir::FunctionFlag::no_inline;
    opt::flatten(module_);
    for (int i = 0; i < kMaxHeapRounds && leave_heap(function); ++i) opt::flatten(module_);
    replace_stops(function);
    function.flags.set(ir::FunctionFlag::no_inline, false);
    mathlib::supply(module_);
    opt::flatten(module_);

    const ir::GlobalId kernel = find(kKernelName);
    const ir::Body& body = module_.globals[kernel].function->body;
    for_each_call(body, [](Value, const ir::Global* callee) { check_call(callee); });
    pass_arguments(module_, kernel, find(kTranslateName),
                   find_regions(module_, body, unit, loop_, variables_), plan_);
    module_.globals[find(kTranslateName)].linkage = ir::Linkage::internal;
    return ir::extract(module_, {&kernel, 1}, [](const ir::Global&) { return true; });
  }

 private:
  ir::GlobalId find(std::string_view name) const {
    const auto found = std::ranges::find(module_.globals, name, &ir::Global::name);
    return {static_cast<uint32_t>(found - module_.globals.begin())};
  }

  template <class Visit>
  void for_each_call(const ir::Body& body, Visit visit) const {
    const ir::Cfg cfg(body);
    for (const BlockId block : cfg.order()) {
      for (const Value v : body.instructions(block)) {
        if (body.op(v) != Op::call) continue;
        const Value callee = body.operand(v, 0);
        visit(v, body.op(callee) == Op::global_address ? &module_.globals[body.global(callee)]
                                                       : nullptr);
      }
    }
  }

  static Value private_storage(ir::Body& body, Value position, Value count, uint64_t allocation) {
    const Value storage = body.create(Op::alloca, kPrivatePointer, {count}, allocation);
    body.insert(storage, ir::Body::kEntry, body.first(ir::Body::kEntry));
    const Value flat = body.create(Op::addrspacecast, kPointer, {storage});
    body.insert(flat, body.block_of(position), position);
    return flat;
  }

  // An automatic array is a temporary, whose size may yet turn out to be a constant.
  Value device_storage(ir::Function& function, Value alloca) {
    ir::Body& body = function.body;
    const Value count = body.operand(alloca, 0);
    if (body.is_constant(count)) return private_storage(body, alloca, count, body.imm(alloca));
    Emitter emit = Emitter::resume(module_, function);
    emit.move_before(alloca);
    return call_function(emit, module_, find(kTemporaryName),
                         {emit.multiply(count, emit.i64(body.allocation(alloca).element_bytes))});
  }

  // From the host's stack and atomics to the device's.
  void adapt(ir::Function& function) {
    ir::Body& body = function.body;
    function.flags.set(ir::FunctionFlag::always_inline, !function.is_kernel());
    for (ir::Parameter& parameter : function.signature.parameters)
      parameter.flags.set(ir::ParameterFlag::nest, false);
    for (uint32_t block = 0; block < body.block_count(); ++block) {
      for (const Value v : body.instructions({block})) {
        const Op op = body.op(v);
        if (op == Op::alloca && body.type(v) == kPointer) {
          body.replace(v, device_storage(function, v));
        } else if (op == Op::stacksave) {
          body.replace(v, body.zero(body.type(v)));
        } else if (op == Op::stackrestore) {
          body.remove(v);
        } else if (op == Op::atomicrmw || op == Op::cmpxchg ||
                   (op == Op::load && body.access(v).ordering != Ordering::none)) {
          ir::MemoryAccess access = body.access(v);
          access.scope = Scope::agent;
          access.flags |=
              {ir::AccessFlag::no_fine_grained_memory, ir::AccessFlag::no_remote_memory};
          body.set_imm(v, std::bit_cast<uint64_t>(access));
        }
      }
    }
    body.resolve_replacements();
  }

  // A temporary of a fixed size becomes a variable.
  bool leave_heap(ir::Function& function) const {
    ir::Body& body = function.body;
    bool changed = false;
    for_each_call(body, [&](Value v, const ir::Global* callee) {
      if (callee == nullptr || (callee->name != "free" && callee->name != "malloc")) return;
      const Value operand = body.operand(v, 1);
      if (callee->name == "free") {
        body.remove(v);
      } else if (body.op(operand) == Op::constant && body.imm(operand) <= kMaxTemporaryBytes) {
        constexpr ir::Allocation kBytes{.element_bytes = 1, .align_log2 = 4};
        body.replace(v, private_storage(body, v, operand, std::bit_cast<uint64_t>(kBytes)));
      } else {
        return;
      }
      changed = true;
    });
    body.resolve_replacements();
    return changed;
  }

  std::string text_at(const ir::Body& body, Value pointer) const {
    if (body.op(pointer) != Op::global_address) return "";
    const auto found = variables_.find(module_.globals[body.global(pointer)].name);
    return found == variables_.end() ? "" : found->second.variable->text;
  }

  std::optional<Stop> stop_of(const ir::Body& body, Value call, std::string_view name) const {
    const std::span<const Value> operands = body.operands(call);
    const bool is_quiet = body.is_constant(operands.back(), 1);
    if (name == "_FortranAStopStatement") return Stop{Stop::Kind::code, "", is_quiet};
    if (name == "_FortranAStopStatementText")
      return Stop{Stop::Kind::text, text_at(body, operands[1]), is_quiet};
    if (name == "_FortranAReportFatalUserError")
      return Stop{Stop::Kind::failure, text_at(body, operands[1]).c_str()};
    if (name.starts_with(kFailurePrefix))
      return Stop{Stop::Kind::failure, std::string(name.substr(kFailurePrefix.size()))};
    return std::nullopt;
  }

  void replace_stops(ir::Function& function) {
    ir::Body& body = function.body;
    Emitter emit = Emitter::resume(module_, function);
    std::vector<std::pair<Value, Stop>> stops;
    for_each_call(body, [&](Value v, const ir::Global* callee) {
      if (const auto stop = callee != nullptr ? stop_of(body, v, callee->name) : std::nullopt)
        stops.emplace_back(v, *stop);
    });
    const ir::GlobalId tell = find(kStopName);
    for (const auto& [call, stop] : stops) {
      plan_.stops.push_back(stop);
      const BlockId block = body.block_of(call);
      const Value code =
          stop.kind == Stop::Kind::code ? body.operand(call, 1) : emit.constant(ir::kI32, 0);
      for (const BlockId successor : body.successors(block))
        legalize::remove_phi_sources(body, successor, [&](BlockId from) { return from == block; });
      for (const Value v : ir::Body::Instructions(body, call)) body.remove(v);
      emit.move_to_end(block);
      call_function(emit, module_, tell, {emit.constant(ir::kI32, plan_.stops.size()), code});
      emit.emit(Op::ret, ir::kVoid, {});
    }
  }

  static void check_call(const ir::Global* callee) {
    if (callee == nullptr) fail({}, "it calls a procedure that is chosen at run time");
    const std::string_view name = callee->name;
    if (callee->function->flags.has(ir::FunctionFlag::always_inline)) {
      fail({}, "it calls '{}', which is recursive or too large to inline", source_name(name));
    }
    if (callee->function->is_defined() || name.starts_with(kArgumentPrefix) ||
        name == kTemporaryName)
      return;
    if (name.starts_with(kRefusalPrefix)) fail({}, "{}", name.substr(kRefusalPrefix.size()));
    if (name.starts_with("_FortranAAllocatable"))
      fail({}, "it allocates, and kernels have no heap");
    if (name.starts_with("_Fortran"))
      fail({}, "it needs {} from Flang's runtime, which kernels lack", name);
    throw MissingProcedure(Error::Kind::input, {},
                           fmt::format("it calls '{}', which is not a pure procedure that "
                                       "Wavekiln has compiled into this program",
                                       source_name(name)));
  }

  const UnitLoop& loop_;
  const KnownVariables& variables_;
  launch::Plan& plan_;
  ir::Module module_;
};

}  // namespace

ir::Module make_kernel(const Unit& unit, const UnitLoop& loop,
                       std::span<ir::Library* const> libraries, const KnownVariables& variables,
                       launch::Plan& plan) {
  plan.results = loop.results;
  plan.group_size = kGroupSize;
  while (plan.group_size * loop.result_bytes > kSharedBytes) plan.group_size /= 2;
  if (plan.group_size < kSmallestGroup)
    fail({}, "it reduces or leaves more than {} bytes of variables", kSharedBytes / kSmallestGroup);
  ir::Module module = KernelMaker(loop, variables, plan).make(unit, libraries);
  ir::verify(module);
  return module;
}

}  // namespace wk::offload
