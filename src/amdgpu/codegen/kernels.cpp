// What a runtime must know to launch a kernel: its arguments, and what it and its callees use.
#include "amdgpu/codegen/kernels.h"

#include <algorithm>

namespace wk::amdgpu {
namespace {

struct Totals {
  unsigned sgprs = 0;
  unsigned vgprs = 0;
  unsigned agprs = 0;
  uint32_t hidden_words = 0;
  uint32_t stack_bytes = 0;
  bool has_unbounded_stack = false;

  // The stack is the deepest of the callees' until the function's own frame is added.
  void add(const Totals& callee) {
    sgprs = std::max(sgprs, callee.sgprs);
    vgprs = std::max(vgprs, callee.vgprs);
    agprs = std::max(agprs, callee.agprs);
    hidden_words |= callee.hidden_words;
    stack_bytes = std::max(stack_bytes, callee.stack_bytes);
    has_unbounded_stack |= callee.has_unbounded_stack;
  }
};

// Walks everything that one kernel can call. What it finds for a function with a bounded stack,
// and so without recursion or unknown calls, holds for the other kernels too.
class CallWalk {
 public:
  CallWalk(const ModulePlan& plan, std::span<const Resources> resources, const Target& target)
      : plan_(plan), resources_(resources), target_(target), visits_(resources.size()) {}

  Totals total(ir::GlobalId kernel) {
    ++walk_;

    kernel_ = &resources_[plan_.symbol(kernel)];
    has_followed_pointers_ = false;
    enter(kernel);
    for (;;) {
      Caller& caller = stack_.back();
      if (caller.callees.empty()) {
        Totals totals = caller.totals;
        totals.stack_bytes += resources_[caller.symbol].frame.bytes;
        visits_[caller.symbol] = {totals.has_unbounded_stack ? walk_ : kEveryWalk, totals};
        stack_.pop_back();
        if (stack_.empty()) return totals;
        stack_.back().totals.add(totals);
        continue;
      }
      const ir::GlobalId callee = caller.callees.back();
      caller.callees.pop_back();
      if (const Visit& visit = visits_[plan_.symbol(callee)]; visit.walk < walk_) {
        enter(callee);
      } else {
        caller.totals.add(visit.totals);
      }
    }
  }

 private:
  static constexpr uint32_t kEveryWalk = ~uint32_t{0};

  struct Visit {
    uint32_t walk = 0;
    Totals totals;
  };
  struct Caller {
    uint32_t symbol;
    std::vector<ir::GlobalId> callees;
    Totals totals;
  };

  void enter(ir::GlobalId function) {
    const uint32_t symbol = plan_.symbol(function);
    const Resources& own = resources_[symbol];
    // To come to it again before it ends is recursion.
    visits_[symbol] = {walk_, {.has_unbounded_stack = true}};
    Totals totals{own.sgprs, own.vgprs,
                  own.agprs, own.frame.hidden_words,
                  0,         own.frame.has_dynamic_alloca || plan_.has_unknown_calls(function)};
    if (own.vgpr_limit == 0) {
      // It is defined elsewhere, and may use all that the kernel could.
      totals.sgprs = target_.usable_sgprs();
      totals.vgprs = kernel_->vgpr_limit;
      totals.hidden_words = ~uint32_t{0};
    }
    stack_.push_back(
        {symbol, {plan_.callees(function).begin(), plan_.callees(function).end()}, totals});
    if (plan_.has_unknown_calls(function) && !std::exchange(has_followed_pointers_, true)) {
      std::vector<ir::GlobalId>& callees = stack_.back().callees;
      callees.insert(callees.end(), plan_.address_taken().begin(), plan_.address_taken().end());
    }
  }

  const ModulePlan& plan_;
  std::span<const Resources> resources_;
  const Target& target_;
  std::vector<Visit> visits_;
  std::vector<Caller> stack_;
  const Resources* kernel_ = nullptr;

  uint32_t walk_ = 0;
  bool has_followed_pointers_ = false;
};

KernelArgument describe_argument(const ir::Parameter& parameter, const ir::Layout& layout) {
  KernelArgument argument{
      .value_kind = "by_value",
      .size = static_cast<uint32_t>(legalize::argument_shape(parameter, layout).size)};
  const ir::Type type = parameter.type;
  if (!type.is_pointer() || type.is_vector() || parameter.flags.has(ir::ParameterFlag::byref))
    return argument;
  constexpr const char* kSpaces[] = {"generic", "global", "region", "local", "constant", "private"};
  const auto space = static_cast<size_t>(type.address_space());
  if (space >= std::size(kSpaces)) return argument;
  const bool is_local = type.address_space() == AddressSpace::local;
  argument.value_kind = is_local ? "dynamic_shared_pointer" : "global_buffer";
  argument.address_space = kSpaces[space];
  if (is_local) argument.pointee_align = std::max(parameter.alignment, 1U);
  return argument;
}

// A runtime sets up a service for each that is listed, so only those that are read appear.
void add_hidden_arguments(uint32_t start, uint32_t words, std::vector<KernelArgument>& arguments) {
  struct Hidden {
    uint32_t offset;
    uint32_t size;
    const char* name;
  };
  constexpr Hidden kHidden[] = {
      {0, 4, "block_count_x"},       {4, 4, "block_count_y"},      {8, 4, "block_count_z"},
      {12, 2, "group_size_x"},       {14, 2, "group_size_y"},      {16, 2, "group_size_z"},
      {18, 2, "remainder_x"},        {20, 2, "remainder_y"},       {22, 2, "remainder_z"},
      {40, 8, "global_offset_x"},    {48, 8, "global_offset_y"},   {56, 8, "global_offset_z"},
      {64, 2, "grid_dims"},          {72, 8, "printf_buffer"},     {80, 8, "hostcall_buffer"},
      {88, 8, "multigrid_sync_arg"}, {96, 8, "heap_v1"},           {104, 8, "default_queue"},
      {112, 8, "completion_action"}, {120, 4, "dynamic_lds_size"}, {192, 4, "private_base"},
      {196, 4, "shared_base"},       {200, 8, "queue_ptr"},
  };
  for (const auto& [offset, size, name] : kHidden) {
    if ((words >> offset / 8 & 1) == 0) continue;
    arguments.push_back(
        {.value_kind = std::string("hidden_") + name, .offset = start + offset, .size = size});
  }
}

// Version 4 lists all seven words. It cannot ask for a stack of unknown depth either, so such a
// kernel gets what LLVM assumes for a call that it cannot see.
void adapt_to_version_4(uint32_t hidden_start, uint32_t words, Kernel& kernel) {
  constexpr uint32_t kAssumedStackBytes = 16384;
  constexpr const char* kHidden[] = {"global_offset_x",   "global_offset_y", "global_offset_z",
                                     "hostcall_buffer",   "default_queue",   "completion_action",
                                     "multigrid_sync_arg"};
  if (std::exchange(kernel.descriptor.uses_dynamic_stack, false))
    kernel.descriptor.private_bytes += kAssumedStackBytes;
  for (uint32_t i = 0; words != 0 && i < std::size(kHidden); ++i) {
    const char* name = i < 3 || (words >> i & 1) != 0 ? kHidden[i] : "none";
    kernel.arguments.push_back(
        {.value_kind = std::string("hidden_") + name, .offset = hidden_start + 8 * i, .size = 8});
  }
}

// The only way to keep waves off a SIMD is to take their registers.
unsigned reserved_vgprs(const ir::Function& kernel, const Target& target) {
  if (kernel.max_waves_per_simd == 0) return 0;
  return target.vgprs_to_limit_waves(std::max({kernel.max_waves_per_simd, kernel.min_waves_per_simd,
                                               target.waves_for_group(kernel.max_group_size)}));
}

Kernel describe(const ir::Function& function, const ir::Module& module, const Resources& own,
                const Totals& totals, const Target& target) {
  const ir::Layout& layout = module.layout;
  const legalize::Placement& placement = own.placement;
  const auto denormals = [&](ir::FunctionFlag flushes) -> uint8_t {
    return function.flags.has(flushes) ? 0 : 3;
  };
  Kernel kernel{
      .descriptor = {.lds_bytes = placement.local_bytes,
                     .private_bytes = totals.stack_bytes,
                     .kernarg_bytes = own.frame.hidden_words != 0
                                          ? placement.hidden_arguments_offset + kHiddenArgumentBytes
                                          : placement.argument_bytes,
                     .vgprs = static_cast<uint16_t>(std::max<unsigned>(totals.vgprs, 1)),
                     .agprs = static_cast<uint16_t>(totals.agprs),
                     .reserved_vgprs = static_cast<uint16_t>(reserved_vgprs(function, target)),
                     .sgprs = static_cast<uint16_t>(totals.sgprs),
                     .preloads = own.frame.preloads,
                     .workitem_id_dimensions = own.frame.workitem_id_dimensions,
                     .uses_vcc = true,
                     .uses_scratch = own.frame.uses_scratch,
                     .uses_dynamic_stack = totals.has_unbounded_stack,
                     .denormals_f32 = denormals(ir::FunctionFlag::flushes_f32_denormals),
                     .denormals_f16_f64 = denormals(ir::FunctionFlag::flushes_f16_f64_denormals)},
      .kernarg_align = own.frame.hidden_words != 0 ? 8U : 4U,
      .max_group_size = function.max_group_size,
      .required_group_size = function.required_group_size,
      .uniform_group_size = function.flags.has(ir::FunctionFlag::uniform_group_size),
      .spilled_sgprs = own.spilled_sgprs,
      .spilled_vgprs = own.spilled_vgprs,
  };
  const std::vector<ir::Parameter>& parameters = function.signature.parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    KernelArgument& argument =
        kernel.arguments.emplace_back(describe_argument(parameters[i], layout));
    argument.offset = placement.argument_offsets[i];
    if (i < function.parameter_names.size()) argument.name = function.parameter_names[i];
    kernel.kernarg_align = std::max<uint64_t>(
        kernel.kernarg_align, legalize::argument_shape(parameters[i], layout).alignment);
  }
  const uint32_t hidden_words = own.frame.hidden_words != 0 ? totals.hidden_words : 0;
  if (module.code_object_version == 4) {
    adapt_to_version_4(placement.hidden_arguments_offset, hidden_words, kernel);
  } else {
    add_hidden_arguments(placement.hidden_arguments_offset, hidden_words, kernel.arguments);
  }
  return kernel;
}

}  // namespace

void describe_kernels(const ModulePlan& plan, std::span<const Resources> resources,
                      Program& program) {
  CallWalk walk(plan, resources, program.target);
  for (const ir::GlobalId id : plan.emitted()) {
    const ir::Global& global = plan.module().globals[id];
    const Resources& own = resources[plan.symbol(id)];
    if (!global.function || !global.function->is_kernel() || own.vgpr_limit == 0) continue;
    const Totals totals = walk.total(id);
    const unsigned group_size = global.function->max_group_size;
    if (const unsigned most =
            program.target.vgprs_for_waves(program.target.waves_for_group(group_size));
        totals.vgprs > most) {
      fail(global.location,
           "'{}' and its callees need {} VGPRs, but a group of {} work-items leaves each only {}",
           global.name, totals.vgprs, group_size, most);
    }
    program.symbols[plan.symbol(id)].kernel =
        describe(*global.function, plan.module(), own, totals, program.target);
  }
}

}  // namespace wk::amdgpu
